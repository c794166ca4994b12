#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "net/connection.h"
#include "scratch_folder.h"

namespace sluice::net {

using Frames = std::vector<std::string>;

// One end of a connection, and all that it has heard.
struct End {
  void listen(ConnectionPtr to) {
    connection = std::move(to);
    connection->receive([this](std::string_view frame) { frames.emplace_back(frame); },
                        [this](CloseCause cause) { closed = cause; });
  }
  Connection* operator->() const { return connection.get(); }

  ConnectionPtr connection;
  Frames frames;
  std::optional<CloseCause> closed;
};

// Differs from one `seed` to the next, and along its length.
inline std::string pattern(std::size_t size, std::size_t seed) {
  std::string bytes(size, '\0');
  for (std::size_t at = 0; at < size; at += 97) bytes[at] = static_cast<char>(seed + at / 97);
  return bytes;
}

class LoopTest : public testing::Test {
 protected:
  void run_for(std::int64_t milliseconds) {
    const auto timer = loop.after(milliseconds, [this] { loop.stop(); });
    loop.run();
  }

  [[nodiscard]] bool run_until(const auto& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(15);
    while (!condition() && std::chrono::steady_clock::now() < deadline) run_for(1);
    return static_cast<bool>(condition());
  }

  // Sends numbered frames for as long as there is room for them, up to `count`. `sent` tells how far it has come.
  void pump(End& end, std::size_t count, std::size_t size, std::size_t& sent) {
    if (sent == count) return;
    end->send(pattern(size, sent++));
    end->when_drained([=, this, &end, &sent] { pump(end, count, size, sent); });
  }

  static bool is_pumped(const Frames& frames, std::size_t size) {
    for (std::size_t index = 0; index < frames.size(); ++index) {
      if (frames[index] != pattern(size, index)) return false;
    }
    return true;
  }

  ScratchFolder folder;
  Loop loop;
};

}  // namespace sluice::net
