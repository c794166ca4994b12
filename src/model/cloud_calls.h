// What the core asks of a cloud, and what it is told. A call is safe to repeat, and touches only what bears the
// cluster's labels.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/cloud.h"
#include "model/node.h"

namespace sluice {

struct MadeVm {
  std::string name;
  std::string id;
};

// What is made for a launch beside its VMs, and goes after the last of them.
enum class Companion : std::uint8_t { None, PlacementPolicy, InstanceGroup };

// One try to make VMs in one zone. It is stored before its first call, and until its last VM has gone.
struct VmLaunch {
  std::uint64_t id = 0;  // Never reused. Each thing that it makes is labelled with it.
  std::string project;
  std::string set;
  std::string zone;
  std::string machine_type;
  Money price = 0;
  std::vector<std::string> names;
  bool whole = false;  // All, or none.
  JobId job = 0;       // For which alone they are.
  Seconds run_time = 0;
  Companion companion = Companion::None;
  bool is_slice = false;  // One TPU slice, called as the first of its nodes.
  bool resolved = false;
  std::vector<MadeVm> made;  // By name.
};

struct VmAddress {
  std::string name;
  std::string zone;
  std::uint64_t launch = 0;
  bool is_slice = false;
  std::string id;  // If it is known.
};

struct CompanionAddress {
  Companion kind = Companion::None;
  std::string location;  // A region or a zone.
  std::uint64_t launch = 0;
};

// Answer: SetFacts.
struct InspectSet {
  std::string set;
};
// Answer: LaunchOutcome.
struct StartVms {
  VmLaunch launch;
};
// Has a launch that waits for capacity end. Its own answer tells.
struct CancelLaunch {
  std::uint64_t launch = 0;
};
// Answer: VmRemoved.
struct RemoveVm {
  VmAddress vm;
  Parting parting = Parting::Plain;
};
// No answer: a survey finds what is left.
struct RemoveCompanion {
  CompanionAddress companion;
};
// Answer: SurveyResult.
struct Survey {
  std::vector<VmAddress> expected;  // Each of these that no listing has is asked after.
  std::vector<std::string> tpu_zones;
  bool with_policies = false;
  bool with_groups = false;
};

struct CloudCall {
  std::shared_ptr<const CloudSettings> settings;
  std::variant<InspectSet, StartVms, CancelLaunch, RemoveVm, RemoveCompanion, Survey> what;
};

struct VmOffer {
  std::string zone;
  std::string machine_type;
  Money price = 0;
  bool can_place = false;
};

struct SetFacts {
  std::shared_ptr<const CloudSettings> settings;  // Under which it was asked.
  std::string set;
  std::string failure;
  bool may_pass = false;
  MachineShape shape;
  std::vector<VmOffer> offers;          // The best first.
  Instant opens = 0;                    // A future reservation's start.
  std::uint32_t reserved = kUnlimited;  // The VMs that its reservation holds.
};

enum class LaunchTrouble : std::uint8_t { None, NoCapacity, Quota, Refused };

// Whatever it does not name as made does not exist, or is no longer counted as the launch's.
struct LaunchOutcome {
  std::uint64_t launch = 0;
  std::vector<MadeVm> made;
  LaunchTrouble trouble = LaunchTrouble::None;
  std::string message;
  std::vector<std::string> foreign;  // Names that VMs of somebody else have.
};

struct VmRemoved {
  VmAddress vm;
  std::string failure;
  std::string last_words;  // Of the startup script of one that never joined.
};

constexpr std::string_view kGoneStatus = "gone";

struct Sighting {
  VmAddress vm;
  std::string status;    // The cloud's word.
  bool is_lost = false;  // Stopped or gone.
  std::string place;
  std::string maintenance;  // When that is announced for.
};

struct SurveyResult {
  std::vector<Sighting> vms;
  std::vector<CompanionAddress> companions;
  std::string failure;  // Then there may be more than it saw.
};

using CloudResult = std::variant<SetFacts, LaunchOutcome, VmRemoved, SurveyResult>;

inline std::string companion_name(std::uint64_t launch) { return "sluice-" + std::to_string(launch); }
// Of a launch's placement policy or instance group.
inline CompanionAddress companion_of(const VmLaunch& launch) {
  return {launch.companion, launch.companion == Companion::InstanceGroup ? launch.zone : region_of(launch.zone),
          launch.id};
}

}  // namespace sluice
