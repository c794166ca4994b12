#include "cli/cloud/cost.h"

#include <algorithm>
#include <map>

#include "base/time.h"
#include "base/time_units.h"
#include "cli/query/common.h"
#include "cli/sacct/listing.h"
#include "cli/sacct/options.h"
#include "model/cloud.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOwnOptions[] = {{"by", 0, "WHAT", "", "job (the default), account, user or partition"}};

struct Grouping {
  std::string_view name;
  std::string (*of)(const JobRecord&);
};
constexpr Grouping kGroupings[] = {
    {"JOB", display_id},
    {"ACCOUNT", [](const JobRecord& job) { return job.spec->account; }},
    {"USER", [](const JobRecord& job) { return job.owner.user; }},
    {"PARTITION", [](const JobRecord& job) { return job.allocation.partition; }},
};

struct Sum {
  std::string name;
  Seconds time = 0;
  Money cost = 0;
};

Result<int> run(const Arguments& arguments) {
  const auto* by = std::ranges::find(kGroupings, to_upper(arguments.value("by", "job")), &Grouping::name);
  if (by == std::end(kGroupings)) return fail("--by takes job, account, user or partition");
  auto selection = sacct::read_selection(arguments, documents::HistoryRequest::Reach::AllHistory);
  if (!selection) return fail(selection.error());
  // An attempt that was preempted has cost as much as any.
  selection->ask_for_all_attempts();
  Client client;
  auto context = sacct::read_context(client, arguments, false);
  if (!context) return fail(context.error());
  std::vector<Sum> sums;
  std::map<std::string, std::size_t> places;
  Sum total{"total"};
  SLUICE_TRY(sacct::list_rows(client, *selection, *context, [&](const render::AccountingRow& row) {
    const JobRecord& job = row.job.job;
    if (row.step != nullptr || job.hourly_price == 0) return;
    const auto [place, is_new] = places.try_emplace(by->of(job), sums.size());
    if (is_new) sums.push_back({place->first.empty() ? "-" : place->first});
    for (Sum* sum : {&sums[place->second], &total}) {
      sum->time += row.elapsed();
      sum->cost += job.hourly_price * row.elapsed() / kHour;
    }
  }));
  if (!arguments.has("noheader")) print(format("{:20} {:>14} {:>12}\n", by->name, "ELAPSED", "COST"));
  sums.push_back(total);
  for (const auto& [name, time, cost] : sums)
    print(format("{:20} {:>14} {:>12}\n", printable(name), format_duration_padded(time), format_money(cost)));
  return 0;
}

}  // namespace

int run_cloud_cost(int argc, char** argv) {
  return run_query_command({"sluice cloud cost [--by WHAT] [OPTIONS]", sacct::options_with(kOwnOptions), nullptr, run},
                           argc, argv);
}

}  // namespace sluice::cli
