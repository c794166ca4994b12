#include "model/job_states.h"

#include <algorithm>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::pair<std::string_view, std::string_view> kStatesNeverEntered[] = {
    {"RESIZING", "RS"}, {"RESV_DEL_HOLD", "RD"}, {"REQUEUE_FED", "RF"}, {"REQUEUE_HOLD", "RH"},
    {"REVOKED", "RV"},  {"SIGNALING", "SI"},     {"STOPPED", "ST"},     {"LAUNCH_FAILED", "LF"},
};

std::vector<JobState> all_states() {
  std::vector<JobState> states;
  for (std::uint8_t state = 0; parse_job_state(state_name(JobState{state})); ++state) states.push_back(JobState{state});
  return states;
}

}  // namespace

Result<std::vector<JobState>> parse_states(std::string_view list) {
  std::vector<JobState> states;
  for (const auto word : split(list)) {
    if (iequals(word, "all")) return all_states();
    const auto is_word = [&](const auto& state) { return iequals(state.first, word) || iequals(state.second, word); };
    if (const auto state = parse_job_state(word)) {
      states.push_back(*state);
    } else if (std::ranges::none_of(kStatesNeverEntered, is_word)) {
      return fail(printable(word));
    }
  }
  return states;
}

std::string known_job_states() {
  std::vector<std::string> names;
  for (const auto state : all_states()) names.emplace_back(state_name(state));
  for (const auto& state : kStatesNeverEntered) names.emplace_back(state.first);
  return join(names);
}

std::vector<JobRef> whole_jobs(std::vector<JobRef> refs) {
  for (auto& ref : refs) ref.step.reset();
  return refs;
}

}  // namespace sluice
