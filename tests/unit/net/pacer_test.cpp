#include "net/pacer.h"

#include <sys/socket.h>

#include <algorithm>

#include "net/loop_test.h"
#include "net/socket.h"

namespace sluice::net {
namespace {

struct PacedReader : Socket::Owner {
  explicit PacedReader(std::string& heard) : heard(heard) {}
  void socket_read(std::string_view bytes) override { heard += bytes; }
  void socket_drained() override {}
  void socket_ended() override { heard += "."; }

  std::string& heard;
  Socket socket;
  UniqueFd other_end;
};

class PacerTest : public LoopTest {
 protected:
  std::shared_ptr<PacedReader> reader_of(std::string_view bytes, std::shared_ptr<Pacer> pacer) {
    int ends[2] = {};
    EXPECT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    auto reader = std::make_shared<PacedReader>(heard);
    reader->other_end = UniqueFd(ends[1]);
    reader->socket.open(loop, UniqueFd(ends[0]), reader);
    reader->socket.pace_reads(std::move(pacer));
    EXPECT_TRUE(write_all(ends[1], bytes));
    return readers.emplace_back(std::move(reader));
  }
  void TearDown() override {
    for (const auto& reader : readers) reader->socket.close();
  }

  std::string heard;
  std::vector<std::shared_ptr<PacedReader>> readers;
};

TEST_F(PacerTest, WorkKeepsItsOrderAndGivesWay) {
  auto pacer = std::make_shared<Pacer>(loop, 2);
  for (const char letter : std::string("abcdefg")) pacer->run([&, letter] { heard += letter; });
  EXPECT_EQ(heard, "ab");
  loop.post([&] { heard += "!"; });
  ASSERT_TRUE(run_until([&] { return heard.size() == 8; }));
  EXPECT_EQ(heard, "abcd!efg");
  pacer->defer([&] { heard += "dropped"; });
  pacer.reset();
  run_for(1);
  EXPECT_EQ(heard, "abcd!efg");
}

TEST_F(PacerTest, ARequestPassesAFleetThatSpokeFirst) {
  constexpr std::size_t kFleet = 200;
  const auto pacer = std::make_shared<Pacer>(loop, 4);
  for (std::size_t count = 0; count < kFleet; ++count) reader_of("n", pacer);
  reader_of("!", nullptr);
  ASSERT_TRUE(run_until([&] { return heard.size() == kFleet + 1; }));
  EXPECT_LE(heard.find('!'), 16U);

  // Each is read again, to its end.
  heard.clear();
  for (const auto& reader : readers) {
    EXPECT_TRUE(write_all(reader->other_end.get(), "m"));
    reader->other_end.reset();
  }
  ASSERT_TRUE(run_until([&] { return heard.size() == 2 * readers.size(); }));
  EXPECT_EQ(std::ranges::count(heard, '.'), std::ssize(readers));
}

}  // namespace
}  // namespace sluice::net
