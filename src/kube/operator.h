// Runs one cluster. Each round looks at everything, and changes only what differs.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "kube/access.h"
#include "kube/configuration.h"
#include "kube/job_notices.h"
#include "kube/members.h"
#include "kube/owned_objects.h"

namespace sluice::kube {

using Controllers = std::set<std::string, std::less<>>;
// A list in which * is all, and -NAME leaves one out.
Result<Controllers> parse_controllers(std::string_view list);

class Operator {
 public:
  Operator(Api& api, Lease& lease, const std::string& cluster, Controllers controllers);

  // Until the Api hangs up.
  void run();

 private:
  bool draw_blueprint();
  void run_round();
  std::string keep_cluster(bool has_access);
  void take_census();

  std::string cluster_;
  Controllers controllers_;
  ControllerLink link_;
  World world_;
  Access access_;
  Configuration configuration_;
  OwnedObjects owned_;
  Admissions admissions_;
  JobNotices notices_;
  std::int64_t leader_ = 0;
  Milliseconds start_time_ = now_ms();
};

}  // namespace sluice::kube
