// The answers to recent changes, so that a command that retries is answered and changes nothing.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "model/batch.h"

namespace sluice::controller {

class Receipts {
 public:
  Receipts(std::vector<Receipt> stored, Instant now);

  // Null if the token is new; empty while its request is under way.
  const std::string* find(const std::string& token) const;
  // False for one idempotency key too many of a user.
  bool has_room_for(const std::string& token);
  void begin(const std::string& token) { replies_[token]; }
  void abandon(const std::string& token) { replies_.erase(token); }
  // The caller has its answer, so it will not ask again. An idempotency key stays.
  void acknowledge(const std::string& token);
  // Adds the receipt to the batch that has the change, and drops those that no command can still ask for.
  void finish(const std::string& token, const std::string& reply, Instant now, Batch& batch);

 private:
  struct Entry {
    Instant expiry;
    const std::string* token;  // Null once it is acknowledged.
  };
  // Those that are kept equally long.
  struct Shelf {
    Seconds life;
    std::uint64_t first_serial;
    std::uint64_t next_serial = first_serial;
    std::deque<Entry> by_serial;
  };
  Shelf& shelf_of(const std::string& token);
  void drop_old(Shelf& shelf, Instant now, Batch& batch);
  void remember(const std::string& token, std::string reply, Instant now);

  struct Kept {
    std::string reply;
    Entry* entry = nullptr;
  };
  std::unordered_map<std::string, Kept> replies_;
  std::unordered_map<std::string, std::size_t> keys_of_;
  Shelf of_commands_;
  Shelf lasting_;
};

}  // namespace sluice::controller
