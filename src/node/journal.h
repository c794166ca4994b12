// The notes that outlive a node daemon, in one file that it appends to. Nothing waits for the disk: the notes describe
// processes, and a crash of the host ends those too.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "net/loop.h"
#include "node/notes.h"
#include "wire/codec.h"

namespace sluice::node {

class Journal {
 public:
  Journal(net::Loop& loop, std::string path) : loop_(loop), path_(std::move(path)) {}

  // Reads the file. A last entry that was cut short counts as never written; any other damage fails with Malformed,
  // and leaves no notes.
  Result<> load();
  // Whether the file is known to lack no change for want of space.
  bool is_current() const { return is_current_; }

  // Changes reach the file in order: at flush(), or else before the loop next sleeps.
  void put_bytes(const NoteKey& key, std::string note);
  template <class Note>
  void put(const NoteKey& key, const Note& note) {
    put_bytes(key, wire::encode(note));
  }
  void erase(const NoteKey& key);
  void erase_attempt(AttemptId attempt);
  Result<> flush();
  // Leaves nothing in the file but the present notes, if it has much else.
  void tidy();

  // Empty if there is none.
  const std::string& bytes(const NoteKey& key) const;
  template <class Note>
  std::optional<Note> get(const NoteKey& key) const {
    if (!notes_.contains(key)) return std::nullopt;
    auto note = wire::decode<Note>(bytes(key));
    return note ? std::optional(std::move(*note)) : std::nullopt;
  }
  std::vector<NoteKey> keys(NoteKind kind) const;
  std::vector<NoteKey> keys(NoteKind kind, AttemptId attempt) const;

 private:
  void record(JournalEntry entry);
  void apply(JournalEntry entry);
  Result<> rewrite();
  std::string mark_path() const { return path_ + ".current"; }

  net::Loop& loop_;
  std::string path_;
  UniqueFd file_;  // Unset while the file cannot be appended to.
  std::map<NoteKey, std::string> notes_;
  std::string unwritten_;
  std::size_t file_bytes_ = 0;
  std::size_t rewritten_bytes_ = 0;
  bool is_current_ = false;
  bool has_erased_ = false;
  bool flush_posted_ = false;
};

}  // namespace sluice::node
