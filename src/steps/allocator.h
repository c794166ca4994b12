// Shares out a job's CPUs and memory among its steps.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "model/cluster.h"
#include "model/step.h"
#include "steps/node_room.h"
#include "wire/steps.h"

namespace sluice::steps {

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
  // By node name.
  using Holdings = std::unordered_map<std::string, std::vector<Holding>>;

  std::vector<JobNode> nodes_of(std::uint32_t offset, const Holdings& holdings) const;
  Result<StepId> take_id(wire::StepKind kind, const wire::StepLayout& layout);

  std::vector<JobPtr> components_;
  std::unordered_map<std::string, NodeFacts> facts_;
  NodeSettings settings_;
  std::vector<StepId> next_ids_;  // One for each component, and then one for helpers.
  std::vector<Holdings> holdings_;
};

// What the controller is told of a step that starts now: a record for each component, and none for a helper.
std::vector<StepRecord> records_of(const wire::StepLaunch& launch, Instant now);

}  // namespace sluice::steps
