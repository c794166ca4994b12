#include "node/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <limits>
#include <tuple>

#include "log/log.h"
#include "wire/socket.h"

namespace sluice::node {
namespace {

// Lower means more rewrites, each of which makes the file system allocate blocks; higher, a slower start.
constexpr std::size_t kSlackBytes = 4 << 20;

}  // namespace

Result<> Journal::load() {
  if (::access(path_.c_str(), F_OK) != 0 && errno == ENOENT) return {};
  is_current_ = ::access(mark_path().c_str(), F_OK) == 0;
  const auto content = read_file(path_, std::numeric_limits<std::size_t>::max() / 2);
  if (!content) return fail(content.error());
  wire::FrameBuffer frames;
  frames.append(*content);
  while (true) {
    const auto frame = frames.next();
    if (frame && !*frame) return {};
    auto entry = frame ? wire::decode<JournalEntry>(**frame) : fail(frame.error());
    if (!entry || entry->verb == JournalVerb::None) {
      notes_.clear();
      return fail(ErrorCode::Malformed, path_);
    }
    apply(std::move(*entry));
  }
}

void Journal::put_bytes(const NoteKey& key, std::string note) { record({JournalVerb::Put, key, std::move(note)}); }

void Journal::erase(const NoteKey& key) {
  if (notes_.contains(key)) record({JournalVerb::Erase, key});
}

void Journal::erase_attempt(AttemptId attempt) { record({JournalVerb::EraseAttempt, {attempt}}); }

void Journal::record(JournalEntry entry) {
  if (file_) wire::append_frame(unwritten_, wire::encode(entry));
  has_erased_ |= entry.verb != JournalVerb::Put;
  apply(std::move(entry));
  if (std::exchange(flush_posted_, true)) return;
  loop_.post([this] {
    flush_posted_ = false;
    if (const auto flushed = flush(); !flushed) log::error("cannot write the journal: {}", describe(flushed.error()));
  });
}

void Journal::apply(JournalEntry entry) {
  if (entry.verb == JournalVerb::Put) {
    notes_[entry.key] = std::move(entry.note);
  } else if (entry.verb == JournalVerb::Erase) {
    notes_.erase(entry.key);
  } else {
    auto note = notes_.lower_bound({entry.key.attempt});
    while (note != notes_.end() && note->first.attempt == entry.key.attempt) note = notes_.erase(note);
  }
}

Result<> Journal::flush() {
  if (!file_ || file_bytes_ > 2 * rewritten_bytes_ + kSlackBytes) return rewrite();
  file_bytes_ += unwritten_.size();
  const bool written = write_all(file_.get(), unwritten_).has_value();
  unwritten_.clear();
  // What was written of it may end in the middle of an entry.
  return written ? Result<>{} : rewrite();
}

void Journal::tidy() {
  // Erased notes include steps' variables, which are secret.
  if (has_erased_ || !file_) std::ignore = rewrite();
  unwritten_.shrink_to_fit();
}

Result<> Journal::rewrite() {
  file_.reset();
  unwritten_.clear();
  std::string content;
  for (const auto& [key, note] : notes_) {
    wire::append_frame(content, wire::encode(JournalEntry{JournalVerb::Put, key, note}));
  }
  if (auto replaced = replace_file(path_, content, 0600, Durability::ProcessCrash); !replaced) {
    // Taking a file away works on a full disk.
    ::unlink(mark_path().c_str());
    is_current_ = false;
    return replaced;
  }
  if (!is_current_) is_current_ = bool(UniqueFd(::open(mark_path().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)));
  file_.reset(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  file_bytes_ = rewritten_bytes_ = content.size();
  has_erased_ = false;
  return {};
}

const std::string& Journal::bytes(const NoteKey& key) const {
  static const std::string none;
  const auto note = notes_.find(key);
  return note == notes_.end() ? none : note->second;
}

std::vector<NoteKey> Journal::keys(NoteKind kind) const {
  std::vector<NoteKey> found;
  for (const auto& [key, note] : notes_) {
    if (key.kind == kind) found.push_back(key);
  }
  return found;
}

std::vector<NoteKey> Journal::keys(NoteKind kind, AttemptId attempt) const {
  std::vector<NoteKey> found;
  for (auto note = notes_.lower_bound({attempt, kind}); note != notes_.end(); ++note) {
    if (note->first.attempt != attempt || note->first.kind != kind) break;
    found.push_back(note->first);
  }
  return found;
}

}  // namespace sluice::node
