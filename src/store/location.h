#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace sluice::store {

// Where a store is: in the PostgreSQL database that `url` names, or without one, in SQLite's `file`.
class Location {
 public:
  explicit Location(std::string file, std::string url = "") : file_(std::move(file)), url_(std::move(url)) {}

  // Archives and copies go beside it, with PostgreSQL too.
  const std::string& file() const { return file_; }
  const std::string& url() const { return url_; }
  // Whether other controllers can reach it.
  bool is_shared() const { return !url_.empty(); }

  // Ends the connections to a server that were made through this or a copy, even one that waits. For any thread.
  void hang_up() const { ++*hang_ups_; }
  std::uint64_t hang_ups() const { return *hang_ups_; }

 private:
  std::string file_;
  std::string url_;
  std::shared_ptr<std::atomic<std::uint64_t>> hang_ups_ = std::make_shared<std::atomic<std::uint64_t>>();
};

// One controller's turn as the leader of a shared store.
struct Term {
  std::int64_t epoch = 0;
  std::string holder;
  bool operator==(const Term&) const = default;
};

}  // namespace sluice::store
