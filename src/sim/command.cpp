#include "sim/command.h"

#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>

#include <chrono>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "sim/figures.h"
#include "sim/plot.h"

namespace sluice::sim {
namespace {

constexpr std::string_view kUsage =
    "Usage: sluice simulate --swf FILE [--conf FILE] [--policy POLICY] [--json] [--plot FILE.svg]";
constexpr std::string_view kHelp = R"(
Replay a log of jobs through the scheduler, and report how well it did.

  --swf FILE       the log, in Standard Workload Format, plain or gzip
  --conf FILE      a slurm.conf, whose default partition gets the jobs; else the log's MaxProcs processors
  --policy POLICY  default: as configured
                   easy: first come, first served, with one reservation
                   shortest-first: the same, trying the shortest backfill candidate first
  --json           print one JSON object
  --plot FILE.svg  draw the processors in use and the jobs waiting
)";

struct Options {
  std::string log;
  std::string config;
  std::string plot;
  Policy policy = Policy::Default;
  bool json = false;
  bool help = false;
};

Result<Options> parse(int argc, char** argv) {
  constexpr option kOptions[] = {{"swf", required_argument, nullptr, 's'},
                                 {"conf", required_argument, nullptr, 'c'},
                                 {"policy", required_argument, nullptr, 'p'},
                                 {"plot", required_argument, nullptr, 'o'},
                                 {"json", no_argument, nullptr, 'j'},
                                 {"help", no_argument, nullptr, 'h'},
                                 {}};
  Options options;
  std::string_view policy = "default";
  ::opterr = 0;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, ":h", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 's': options.log = ::optarg; break;
      case 'c': options.config = ::optarg; break;
      case 'p': policy = ::optarg; break;
      case 'o': options.plot = ::optarg; break;
      case 'j': options.json = true; break;
      case 'h': return Options{.help = true};
      case ':': return fail(format("{} needs a value", printable(argv[::optind - 1])));
      default: return fail(format("unknown option '{}'", printable(argv[::optind - 1])));
    }
    if (::optarg != nullptr && *::optarg == '\0') return fail("a value cannot be empty");
  }
  if (::optind < argc) return fail(format("unexpected argument '{}'", printable(argv[::optind])));
  if (options.log.empty()) return fail("name the log with --swf");
  const auto known = parse_policy(policy);
  if (!known) return fail(format("unknown policy '{}'; there are default, easy and shortest-first", printable(policy)));
  options.policy = *known;
  return options;
}

// A line on the terminal, for a replay that takes a while.
class ProgressLine {
 public:
  explicit ProgressLine(std::size_t jobs) : jobs_(jobs) {}
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) show("");
  }

  void update(std::size_t done) {
    if (Clock::now() < due_) return;
    due_ = Clock::now() + kInterval;
    shown_ = true;
    show(format("{} of {} jobs replayed ({}%)", done, jobs_, 100 * done / jobs_));
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto kInterval = std::chrono::milliseconds(250);

  static void show(std::string_view text) { std::ignore = write_all(STDERR_FILENO, format("\r\x1b[K{}", text)); }

  std::size_t jobs_;
  Clock::time_point due_ = Clock::now() + kInterval;
  bool shown_ = false;
};

Result<Schedule> replay_with_progress(const Log& log, const Machine& machine) {
  if (::isatty(STDERR_FILENO) == 0) return replay(log, machine);
  ProgressLine line(log.jobs.size());
  return replay(log, machine, [&](std::size_t done) { line.update(done); });
}

Result<> simulate(const Options& options) {
  if (options.help) return write_all(STDOUT_FILENO, format("{}{}", kUsage, kHelp));
  auto log = read_swf(options.log);
  SLUICE_TRY(log);
  auto machine =
      options.config.empty() ? plain_machine(*log, options.policy) : configured_machine(options.config, options.policy);
  SLUICE_TRY(machine);
  // Better to fail now than after a long replay.
  const UniqueFd plot(options.plot.empty() ? -1 : ::open(options.plot.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666));
  if (!plot && !options.plot.empty()) return fail_errno(printable(options.plot));
  auto schedule = replay_with_progress(*log, *machine);
  SLUICE_TRY(schedule);
  SLUICE_TRY(write_all(STDOUT_FILENO, (options.json ? to_json : to_text)(figures_of(*schedule))));
  if (plot && !write_all(plot.get(), plot_svg(*schedule))) return fail_errno(printable(options.plot));
  return {};
}

}  // namespace

int run_command(int argc, char** argv) {
  const auto options = parse(argc, argv);
  const auto outcome = options ? simulate(*options) : fail(format("{}\n{}", describe(options.error()), kUsage));
  if (outcome) return 0;
  std::ignore = write_all(STDERR_FILENO, format("sluice: error: {}\n", describe(outcome.error())));
  return options ? 1 : 2;
}

}  // namespace sluice::sim
