// Elects one of a cluster's operators. Only this process's clock counts, so hosts' clocks need not agree.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "base/poller.h"
#include "kube/api.h"

namespace sluice::kube {

class Lease {
 public:
  Lease(Api& api, std::string name, std::string identity)
      : api_(api), name_(std::move(name)), identity_(std::move(identity)) {}

  // One try to take or renew it. The chart makes the object.
  Result<> claim();
  // It ends well before another may take the lease.
  bool is_held() const { return now_ms() < held_until_; }
  void release();

  // A short text that each renewal stores, for the next holder.
  std::string memo() const;
  void set_memo(std::string memo);

 private:
  Api& api_;
  std::string name_;
  std::string identity_;
  Json last_;
  Milliseconds last_change_ = 0;
  std::atomic<Milliseconds> held_until_ = 0;
  mutable std::mutex mutex_;
  std::string memo_;
};

}  // namespace sluice::kube
