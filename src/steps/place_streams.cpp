#include "steps/place_streams.h"

#include <algorithm>

#include "base/overloaded.h"
#include "wire/codec.h"

namespace sluice::steps {
namespace {

// What all places together may have on its way. More is faster on a long link, and costs memory in srun and daemons.
constexpr std::uint64_t kStepWindow = 64 << 20;
constexpr std::uint64_t kLeastWindow = 64 << 10;
constexpr std::uint64_t kMostWindow = 4 << 20;
// What sattach is shown of the past.
constexpr std::uint64_t kHistoryBytes = 64 << 10;
constexpr std::size_t kMostPieces = 8 * kPiecesPerCredit;
constexpr std::size_t kMostTypedBytes = 1 << 20;

template <class Piece>
std::uint64_t end_of(const Piece& piece) {
  return piece.offset + piece.bytes.size();
}

// The piece that has the byte at `offset`, or else the first one after it.
template <class Piece>
auto piece_at(const std::deque<Piece>& pieces, std::uint64_t offset) {
  return std::ranges::upper_bound(pieces, offset, {}, end_of<Piece>);
}

}  // namespace

std::uint64_t stream_window(const wire::StepLayout& layout) {
  return std::clamp(kStepWindow / std::max<std::size_t>(layout.places.size(), 1), kLeastWindow, kMostWindow);
}

PlaceStreams::PlaceStreams(const wire::StepLayout& layout, std::span<const TaskSetup> tasks, Effects effects)
    : effects_(std::move(effects)), window_(stream_window(layout)) {
  for (const auto& task : tasks) tasks_.push_back({.rank = task.rank, .reads = task.input.route == wire::Route::Srun});
  readers_[kOwner].limit = window_;
  input_credit_.closed = std::ranges::none_of(tasks_, &Task::reads);
}

void PlaceStreams::receive(Follower from, std::string_view order) {
  auto decoded = wire::decode<wire::TaskOrder>(order);
  if (!decoded) return;
  const bool from_owner = from == kOwner;
  std::visit(Overloaded{
                 [&](const wire::Follow& request) { follow(from, request); },
                 [&](const wire::OutputCredit& credit) { take_credit(from, credit); },
                 [&](const wire::Typed& typed) { take_typed(typed); },
                 [&](wire::Input& input) {
                   if (from_owner) take_input(std::move(input));
                 },
                 [&](const wire::Resize& resize) {
                   if (from_owner && effects_.resize) effects_.resize(resize.size);
                 },
                 [&](const wire::MpiMessage& message) {
                   if (!from_owner) return;
                   if (mpi_.accept(message) && effects_.mpi) effects_.mpi(message.bytes);
                   send(kOwner, mpi_.received());
                 },
                 [&](const wire::MpiReceived& received) {
                   if (from_owner) mpi_.confirm(received);
                 },
             },
             *decoded);
}

void PlaceStreams::follow(Follower from, const wire::Follow& follow) {
  readers_[from] = {.sent = std::min(follow.output_offset, output_end_)};
  if (from != kOwner && !output_.empty() && follow.output_offset < output_.front().offset) {
    // A newcomer cannot know where the output has got to, so its credit counts from there.
    readers_[from].limit = output_.front().offset + window_;
  }
  take_credit(from, {follow.output_offset, follow.output_limit});
  if (from != kOwner) return;
  input_credit_owed_ = true;
  for (const auto& message : mpi_.unconfirmed()) send(kOwner, message);
}

void PlaceStreams::take_credit(Follower from, wire::OutputCredit credit) {
  const auto reader = readers_.find(from);
  if (reader == readers_.end()) return;
  reader->second.limit = std::max(reader->second.limit, credit.limit);
  if (from == kOwner) output_received_ = std::clamp(credit.received, output_received_, output_end_);
}

void PlaceStreams::take_input(wire::Input input) {
  if (input_ended_ || input.offset > input_end_ || end_of(input) < input_end_) return;
  // srun sends while it has any credit left, so it may be ahead by one piece and no more.
  if (end_of(input) > input_credit_.taken + window_ + kChunkBytes) return;
  input.bytes.erase(0, input_end_ - input.offset);
  input.offset = input_end_;
  input_end_ = end_of(input);
  input_ended_ = input.end;
  if (!input_.empty() && input_.back().bytes.size() + input.bytes.size() <= kHistoryBytes) {
    input_.back().bytes += input.bytes;
  } else if (!input.bytes.empty()) {
    input_.push_back(std::move(input));
  }
}

void PlaceStreams::take_typed(const wire::Typed& typed) {
  for (auto& task : tasks_) {
    const bool meant = task.reads && typed.only_rank.value_or(task.rank) == task.rank;
    if (meant && task.typed.size() + typed.bytes.size() <= kMostTypedBytes) task.typed += typed.bytes;
  }
}

void PlaceStreams::forget(Follower follower) {
  readers_.erase(follower);
  if (follower != kOwner) return;
  input_ended_ = true;
  output_received_ = output_end_;
}

void PlaceStreams::flush() {
  for (auto& [follower, reader] : readers_) {
    send_output(follower, reader);
    send_news(follower, reader);
  }
  send_input_credit();
  drop_old_output();
}

void PlaceStreams::send_output(Follower to, Reader& reader) {
  // Nobody waits for sattach, so it gets the rest at once in the end.
  const auto has_credit = [&] { return reader.sent < reader.limit || (news_.finished && to != kOwner); };
  for (auto piece = piece_at(output_, reader.sent); piece != output_.end() && has_credit(); ++piece) {
    const auto start = std::max(reader.sent, piece->offset);
    send(to, wire::Output{start, piece->rank, piece->stream, piece->bytes.substr(start - piece->offset)});
    reader.sent = end_of(*piece);
  }
}

void PlaceStreams::send_news(Follower to, Reader& reader) {
  const auto untold = [](const auto& all, std::size_t& told) {
    return std::vector(all.begin() + static_cast<std::ptrdiff_t>(std::exchange(told, all.size())), all.end());
  };
  wire::TaskNews news{untold(news_.started, reader.starts_told), untold(news_.ended, reader.ends_told), news_.finished,
                      news_.output_end};
  const bool finish_is_new = std::exchange(reader.finish_told, news_.finished) != news_.finished;
  if (!news.started.empty() || !news.ended.empty() || finish_is_new) send(to, std::move(news));
}

void PlaceStreams::send_input_credit() {
  wire::InputCredit credit{input_end_, true};
  for (const auto& task : tasks_) {
    if (task.reads) credit = {std::min(credit.taken, task.input_offset), false};
  }
  input_.erase(input_.begin(), piece_at(input_, credit.taken));
  const bool just_closed = credit.closed && !input_credit_.closed && !news_.finished;
  if (!input_credit_owed_ && !just_closed && credit.taken - input_credit_.taken < window_ / 4) return;
  input_credit_ = credit;
  input_credit_owed_ = false;
  send(kOwner, credit);
}

void PlaceStreams::drop_old_output() {
  auto needed_from = output_end_ - std::min(output_end_, kHistoryBytes);
  for (const auto& [follower, reader] : readers_) {
    // An sattach that falls a whole window behind the owner misses some output, and does not hold the tasks back.
    if (reader.sent + window_ >= output_received_) needed_from = std::min(needed_from, reader.sent);
  }
  while (!output_.empty() && end_of(output_.front()) <= output_received_ &&
         (end_of(output_.front()) <= needed_from || output_.size() > kMostPieces / 2)) {
    output_.pop_front();
  }
}

void PlaceStreams::send(Follower to, const wire::TaskReport& report) const {
  if (readers_.contains(to)) effects_.report(to, wire::encode(report));
}

void PlaceStreams::task_started(std::uint32_t task, std::uint32_t pid) {
  news_.started.push_back({tasks_[task].rank, pid});
}

void PlaceStreams::task_ended(std::uint32_t task, wire::TaskEnd end) {
  end.rank = tasks_[task].rank;
  end.output_stalled = !wants_output();
  news_.ended.push_back(end);
  input_refused(task);
}

void PlaceStreams::send_mpi(std::string bytes) { send(kOwner, mpi_.post(std::move(bytes))); }

bool PlaceStreams::wants_output() const {
  const auto unconfirmed_pieces = static_cast<std::size_t>(output_.end() - piece_at(output_, output_received_));
  return output_end_ - output_received_ < window_ && unconfirmed_pieces < kMostPieces;
}

void PlaceStreams::add_output(std::uint32_t task, wire::Stream stream, std::string_view bytes) {
  if (bytes.empty()) return;
  const auto rank = tasks_[task].rank;
  auto* last = output_.empty() ? nullptr : &output_.back();
  if (last != nullptr && last->rank == rank && last->stream == stream &&
      last->bytes.size() + bytes.size() <= kHistoryBytes) {
    last->bytes += bytes;
  } else {
    output_.push_back({output_end_, rank, stream, std::string(bytes)});
  }
  output_end_ += bytes.size();
  if (!readers_.contains(kOwner)) output_received_ = output_end_;
}

std::string_view PlaceStreams::input_for(std::uint32_t task) const {
  const auto& reader = tasks_[task];
  if (!reader.reads) return {};
  if (!reader.typed.empty()) return reader.typed;
  const auto piece = piece_at(input_, reader.input_offset);
  if (piece == input_.end()) return {};
  return std::string_view(piece->bytes).substr(reader.input_offset - piece->offset);
}

void PlaceStreams::input_written(std::uint32_t task, std::size_t bytes) {
  auto& reader = tasks_[task];
  if (reader.typed.empty()) {
    reader.input_offset += bytes;
  } else {
    reader.typed.erase(0, bytes);
  }
}

bool PlaceStreams::input_over(std::uint32_t task) const {
  return !tasks_[task].reads || (input_ended_ && input_for(task).empty());
}

void PlaceStreams::input_refused(std::uint32_t task) { tasks_[task].reads = false; }

void PlaceStreams::finish() {
  news_.finished = true;
  news_.output_end = output_end_;
}

bool PlaceStreams::delivered() const { return output_received_ == output_end_; }

}  // namespace sluice::steps
