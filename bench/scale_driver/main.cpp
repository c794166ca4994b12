#include <mimalloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "accounts.h"
#include "base/file.h"
#include "driver.h"

namespace sluice::bench {
namespace {

struct Settings {
  std::uint32_t nodes = 100'000;
  std::size_t jobs = 1'000'000;
  std::uint64_t starts = 100'000;
  double cap_s = 60;
  Case kind = Case::Mixed;
  Accounting accounting;
  unsigned seed = 1;
  bool refill = false;
  bool json = false;
};

using Figures = std::vector<std::pair<std::string_view, double>>;

double resident_bytes() {
  const auto text = read_file("/proc/self/statm").value();
  return parse_number<double>(split(text, " ").at(1)).value() * static_cast<double>(::getpagesize());
}

double percentile(std::vector<double> values, std::size_t percent) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return values[values.size() * percent / 100];
}

void fill(Driver& driver, Workload& workload, const Settings& settings) {
  if (settings.kind == Case::Fragmented) {
    for (std::uint32_t node = 1; node <= settings.nodes * 90 / 100; node += 2)
      driver.submit(workload.splinter(format("n{}", node)));
  }
  const auto pending = settings.jobs + (settings.refill ? 0 : settings.starts);
  while (driver.pending() < pending) driver.submit(workload.next_job());
}

void run_steadily(Driver& driver, Workload& workload, const Settings& settings) {
  const Stopwatch watch;
  for (std::uint64_t events = 1; driver.tally.starts < settings.starts && watch.ms() < 1000 * settings.cap_s;
       ++events) {
    driver.end_next_job();
    if (settings.kind == Case::Preemption && events % 2000 == 0) driver.submit(workload.urgent_job());
    while (driver.pending() < settings.jobs) driver.submit(workload.next_job());
  }
  driver.commit();
}

Figures measure(const Settings& settings, const std::string& folder) {
  auto config = make_config(folder, settings.nodes, settings.kind);
  if (!config) throw std::runtime_error(describe(config.error()));
  if (settings.accounting.enabled) enforce_accounting(*config);
  Workload workload(settings.kind, settings.nodes, settings.seed);
  Driver driver(std::move(*config), resolve_path(folder, "sluice.db"), workload);
  driver.start();
  driver.register_nodes();
  if (settings.accounting.enabled) driver.add_accounts(make_accounts(settings.accounting, *driver.state().config));
  const double idle_bytes = resident_bytes();

  const Stopwatch filling;
  fill(driver, workload, settings);
  const double fill_s = filling.ms() / 1000;
  const auto submitted = static_cast<double>(driver.pending() + driver.running());
  const auto most_records = static_cast<double>(driver.state().jobs.all().size());
  const double fill_stall_ms = std::exchange(driver.tally, {}).longest_stall_ms;

  const Stopwatch running;
  const auto cpu_before = std::clock();
  run_steadily(driver, workload, settings);
  const double run_s = running.ms() / 1000;
  const double cpu_us = 1e6 * static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  const Tally& tally = driver.tally;
  const auto records = static_cast<double>(driver.state().jobs.all().size());
  Figures figures{
      {"nodes", settings.nodes},
      {"pending_jobs", driver.pending()},
      {"running_jobs", driver.running()},
      {"submissions_per_s", submitted / fill_s},
      {"starts", tally.starts},
      {"preemptions", tally.preemptions},
      {"starts_per_s", static_cast<double>(tally.starts) / run_s},
      {"core_us_per_event", 1000 * (1000 * run_s - tally.store_ms) / static_cast<double>(tally.starts + tally.ends)},
      {"cpu_us_per_start", cpu_us / static_cast<double>(tally.starts)},
      {"store_share", tally.store_ms / 1000 / run_s},
      {"decision_p50_ms", percentile(tally.decision_ms, 50)},
      {"decision_p99_ms", percentile(tally.decision_ms, 99)},
      {"longest_stall_ms", std::max(tally.longest_stall_ms, fill_stall_ms)},
      {"idle_mib", idle_bytes / (1 << 20)},
      {"bytes_per_job", (resident_bytes() - idle_bytes) / std::max(records, most_records)},
  };
  driver.tally = {};
  const Stopwatch reconfiguring;
  driver.reconfigure();
  figures.emplace_back("reconfigure_stall_ms", tally.longest_stall_ms);
  figures.emplace_back("reconfigure_s", reconfiguring.ms() / 1000);
  driver.stop();
  ::mi_collect(true);
  const Stopwatch restarting;
  driver.start();
  figures.emplace_back("restart_s", restarting.ms() / 1000);
  if (static_cast<double>(driver.state().jobs.all().size()) != records)
    throw std::runtime_error("the restart lost jobs");
  return figures;
}

void print(const Figures& figures, bool json) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : figures) {
    const auto number = value >= 100 ? format("{:.0f}", value) : format("{:.3g}", value);
    lines.push_back(json ? format("\"{}\": {}", name, number) : format("{:20} {}", name, number));
  }
  std::puts((json ? "{" + join(lines, ", ") + "}" : join(lines, "\n")).c_str());
}

int run(int argc, char** argv) {
  Settings settings;
  CLI::App app("Times the controller's core and store, on one thread, with simulated nodes.", "bench/scale");
  const std::map<std::string, Case> cases{{"mixed", Case::Mixed},
                                          {"distinct", Case::Distinct},
                                          {"fragmented", Case::Fragmented},
                                          {"blocks", Case::Blocks},
                                          {"preemption", Case::Preemption}};
  app.option_defaults()->always_capture_default();
  app.add_option("--nodes", settings.nodes)->check(CLI::Range(100, 1'000'000));
  app.add_option("--jobs", settings.jobs, "Pending jobs");
  app.add_option("--starts", settings.starts, "Starts to time");
  app.add_option("--cap", settings.cap_s, "Seconds after which to stop timing starts");
  app.add_option("--case", settings.kind)->transform(CLI::CheckedTransformer(cases));
  app.add_flag("--accounting", settings.accounting.enabled, "Enforce limits, and order jobs by fair share");
  app.add_option("--associations", settings.accounting.associations)->check(CLI::Range(2200, 1'000'000));
  app.add_option("--max-jobs", settings.accounting.max_jobs, "Each user's MaxJobs")->check(CLI::PositiveNumber);
  app.add_option("--seed", settings.seed);
  app.add_flag("--refill", settings.refill, "Submit a job after each start, and not all of them beforehand");
  app.add_flag("--json", settings.json);
  CLI11_PARSE(app, argc, argv);

  std::string folder = std::filesystem::temp_directory_path() / "sluice-scale-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw std::runtime_error(describe(fail_errno(folder).error()));
  int status = 0;
  try {
    print(measure(settings, folder), settings.json);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench/scale: %s\n", error.what());
    status = 1;
  }
  std::filesystem::remove_all(folder);
  return status;
}

}  // namespace
}  // namespace sluice::bench

int main(int argc, char** argv) { return sluice::bench::run(argc, argv); }
