#include "cli/srun/step_input.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include "steps/place_streams.h"

namespace sluice::cli {
namespace {

constexpr std::int64_t kBackgroundPauseMs = 200;
// Smaller ones are joined, since a window of single bytes would take far more memory than its size.
constexpr std::size_t kSmallInput = 16 << 10;

bool in_background(int terminal) {
  const auto foreground = ::tcgetpgrp(terminal);
  return foreground >= 0 && foreground != ::getpgrp();
}

}  // namespace

StepInput::StepInput(const wire::StepLayout& layout, const InputStyle& style, SendOrder send)
    : style_(style),
      send_(std::move(send)),
      window_(steps::stream_window(layout)),
      is_terminal_(::isatty(style.fd) != 0) {
  for (std::uint32_t place = 0; style.fd >= 0 && place < layout.places.size(); ++place) {
    if (!style.only_rank || layout.places[place].ranks.contains(*style.only_rank)) taken_[place] = 0;
  }
}

std::uint64_t StepInput::least_taken() const {
  auto least = end_;
  for (const auto& [place, taken] : taken_) least = std::min(least, taken);
  return least;
}

void StepInput::take(std::uint32_t place, wire::InputCredit credit) {
  const auto reader = taken_.find(place);
  if (reader == taken_.end()) return;
  const bool was_slowest = reader->second == kept_from_;
  reader->second = std::max(reader->second, credit.taken);
  if (credit.closed) taken_.erase(reader);
  if (!was_slowest) return;
  kept_from_ = least_taken();
  for (; !kept_.empty(); kept_.pop_front()) {
    const auto& oldest = std::get<wire::Input>(kept_.front());
    if (oldest.end || oldest.offset + oldest.bytes.size() > kept_from_) break;
  }
}

void StepInput::repeat(std::uint32_t place) {
  if (!taken_.contains(place)) return;
  for (const auto& input : kept_) send_(IndexSet::of(place), input);
}

void StepInput::watch(Poller& poller) {
  if (ended_ || taken_.empty() || end_ - kept_from_ >= window_) return;
  if (paused_until_ms_ != 0) return poller.call_at(paused_until_ms_, [this] { paused_until_ms_ = 0; });
  poller.watch(style_.fd, POLLIN, [this] { read(); });
}

void StepInput::read() {
  static std::array<char, steps::kChunkBytes> chunk;
  if (is_terminal_ && in_background(style_.fd)) {
    paused_until_ms_ = now_ms() + kBackgroundPauseMs;  // What is typed now is for the shell.
    return;
  }
  const auto count = ::read(style_.fd, chunk.data(), chunk.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  ended_ = count <= 0;
  // A terminal that has hung up, and the write-only descriptor that nohup leaves, are ordinary ends.
  if (count < 0 && !is_terminal_ && errno != EBADF) failure_ = errno;
  if (failure_ != 0) return;
  IndexSet places;
  for (const auto& [place, taken] : taken_) places.push_back(place);
  std::string bytes(chunk.data(), ended_ ? 0 : count);
  if (style_.typed) return send_(places, wire::Typed{std::move(bytes), style_.only_rank});

  wire::TaskOrder order = wire::Input{end_, std::move(bytes), ended_};
  send_(places, order);
  const auto& input = std::get<wire::Input>(order);
  end_ += input.bytes.size();
  auto* last = kept_.empty() ? nullptr : &std::get<wire::Input>(kept_.back());
  if (last == nullptr || last->bytes.size() + input.bytes.size() > kSmallInput)
    return kept_.push_back(std::move(order));
  last->bytes += input.bytes;
  last->end = input.end;
}

}  // namespace sluice::cli
