// Whether this controller leads, and the service that it has while it does. With SQLite it always leads.
#pragma once

#include <functional>
#include <optional>

#include "controller/election.h"
#include "controller/leader_programs.h"
#include "controller/recovery.h"

namespace sluice::controller {

class Leadership {
 public:
  // Called when this controller has begun or ceased to lead, and when another has got the lease. A failure stops it.
  using OnChange = std::function<Result<>(Leadership&)>;

  Leadership(Host& host, OnChange on_change);
  ~Leadership();

  // With SQLite, it has a service once this has succeeded.
  Result<> start();
  // Once the loop has stopped.
  void retire();
  bool leads() const { return recovery_.has_value(); }
  // Whether another controller has the lease.
  bool stands_by() const { return !leader_.empty() && leader_ != name_; }
  // Null for a moment even while it leads.
  Service* service() { return recovery_ ? recovery_->service() : nullptr; }
  // Why it has stopped the loop, if it has.
  const Result<>& outcome() const { return outcome_; }

 private:
  void on_news(const Election::News& news);
  void begin_term(const store::Term& term);
  void take_office(StoredState state);
  Result<> lead(StoredState state);
  void name_successor(const std::string& successor);
  void hand_over();
  void end_term(const std::optional<Error>& failure = std::nullopt);
  void tell_change();
  void stop(const Error& error);

  Host& host_;
  OnChange on_change_;
  std::string name_;
  std::optional<Recovery> recovery_;
  std::string leader_;
  std::uint64_t turn_ = 0;  // The last that has begun.
  std::optional<std::int64_t> last_epoch_;
  bool in_term_ = false;
  bool has_retired_ = false;
  std::optional<net::Handle> shutdown_deadline_;  // While the standbys stop.
  LeaderPrograms programs_{host_};
  Result<> outcome_;
  std::optional<Election> election_;
};

}  // namespace sluice::controller
