#include "model/care.h"

#include <initializer_list>

namespace sluice {
namespace {

// A newer controller may send a value that this release lacks.
std::string_view name_among(auto value, std::initializer_list<std::string_view> names) {
  return static_cast<std::size_t>(value) < names.size() ? names.begin()[static_cast<std::size_t>(value)] : "unknown";
}

}  // namespace

CheckOutcome outcome_of_exit(std::uint32_t code) {
  if (code == 0) return CheckOutcome::Passed;
  if (code == 77) return CheckOutcome::Skipped;
  return code == 99 || code == 126 || code == 127 ? CheckOutcome::Error : CheckOutcome::Failed;
}

std::string_view outcome_name(CheckOutcome outcome) {
  return name_among(outcome, {"pending", "passed", "failed", "error", "skipped", "cancelled"});
}

std::string_view event_kind_name(CareEventKind kind) {
  return name_among(kind, {"held", "lifted", "check", "cure", "reboot", "machine"});
}

std::string_view stage_name(CureStage stage) {
  return name_among(stage, {"waiting", "emptying", "acting", "verifying", "given-up"});
}

}  // namespace sluice
