// What users type at commands: directives, job options, updates and formats.
#include <algorithm>
#include <memory>
#include <tuple>

#include "base/text.h"
#include "cli/submit/directives.h"
#include "fuzzer.h"
#include "model/batch_script.h"
#include "model/buffer_request.h"
#include "model/file_pattern.h"
#include "model/job_update.h"
#include "model/reservation.h"
#include "render/accounting_fields.h"
#include "render/job_fields.h"
#include "render/job_row.h"
#include "render/layout.h"
#include "render/node_state.h"
#include "render/report.h"
#include "render/sort.h"

namespace sluice::fuzz {
namespace {

void directives(std::string_view script) {
  std::ignore = check_script(script);
  if (const auto components = cli::read_sbatch_directives(script)) require(!components->empty());
  std::ignore = cli::read_foreign_directives(script);
  for (auto& lines : buffer_directives(script, "BB_LUA")) {
    const auto spec = std::make_shared<JobSpec>(JobSpec{.burst_buffer = std::move(lines)});
    if (parse_buffer_request(*spec, "BB_LUA")) std::ignore = buffer_script({.spec = spec}, script, "BB_LUA");
  }
}

// A line for each option: its long flag, and perhaps "=" and a value.
void options(std::string_view lines) {
  JobRequest request{.spec = {.work_dir = "/"}};
  for (const auto line : split(lines, "\n")) {
    const auto [flag, value] = split_once(line, '=');
    const auto all = job_options();
    const auto row = std::ranges::find(all, flag, [](const JobOption& option) { return option.syntax.flag(); });
    if (row == all.end() || flag.empty()) continue;
    const OptionValue given{row->syntax.flag(), std::string(value.value_or("")), value.has_value(), {}, kNow};
    if (!apply_job_option(request, *row, given)) return;
  }
  if (!reconcile_job_options(request) || !validate_job_spec(request.spec)) return;
  std::ignore = requested_cpus(request.spec.resources);
}

std::vector<std::string> option_seeds() {
  std::vector<std::string> seeds{"nodes=2-4\nntasks=8\nmem-per-cpu=1G\ntime=1:00\nhint=nomultithread",
                                 "gpus=a100:2\nntasks-per-gpu=2\ngpu-bind=closest\nsignal=B:USR1@60\narray=1-9:2%3",
                                 "extra-node-info=2:4:*\nswitches=1@5:00\nbegin=now+1hour\nmail-type=END,FAIL"};
  for (const auto& option : job_options()) seeds.push_back(format("{}=2", option.syntax.flag()));
  return seeds;
}

void updates(std::string_view line) {
  const auto [key, value] = split_once(line, '=');
  const Setting given{std::string(key), std::string(value.value_or(""))};
  JobSpec spec{.work_dir = "/"};
  if (const auto change = normalise_job_update(given.key, given.value, kNow))
    std::ignore = apply_job_update(spec, *change);
  // The controller cannot tell that a change was normalised.
  std::ignore = apply_job_update(spec, given);
  std::ignore = read_reservation_setting(given, kNow);
  Reservation reservation;
  if (edit_flags(reservation, given.value, false)) std::ignore = flag_names(reservation);
}

std::vector<std::string> update_seeds() {
  std::vector<std::string> seeds{"TimeLimit+=5", "EndTime=now+1day", "Flags=MAINT,-DAILY,PURGE_COMP=5", "Users+=bob",
                                 "Duration=1-0", "CoreCnt=1,2",      "TRES=gres/gpu=2,node=1"};
  for (const auto& option : job_options()) seeds.push_back(format("{}=2", split_once(option.update.name, ' ').before));
  return seeds;
}

void formats(std::string_view text) {
  static const auto fields = render::job_fields();
  static const auto accounting_fields = render::accounting_fields();
  static const JobView view{std::make_shared<JobRecord>(
      JobRecord{.id = 7, .spec = std::make_shared<JobSpec>(JobSpec{.name = "naïve"}), .owner = {.user = "alice"}})};
  const render::Context context{.now = kNow};
  const render::JobRow row(view, context);
  std::string line;
  for (auto layout : {render::Layout::from_letters(text, fields), render::Layout::from_names(text, fields)}) {
    layout.fit(row);
    layout.write(row, line);
    require(line.ends_with('\n') && layout.header().ends_with('\n'));
  }
  render::SortOrder::parse(text, fields).write_key(row, line);
  if (const auto report = render::Report::parse(text, accounting_fields, {})) std::ignore = report->header();
  std::ignore = render::NodeStateFilter::parse(text);
  require(expand_file_pattern(text, "/home", *view.job).starts_with('/'));
}

}  // namespace

std::vector<Fuzzer> option_fuzzers() {
  return {
      {"directives",
       directives,
       {"#!/bin/sh\n#SBATCH -J 'a b' --time=5 # why\n#SBATCH hetjob\n#SBATCH -o \"x\\\"y\"\ntrue\n",
        "#!/bin/sh\n#PBS -l nodes=2:ppn=4+n1,walltime=1:00:00,mem=2gb\n#PBS -W umask=022,depend=afterok:1\n#PBS -m "
        "abe\n"
        "#PBS -l select=2:ncpus=4:mpiprocs=2\n#PBS -J 1-4\n",
        "#!/bin/sh\n#BB_LUA pool=a capacity=2GiB to=%x-%3j\ntrue\n",
        "#!/bin/sh\n#BSUB -n 4,8 -W 1:30 -J a[1-3]\n#BSUB -M 100 -m \"n1 n2\" -x\n"}},
      {"job-options", options, option_seeds()},
      {"updates", updates, update_seeds()},
      {"formats",
       formats,
       {"%.18i %9P|%#j %all", "JobID:.18,Name:3|,tres-alloc", "jobn%30,User%-8,ALL", "P,t,-p", "idle&~drain,mix",
        "out/%x-%3a.%j\\%N"}},
  };
}

}  // namespace sluice::fuzz
