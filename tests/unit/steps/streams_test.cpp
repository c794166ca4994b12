#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/overloaded.h"
#include "steps/line_labeller.h"
#include "steps/place_streams.h"
#include "wire/codec.h"

namespace sluice::steps {
namespace {

// A place of two tasks that read from srun, and what it has reported.
struct Place {
  wire::StepLayout layout{.tasks = 2, .places = std::vector<wire::StepPlace>(1024)};
  std::vector<TaskSetup> tasks{{.rank = 0, .input = {wire::Route::Srun}}, {.rank = 1, .input = {wire::Route::Srun}}};
  std::map<Follower, std::vector<wire::TaskReport>> reports;
  std::vector<std::string> mpi;
  PlaceStreams streams{
      layout,
      tasks,
      {.report = [this](Follower to,
                        const std::string& bytes) { reports[to].push_back(*wire::decode<wire::TaskReport>(bytes)); },
       .mpi = [this](std::string_view bytes) { mpi.emplace_back(bytes); }}};
  std::uint64_t window = stream_window(layout);

  void order(const wire::TaskOrder& message, Follower from = kOwner) { streams.receive(from, wire::encode(message)); }

  template <class Kind>
  std::vector<Kind> heard(Follower by = kOwner) {
    streams.flush();
    std::vector<Kind> found;
    for (const auto& report : std::exchange(reports[by], {})) {
      if (const auto* one = std::get_if<Kind>(&report)) found.push_back(*one);
    }
    return found;
  }
};

TEST(PlaceStreams, BlocksTasksUntilTheOwnerHasRoom) {
  Place place;
  place.streams.add_output(0, wire::Stream::Output, std::string(place.window, 'x'));
  place.streams.finish();
  EXPECT_FALSE(place.streams.wants_output());
  EXPECT_FALSE(place.streams.delivered());
  place.order(wire::OutputCredit{place.window, 2 * place.window}, 1);
  EXPECT_FALSE(place.streams.wants_output());
  place.order(wire::OutputCredit{place.window, 2 * place.window});
  EXPECT_TRUE(place.streams.wants_output());
  EXPECT_TRUE(place.streams.delivered());
}

TEST(PlaceStreams, NeverBlocksWithoutAnOwner) {
  Place place;
  place.streams.forget(kOwner);
  place.streams.add_output(0, wire::Stream::Output, std::string(2 * place.window, 'x'));
  EXPECT_TRUE(place.streams.wants_output());
  EXPECT_TRUE(place.streams.input_over(0));
}

TEST(PlaceStreams, ShowsANewcomerRecentOutputOnly) {
  Place place;
  for (std::uint64_t sent = 0; sent < 1 << 20;) {
    place.streams.add_output(0, wire::Stream::Output, std::string(4096, 'x'));
    sent += 4096;
    place.order(wire::OutputCredit{sent, sent + place.window});
    place.streams.flush();
  }
  place.order(wire::Follow{0, place.window}, 7);
  const auto seen = place.heard<wire::Output>(7);
  ASSERT_FALSE(seen.empty());
  EXPECT_GE(seen.front().offset, (1 << 20) - (128 << 10));
}

TEST(PlaceStreams, InputWaitsForTheSlowestTaskThatStillReads) {
  Place place;
  place.order(wire::Input{0, std::string(place.window, 'x')});
  place.streams.input_written(0, place.window);
  EXPECT_TRUE(place.heard<wire::InputCredit>().empty());
  place.streams.input_refused(1);
  EXPECT_EQ(place.heard<wire::InputCredit>().at(0).taken, place.window);
}

TEST(PlaceStreams, TakesInputAndMpiMessagesOnceAndInOrder) {
  Place place;
  for (const auto& input : {wire::Input{0, "ab"}, {4, "ef", true}, {0, "ab"}, {1, "bcd"}, {4, "ef", true}})
    place.order(input);
  EXPECT_EQ(place.streams.input_for(1), "abcdef");
  place.streams.input_written(1, 6);
  EXPECT_TRUE(place.streams.input_over(1));
  EXPECT_FALSE(place.streams.input_over(0));
  for (const auto& message : {wire::MpiMessage{1, "b"}, {0, "a"}, {0, "a"}, {1, "b"}}) place.order(message);
  EXPECT_EQ(place.mpi, (std::vector<std::string>{"a", "b"}));
}

TEST(PlaceStreams, RepeatsNewsAndUnconfirmedMpiMessagesAfterALoss) {
  Place place;
  place.streams.task_ended(1, {.exit = {.code = 3}});
  place.streams.send_mpi("a");
  place.streams.send_mpi("b");
  place.order(wire::MpiReceived{1});
  place.heard<wire::TaskNews>();
  place.order(wire::Follow{});
  EXPECT_EQ(place.heard<wire::MpiMessage>().at(0).bytes, "b");
  place.order(wire::Follow{});
  EXPECT_EQ(place.heard<wire::TaskNews>().at(0).ended.at(0).rank, 1);
}

RC_GTEST_PROP(PlaceStreams, OutputArrivesWholeWhateverIsLost,
              (const std::vector<std::pair<std::uint16_t, bool>>& rounds)) {
  Place place;
  std::string written;
  std::string received;
  const auto listen = [&] {
    for (const auto& output : place.heard<wire::Output>()) {
      RC_ASSERT(output.offset == received.size());
      received += output.bytes;
    }
    place.order(wire::OutputCredit{received.size(), received.size() + place.window});
  };
  for (const auto& [size, lost] : rounds) {
    if (place.streams.wants_output()) {
      const std::string bytes(size, static_cast<char>(written.size()));
      place.streams.add_output(size % 2, wire::Stream::Output, bytes);
      written += bytes;
    }
    if (!lost) {
      listen();
      continue;
    }
    place.heard<wire::Output>();
    place.order(wire::Follow{received.size(), received.size() + place.window});
  }
  listen();
  RC_ASSERT(received == written && place.streams.delivered());
}

TEST(LineLabeller, HoldsBackOnlyAShortUnfinishedLine) {
  LineLabeller lines(3, 11);
  std::string out;
  lines.add("a\nb", out);
  EXPECT_EQ(out, " 3: a\n");
  lines.add(std::string(LineLabeller::kLongestLine, 'b'), out);
  EXPECT_EQ(out.size(), 11 + LineLabeller::kLongestLine);
  out.clear();
  lines.add("b\nc", out);
  lines.flush(out, true);
  EXPECT_EQ(out, "b\n 3: c\n");
}

RC_GTEST_PROP(LineLabeller, ChangesNothingWithoutALabel, (const std::vector<std::string>& pieces)) {
  LineLabeller lines;
  std::string all;
  std::string out;
  for (const auto& piece : pieces) {
    all += piece;
    lines.add(piece, out);
    RC_ASSERT(out.empty() || out.ends_with('\n'));
  }
  lines.flush(out, true);
  RC_ASSERT(out == all);
}

}  // namespace
}  // namespace sluice::steps
