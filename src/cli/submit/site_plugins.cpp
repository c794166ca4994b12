#include "cli/submit/site_plugins.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <tuple>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/srun/child_process.h"
#include "cli/submit/option_filters.h"
#include "model/job_option_setters.h"
#include "spank/stack.h"
#include "wire/published_plugins.h"
#include "wire/step_spec.h"

namespace sluice::cli {
namespace {

// A step gets its number only as it starts.
constexpr StepId kPendingStep = 0xfffffffd;

struct Site {
  HostPlugins settings;
  OptionFilters filters{settings};
  spank::Stack* stack = nullptr;
  Variables first_control;        // As slurm_spank_init left it.
  std::deque<std::string> texts;  // That `rows` point into.
  std::vector<JobOption> rows;
};

Site* site = nullptr;
spank::Stack* stack() { return site != nullptr ? site->stack : nullptr; }

OrExit<> call(spank::Hook hook) {
  const auto failure = stack() != nullptr ? stack()->call(hook) : std::nullopt;
  return failure ? report({failure->message, 1}) : OrExit<>();
}

void add_row(const spank::Option& option) {
  const auto is_taken = [&](const JobOption& row) {
    return std::ranges::count(split(row.syntax.name, " "), option.name) != 0;
  };
  if (std::ranges::any_of(job_options(), is_taken))
    return print_notice(format("spank: --{} is already an option", option.name));
  const auto keep = [](std::string text) { return std::string_view(site->texts.emplace_back(std::move(text))); };
  const auto named = option.argument.empty() ? "VALUE" : option.argument;
  // Only an optional argument is written in brackets.
  const auto argument = option.takes == 0   ? ""
                        : option.takes != 1 ? format("[{}]", named)
                        : named[0] == '['   ? format("<{}>", named)
                                            : named;
  site->rows.push_back({{option.name, 0, keep(argument), keep(format("*{}{}", spank::kJobPrefix, option.variable)),
                         option.help.empty() ? std::string_view("from a plugin") : option.help},
                        setters::unneeded});
}

OrExit<> start_stack(Takers command) {
  const auto context = command == kSrun ? spank::Context::Local : spank::Context::Allocator;
  const auto loaded = spank::Stack::load(site->settings, context, std::string(program_name()));
  if (!loaded) return report({describe(loaded.error()), 1});
  site->stack = *loaded;
  stack()->inherit_control(own_variables(), spank::kJobPrefix);
  SLUICE_TRY(call(spank::Hook::Init));
  site->first_control = stack()->control;
  for (const auto& option : stack()->options) add_row(option);
  return {};
}

OrExit<> give_to_plugins(std::span<const GivenOption> options, bool is_first) {
  auto& known = stack()->options;
  if (is_first) {
    stack()->control = site->first_control;
    std::erase_if(stack()->control, [&](const std::string& variable) {
      return std::ranges::count(known, variable_name(variable), &spank::Option::variable) != 0;
    });
  }
  for (const auto& [row, own_row, value] : options) {
    if (value.flag == "verbose") ++stack()->verbosity;
    const auto option = std::ranges::find(known, value.flag, &spank::Option::name);
    if (option == known.end() || row == nullptr || row->syntax.name.data() != option->name.data()) continue;
    const bool bare = !value.present || option->takes == 0 || (option->takes != 1 && value.text == spank::kNoArgument);
    const auto given = stack()->give(*option, bare ? std::nullopt : std::optional(value.text));
    if (!given) return report({describe(given.error())});
  }
  return {};
}

// Jobs and steps take it from this process's environment, whatever --export says.
void export_control() {
  for (const auto& variable : own_variables()) {
    if (variable.starts_with(spank::kJobPrefix)) ::unsetenv(std::string(variable_name(variable)).c_str());
  }
  for (const auto& variable : stack()->control) {
    const auto [name, value] = split_once(variable, '=');
    ::setenv(format("{}{}", spank::kJobPrefix, name).c_str(), std::string(value.value_or("")).c_str(), 1);
  }
}

}  // namespace

int run_with_site_plugins(Takers command, const std::function<int()>& run) {
  auto published = wire::published_plugins(find_socket());
  if (!published) return report({format("cannot read the site's plugins: {}", describe(published.error())), 1}).error();
  if (!*published) return run();
  Site own{std::move(**published)};
  site = &own;
  const auto started = own.settings.plugstack ? start_stack(command) : OrExit<>();
  const int status = started ? run() : started.error();
  flush_output();
  if (started) std::ignore = call(spank::Hook::Exit);
  site = nullptr;
  return status;
}

std::span<const JobOption> plugin_options() { return site != nullptr ? site->rows : std::span<const JobOption>(); }

OrExit<> settle_options(const OptionReader& reader, std::vector<GivenOption>& options, std::uint32_t offset,
                        std::span<const std::string> operands) {
  if (site == nullptr) return {};
  if (!site->settings.cli_filters.empty()) SLUICE_TRY(site->filters.apply({reader, options, operands}, offset));
  return stack() != nullptr ? give_to_plugins(options, offset == 0) : OrExit<>();
}

OrExit<> finish_plugin_options() {
  if (stack() == nullptr) return {};
  SLUICE_TRY(call(spank::Hook::InitPostOpt));
  export_control();
  return {};
}

std::vector<std::string> control_environment() { return stack() != nullptr ? stack()->control : Variables(); }

OrExit<> prepare_launch(JobId job, std::span<const std::string> command, wire::StepSpec& step) {
  if (stack() == nullptr) return {};
  auto& facts =
      stack()->job.emplace(spank::JobFacts{.id = job, .uid = ::getuid(), .gid = ::getgid(), .step = kPendingStep});
  facts.command.assign(command.begin(), command.end());
  for (const auto& part : step.parts) {
    facts.nodes += requested_nodes(part.resources);
    facts.tasks += requested_tasks(part.resources);
  }
  const auto before = own_variables();
  SLUICE_TRY(call(spank::Hook::LocalUserInit));
  auto after = own_variables();
  Variables gone = before;
  std::erase_if(gone, [&](const std::string& variable) { return std::ranges::count(after, variable) != 0; });
  std::erase_if(after, [&](const std::string& variable) { return std::ranges::count(before, variable) != 0; });
  for (auto& part : step.parts) {
    std::erase_if(part.variables, [&](const std::string& variable) { return std::ranges::count(gone, variable) != 0; });
    set_variables(part.variables, after);
  }
  return {};
}

void note_submitted(JobId job, std::optional<StepId> step) {
  if (site != nullptr) site->filters.note_submitted(job, step);
}

}  // namespace sluice::cli
