// Shares out a job's CPUs and memory among its steps.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "model/cluster.h"
#include "model/step.h"
#include "wire/steps.h"

namespace sluice::steps {

// What an Allocation does not say of a node.
struct NodeFacts {
  std::string name;
  std::uint32_t threads_per_core = 0;  // 0 counts as 1.
  std::vector<std::string> features;
};

struct Granted {
  wire::StepLaunch launch;
  std::vector<std::string> warnings;
};

// An Error is final; a step that waits is tried again after each release() and revise().
using Decision = std::variant<Error, wire::StepWaiting, Granted>;

class Allocator {
 public:
  // `components` by offset; one for an ordinary job. `next_ids` is what next_ids() gave before a restart.
  Allocator(std::vector<JobPtr> components, std::vector<NodeFacts> nodes, NodeSettings settings,
            std::vector<StepId> next_ids = {});

  // `opened` is the offset of the component that OpenJob named.
  Decision allocate(const wire::StepSpec& spec, std::uint32_t opened = 0);
  void release(const wire::StepLayout& layout);
  // A step that was running before a restart.
  void restore(const wire::StepLayout& layout);
  // A component has fewer nodes, or another limit or name.
  void revise(const JobPtr& job);
  const std::vector<StepId>& next_ids() const { return next_ids_; }

 private:
  struct Holding {
    StepId step = 0;
    wire::StepPlace place;
  };
  // By node name.
  using Holdings = std::unordered_map<std::string, std::vector<Holding>>;

  std::vector<JobPtr> components_;
  std::unordered_map<std::string, NodeFacts> facts_;
  NodeSettings settings_;
  std::vector<StepId> next_ids_;  // One for each component, and then one for helpers.
  std::vector<Holdings> holdings_;
};

// What the controller is told of a step that starts now: a record for each part, and none for a helper.
std::vector<StepRecord> records_of(const wire::StepLaunch& launch, Instant now);

}  // namespace sluice::steps
