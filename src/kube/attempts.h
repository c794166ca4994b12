// Each thing that the operator tries has a subject. One that fails waits longer each time, and delays no other.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/poller.h"

namespace sluice::kube {

class Attempts {
 public:
  // Whether it was tried, and succeeded.
  bool run(const std::string& subject, const std::function<Result<>()>& work);
  template <class Work>
  bool operator()(const std::string& subject, Work work) {
    return run(subject, [&]() -> Result<> {
      SLUICE_TRY(work());
      return {};
    });
  }
  // The first failure of this round whose subject begins so. Empty if there is none.
  std::string fault(std::string_view lead) const;
  // Forgets what this round has not asked for. Returns when the next retry is due, or else `latest`.
  Milliseconds end_round(Milliseconds latest);

 private:
  struct Failure {
    std::string message;
    Milliseconds pause = 0;
    Milliseconds retry_time = 0;
    bool is_current = true;
  };

  std::map<std::string, Failure, std::less<>> failures_;
};

}  // namespace sluice::kube
