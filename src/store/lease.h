// Elects the leader among the controllers of a shared store. All times are the database's. The lease is free once its
// holder has not renewed it in time, or has lost its connection, which a controller's death does at once.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "store/database.h"

namespace sluice::store {

// In the place of a successor's name, it tells the standbys to stop.
constexpr const char* kNoSuccessor = "(nobody)";

struct Candidate {
  std::string cluster;
  std::string name;
  std::vector<std::string> order;  // All controllers, the preferred first.
  Seconds lease_time = 0;
};

struct Standing {
  std::optional<Term> term;  // Set if the lease is this controller's.
  std::string leader;        // Empty if it is free.
  std::string successor;     // A controller that is up, and that the leader is to hand over to.
  std::vector<std::string> up;
  bool all_stop = false;  // The word of a leader that still has the lease, and so never of an earlier one.
  bool operator==(const Standing&) const = default;
};

// It lasts for one connection: after a failure, make another.
class Lease {
 public:
  struct Failure {
    Error error;
    bool may_pass = false;  // Otherwise somebody has to mend something.
  };

  static std::expected<Lease, Failure> open(const Location& location, Candidate candidate);

  // For a few times a second. It shows that this controller is up, and renews the lease, or takes it if it is free.
  Result<Standing> poll(bool may_take = true);
  Result<> name_successor(const std::string& name);
  Result<> release();

 private:
  Lease(Database database, Candidate candidate) : database_(std::move(database)), candidate_(std::move(candidate)) {}
  Result<> enter();
  // False if another controller that is up has the name.
  Result<bool> show_presence();
  Result<std::int64_t> read(Standing& standing);
  bool has_first_claim(const Standing& standing) const;

  Database database_;
  Candidate candidate_;
  std::optional<Term> term_;
  int polls_while_free_ = 0;
};

}  // namespace sluice::store
