// Has a cloud carry out the core's calls, on threads of its own, and vouch for the VMs that ask to join.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "cloud/compute_engine.h"
#include "controller/engine.h"
#include "controller/registrar.h"
#include "net/pacer.h"

namespace sluice::controller {

class CloudDesk {
 public:
  CloudDesk(Host& host, Engine& engine, Registrar& registrar);
  ~CloudDesk();

  // Its cause is durable.
  void carry_out(std::shared_ptr<const CloudCall> call);
  // As Registrar::vouch.
  bool vouch(const wire::Enrol& request, Registrar::OnVouched then);
  Result<cloud::ClusterIdentity> identity();

 private:
  using Provider = std::shared_ptr<cloud::ComputeEngine>;
  struct Task {
    Provider provider;
    std::shared_ptr<const CloudCall> call;
    std::shared_ptr<cloud::Progress> progress;
  };
  struct Applicant {
    std::string proof;  // That its VM must have published.
    Registrar::OnVouched then;
    bool is_asked_after = false;
  };

  Provider provider_for(const std::shared_ptr<const CloudSettings>& settings);
  void begin(const std::shared_ptr<const CloudCall>& call);
  void run(const std::shared_ptr<Task>& task);
  // From that name on; empty begins another round.
  void consider_applicants(std::string from);
  // Whether it must wait for its launch to end.
  bool consider(const std::string& name);
  void judge(const std::string& name, const Result<cloud::Proof>& proof, bool is_managed);

  Host& host_;
  Engine& engine_;
  Registrar& registrar_;
  std::shared_ptr<net::Pacer> calls_;
  std::shared_ptr<net::Pacer> verdicts_;
  Provider provider_;
  std::vector<std::weak_ptr<cloud::ComputeEngine>> providers_;
  std::map<std::uint64_t, std::shared_ptr<Task>> launches_;
  std::map<const Task*, net::Handle> pauses_;
  std::map<std::string, Applicant> applicants_;  // By name: the latest of each.
  std::size_t strangers_ = 0;                    // Those of them that are being looked for in the whole project.
  net::Handle applicants_timer_;
  // So that neither a job's VMs nor their joining wait behind deletions.
  Worker launcher_{48};
  Worker doorkeeper_{16};
  Worker sweeper_{16};
};

}  // namespace sluice::controller
