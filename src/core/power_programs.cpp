// ResumeProgram, SuspendProgram and ResumeFailProgram, each for all the nodes that one turn has gathered.
#include <algorithm>

#include "base/hostlist.h"
#include "core/power_state.h"
#include "core/programs.h"
#include "model/hook_environment.h"

namespace sluice::core {
namespace {

// Well below what Linux takes for one argument.
constexpr std::size_t kMaxNodesPerCall = 1500;

struct ProgramKey {
  std::string_view label;
  std::string PowerSettings::* setting;
};
// In the order of PowerProgram.
constexpr ProgramKey kPrograms[] = {{"ResumeFailProgram", &PowerSettings::resume_fail_program},
                                    {"SuspendProgram", &PowerSettings::suspend_program},
                                    {"ResumeProgram", &PowerSettings::resume_program}};

// Null if it is empty.
std::string json_string(std::string_view text) {
  if (text.empty()) return "null";
  std::string quoted = "\"";
  for (const unsigned char letter : text)
    quoted += letter < ' ' || letter == '"' || letter == '\\' ? format("\\u{:04x}", letter)
                                                              : std::string(1, static_cast<char>(letter));
  return quoted + '"';
}

std::string describe_job(const State& state, const JobRecord& job, const std::vector<std::string>& resumed) {
  const auto* partition = find_partition(*state.config, job.allocation.partition);
  const auto& asked = job.spec->resources;
  const bool takes_all = partition != nullptr && partition->over_subscribe == OverSubscribe::Exclusive;
  const auto sharing = takes_all ? Sharing::Exclusive : asked.sharing;
  return format(R"({{"exclusive":"{}","extra":{},"features":{},"job_id":{},"nodes_alloc":{},"nodes_resume":{},)"
                R"("oversubscribe":"{}","partition":{},"reservation":{}}})",
                exclusive_name(sharing), json_string(job.spec->extra), json_string(asked.constraint), job.id,
                json_string(job.allocation.node_list), json_string(fold_hostlist(resumed)),
                sharing == Sharing::Default         ? "OK"
                : sharing == Sharing::Oversubscribe ? "YES"
                                                    : "NO",
                json_string(job.allocation.partition), json_string(job.allocation.reservation));
}

std::string resume_file(State& state, std::span<const std::string> names) {
  std::map<JobKey, std::vector<std::string>> resumed;
  for (const auto& name : names) {
    for (const auto key : state.find_node(name)->jobs) resumed[key].push_back(name);
  }
  std::vector<std::string> jobs;
  jobs.reserve(resumed.size());
  for (const auto& [key, nodes] : resumed) jobs.push_back(describe_job(state, *state.jobs.at(key), nodes));
  return format("{{\"all_nodes_resume\":{},\"jobs\":[{}]}}\n", json_string(fold_hostlist(names)), join(jobs));
}

void run(State& state, PowerProgram which, const std::string& asked_action, std::span<const std::string> names) {
  const auto& [label, setting] = kPrograms[static_cast<std::size_t>(which)];
  const auto& name = asked_action.empty() ? power_of(*state.config).*setting : asked_action;
  if (name.empty()) return;
  const auto* action = find_power_action(*state.config, name);
  const auto list = fold_hostlist(names);
  state.note("{} runs for {}", label, list);
  if (action != nullptr && action->on_node) {
    for (const auto& node : names)
      state.effects.orders.push_back({node, RunPowerAction{action->command, state.power->program_timeout}});
    return;
  }
  SiteProgram program{.command = action != nullptr ? action->command : std::vector{name},
                      .timeout = state.power->program_timeout};
  program.command.push_back(list);
  if (which == PowerProgram::Resume) {
    program.input = resume_file(state, names);
    program.input_variable = "SLURM_RESUME_FILE";
  }
  run_program_surely(state, std::string(label), std::move(program));
}

}  // namespace

void call_program(State& state, PowerProgram program, Node& node) {
  auto& programs = state.power->programs;
  if (programs.empty()) state.batch.named.push_back({std::string(kProgramsOwed), "yes"});
  auto action = program == PowerProgram::ResumeFailed ? "" : std::exchange(node.record.power.action, {});
  programs[{program, std::move(action)}].push_back(node.record.name);
}

void dispatch_programs(State& state) {
  auto& power = *state.power;
  if (power.programs.empty() || state.now < power.programs_due) return;
  power.programs_due = state.now + power_of(*state.config).least_interval;
  for (auto& [call, names] : std::exchange(power.programs, {})) {
    const bool resumes = call.first == PowerProgram::Resume;
    std::erase_if(names, [&](const std::string& name) {
      const Node* node = state.find_node(name);
      return node == nullptr || terms_of(state, *node).pool != nullptr ||
             (resumes && node->record.power.stage != PowerStage::Starting);
    });
    std::ranges::sort(names, host_name_less);
    for (std::span<const std::string> rest = names; !rest.empty();) {
      const auto count = std::min(rest.size(), kMaxNodesPerCall);
      run(state, call.first, call.second, rest.first(count));
      rest = rest.subspan(count);
    }
  }
  state.batch.named.push_back({std::string(kProgramsOwed)});
}

}  // namespace sluice::core
