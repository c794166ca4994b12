// What PrivateData lets a caller see. Every answer asks here.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/state.h"

namespace sluice::core {

// It refers to no state, so any thread may use it.
class Sight {
 public:
  enum class Of : std::uint8_t {
    Queue,    // The present: squeue, sinfo, scontrol, sshare.
    Records,  // sacct, sreport and sacctmgr, for which slurmdbd.conf counts too.
  };
  Sight(const State& state, const Actor& actor, Of subject = Of::Queue);

  // What is not wholly visible to this caller.
  const PrivateData& hidden() const { return hidden_; }

  bool sees(const JobRecord& job) const;
  bool sees_job(UserId owner, std::string_view account, std::string_view mcs_label) const;
  // Whether the queue has a job or array of that id that the caller may not see.
  bool hides_job(State& state, JobId id) const;
  bool sees_jobs_of(UserId owner, std::string_view account) const;
  bool sees_requests_of(UserId user) const;
  // Without a user, the account's sum.
  bool sees_usage_of(std::string_view user, std::string_view account) const;
  bool sees_node(std::string_view mcs_label) const;
  // Takes out what is hidden. Returns whether its state is left.
  bool censor(const State& state, NodeView& node) const;
  bool sees(const Reservation& reservation) const;
  bool sees_account(std::string_view name) const;
  bool sees_user(std::string_view name) const;
  bool sees(const Association& association) const;

 private:
  using Names = std::set<std::string, std::less<>>;

  bool is_caller(std::string_view user) const;

  PrivateData hidden_;
  Actor caller_;
  Names coordinated_;
  Names own_accounts_;
  Names above_;  // The caller's accounts and all that they are in.
  Names own_qos_;
  bool by_label_ = false;
  Names labels_;
};

// Whether Sight needs the caller's name and groups.
bool has_private_data(const ClusterConfig& config);

}  // namespace sluice::core
