#include "cli/command.h"
#include "cli/query/arguments.h"
#include "cli/srun/step_session.h"
#include "cli/srun/terminal.h"
#include "model/step.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"label", 'l', "", "", "start each line with its task's rank"},
    {"layout", 0, "", "", "show which node has which tasks, and exit"},
    {"input-filter", 0, "RANK", "", "send input to this task alone"},
    {"output-filter", 0, "RANK", "", "show the output of this task alone"},
    {"error-filter", 0, "RANK", "", "show the errors of this task alone"},
    {"pty", 0, "", "", "share the terminal of a step that srun --pty started"},
    {"quiet", 'Q', "", "", "print only errors"},
    {"verbose", 'v', "", "", "say when it has attached"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    {kUsageOption.name, 'u', "", "", kUsageOption.help},
    kVersionOption,
};

Result<JobRef> read_step(const Arguments& arguments) {
  if (arguments.operands.size() != 1) return fail("Name one step, as JOB.STEP");
  auto step = parse_one_job(arguments.operands.front());
  if (step && !step->step) return fail(format("Name a step, as in {}.0", to_string(*step)));
  if (step && *step->step >= kInteractiveStep) {
    return fail(format("Cannot attach to the {} step: only numbered steps can be attached to", step_name(*step->step)));
  }
  return step;
}

Result<StreamStyles> read_styles(const Arguments& arguments) {
  StreamStyles styles{{.fd = STDIN_FILENO, .typed = true},
                      {.label = arguments.has("label"),
                       .unbuffered = arguments.has("pty"),
                       .raw_terminal = arguments.has("pty"),
                       .may_skip = true}};
  for (const auto& [flag, rank] : {std::pair{"input-filter", &styles.input.only_rank},
                                   {"output-filter", &styles.output.output_rank},
                                   {"error-filter", &styles.output.error_rank}}) {
    if (!arguments.has(flag)) continue;
    if (arguments.has("pty")) return fail(format("--pty and --{} are mutually exclusive", flag));
    *rank = parse_number<std::uint32_t>(arguments.value(flag));
    if (!*rank) return fail(format("Invalid numeric value \"{}\" for --{}.", printable(arguments.value(flag)), flag));
  }
  return styles;
}

std::unexpected<Error> refused(const Error& error) {
  return fail(format("Could not get job step info: {}", describe(error)));
}

Result<int> show_layout(const JobRef& step) {
  const auto layout = layout_of(step);
  if (!layout) return refused(layout.error());
  std::vector<std::string> lists;
  for (const auto& part : layout->parts) lists.push_back(part.node_list);
  print(format("Job step layout:\n\t{} tasks, {} nodes ({})\n\n", layout->tasks, layout->places.size(), join(lists)));
  for (std::size_t at = 0; at < layout->places.size(); ++at) {
    const auto& place = layout->places[at];
    print(format("\tNode {} ({}), {} task(s): ", at, place.node, place.ranks.size()));
    place.ranks.for_each([](std::uint32_t rank) { print(format("{} ", rank)); });
    print("\n");
  }
  return 0;
}

Result<int> attach(const Arguments& arguments) {
  const auto step = read_step(arguments);
  if (!step) return fail(step.error());
  const auto styles = read_styles(arguments);
  if (!styles) return fail(styles.error());
  if (arguments.has("layout")) return show_layout(*step);

  const TerminalModes terminal(arguments.has("pty") ? STDIN_FILENO : -1);
  const auto on_start = [&](const wire::StepStarted& start) {
    if (arguments.has("verbose"))
      print_notice(format("attached to {} tasks of {}", start.layout.tasks, to_string(*step)));
    terminal.make_raw();
    return *styles;
  };
  StepSession session({{.job = *step}}, wire::AttachStep{*step->step},
                      {.started = on_start, .tasks_ended = [&](const wire::StepPlace& place, auto ends) {
                         for (const auto& line : describe_failures({ends.begin(), ends.end()})) {
                           session.say(format("error: {}: {}", place.node, line));
                         }
                       }});
  // Leaving never disturbs the step.
  const SignalWatch signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT});
  int leaving = 0;
  for (Poller poller; !session.over() && leaving == 0; poller.wait()) {
    if (session.started() && session.output().write_failure() != 0) return fail("Could not write the step's output");
    session.watch(poller);
    signals.watch(poller, [&](int signal) { leaving = signal; });
  }
  if (session.failure()) return refused(*session.failure());
  return leaving != 0 ? 128 + leaving : shell_status(session.exit());
}

int run_sattach(int argc, char** argv) {
  open_standard_streams();
  return run_query_command({"sattach [OPTION...] JOB.STEP", kOptions, nullptr, attach}, argc, argv);
}

const Command kSattach{"sattach", run_sattach};

}  // namespace
}  // namespace sluice::cli
