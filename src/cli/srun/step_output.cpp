#include "cli/srun/step_output.h"

#include <algorithm>

#include "cli/command.h"
#include "steps/place_streams.h"

namespace sluice::cli {
namespace {

// Above this, places get no more credit, and so their tasks soon block.
constexpr std::size_t kMostBacklog = 2 << 20;

std::uint64_t line_key(std::uint32_t rank, wire::Stream stream) {
  return std::uint64_t{rank} * 2 + (stream == wire::Stream::Error ? 1 : 0);
}

}  // namespace

StepOutput::StepOutput(const wire::StepLayout& layout, const OutputStyle& style, SendOrder send)
    : style_(style),
      send_(std::move(send)),
      tasks_(layout.tasks),
      window_(steps::stream_window(layout)),
      places_(layout.places.size()) {}

void StepOutput::take(std::uint32_t place, wire::Output output) {
  auto& state = places_[place];
  const auto end = output.offset + output.bytes.size();
  if (end <= state.received || (output.offset > state.received && !style_.may_skip)) return;
  if (output.offset < state.received) output.bytes.erase(0, state.received - output.offset);
  if (state.received == 0) ++places_heard_;
  heard_errors_ |= output.stream == wire::Stream::Error;
  state.received = end;
  ++state.pieces;
  owe_credit_if_due(place);

  const auto only = output.stream == wire::Stream::Output ? style_.output_rank : style_.error_rank;
  if (only.value_or(output.rank) != output.rank) return;
  if (!style_.label && (style_.unbuffered || tasks_ == 1)) {
    return writer_.write(fd_of(output.stream), std::move(output.bytes));
  }
  const auto [entry, is_new] = lines_.try_emplace(line_key(output.rank, output.stream));
  if (is_new && style_.label) entry->second = {output.rank, tasks_};
  std::string text;
  entry->second.add(output.bytes, text);
  if (style_.unbuffered) entry->second.flush(text, false);
  writer_.write(fd_of(output.stream), std::move(text));
}

void StepOutput::task_ended(std::uint32_t rank) {
  for (const auto stream : {wire::Stream::Output, wire::Stream::Error}) {
    auto entry = lines_.extract(line_key(rank, stream));
    if (!entry) continue;
    std::string text;
    entry.mapped().flush(text, true);
    writer_.write(fd_of(stream), std::move(text));
  }
}

void StepOutput::place_finished(std::uint32_t place, std::uint64_t output_end) {
  places_[place].end = output_end;
  owe_credit_if_due(place);
}

void StepOutput::owe_credit_if_due(std::uint32_t place) {
  auto& state = places_[place];
  if (state.received == state.credited) return;
  if (state.received == state.end) return give_credit(place);  // It frees the step, and lets nothing more in.
  const bool due = state.received - state.credited >= window_ / 4 || state.pieces >= steps::kPiecesPerCredit;
  if (due && !std::exchange(state.owed, true)) owed_.push_back(place);
}

void StepOutput::give_credit(std::uint32_t place) {
  auto& state = places_[place];
  state = {.received = state.received, .credited = state.received, .end = state.end};
  send_(IndexSet::of(place), wire::OutputCredit{state.received, state.received + window_});
}

void StepOutput::follow(std::uint32_t place) {
  auto& state = places_[place];
  state.credited = state.received;
  send_(IndexSet::of(place), wire::Follow{state.received, state.received + window_});
}

void StepOutput::say(std::string_view line) {
  writer_.write(STDERR_FILENO, format("{}: {}{}\n", program_name(), line, style_.raw_terminal ? "\r" : ""));
}

void StepOutput::watch(Poller& poller) {
  if (finished_) return writer_.watch(poller, 0);
  if (!owed_.empty() && writer_.backlog() > kMostBacklog) return writer_.watch(poller, kMostBacklog);
  for (const auto place : std::exchange(owed_, {})) give_credit(place);
  writer_.watch_for_failure(poller);
}

bool StepOutput::finish() {
  finished_ = true;
  while (!lines_.empty()) task_ended(static_cast<std::uint32_t>(lines_.begin()->first / 2));
  return style_.may_skip || std::ranges::all_of(places_, [](const Place& place) {
           return place.end.value_or(place.received) == place.received;
         });
}

}  // namespace sluice::cli
