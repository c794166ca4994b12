// Runs this node's passive checks, its helpers of features and its reboots. The controller judges what they find.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "node/jobs.h"
#include "wire/care.h"

namespace sluice::node {

class Caretaker {
 public:
  Caretaker(Services& services, const Jobs& jobs) : services_(services), jobs_(jobs) {}

  // For the checks before and after jobs.
  std::unique_ptr<Stage> make_stage();
  void obey(const CareInstruction& instruction);
  void note_new_link() { distrusted_.clear(); }

 private:
  class JobChecks;
  struct Ordered {
    CheckCommand command;
    std::uint64_t round = 0;
    bool holds = false;
  };
  struct Company {
    std::size_t jobs = 0;
    std::size_t of_user = 0;
  };

  Company company_of(const Job* job) const;
  void run(const CheckCommand& command, std::string_view occasion, const Job* job, bool holds,
           const std::function<void(CheckResult)>& on_result);
  void start(Ordered order);
  void reboot(const RebootNode& order, std::size_t next_helper);

  Services& services_;
  const Jobs& jobs_;
  std::shared_ptr<const wire::NodeChecks> settings_ = std::make_shared<wire::NodeChecks>();
  std::vector<std::string> distrusted_;
  // By name, each with the run that is to follow it.
  std::map<std::string, std::optional<Ordered>> running_;
  std::set<AttemptId> leaving_;  // All that remains of these is their checks.
  std::uint64_t reboot_serial_ = 0;
  net::Handle stop_timer_;
};

// What tells this host from another that takes its name.
std::string machine_identity();

}  // namespace sluice::node
