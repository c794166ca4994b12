#include <algorithm>
#include <functional>
#include <map>

#include "base/hostlist.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "cli/query/data_output.h"
#include "documents/steps.h"
#include "render/job_fields.h"
#include "render/job_listing.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"account accounts", 'A', "ACCOUNTS", "SQUEUE_ACCOUNT", "only jobs of these accounts"},
    {"all", 'a', "", "SQUEUE_ALL", "include hidden partitions"},
    {"array", 'r', "", "SQUEUE_ARRAY", "one line for each array task"},
    {"array-unique", 0, "", "SQUEUE_ARRAY_UNIQUE", "keep pending tasks apart that have records of their own"},
    kClustersOption,
    {"expand-patterns", 0, "", "", "replace %j and the like in StdOut, StdErr and StdIn"},
    {"federation", 0, "", "SQUEUE_FEDERATION", kFederationHelp},
    {"format", 'o', "FORMAT", "SQUEUE_FORMAT", "columns by letter: %[[.]WIDTH]LETTER"},
    {"Format", 'O', "FIELDS", "SQUEUE_FORMAT2", "columns by name: NAME[:[.][WIDTH][SUFFIX]],..."},
    {"hide", 0, "", "", "leave out hidden partitions (the default)"},
    {"iterate", 'i', "SECONDS", "", "repeat the listing"},
    {"jobs", 'j', "[JOBS]", "", "only these jobs"},
    kJsonOption,
    {"licenses", 'L', "LICENSES", "SQUEUE_LICENSES", "only jobs that ask for one of these"},
    {"local", 0, "", "SQUEUE_LOCAL", kLocalHelp},
    {"long", 'l', "", "", "more columns"},
    {"me", 0, "", "", "only your jobs"},
    {"name names", 'n', "NAMES", "SQUEUE_NAMES", "only jobs with one of these names"},
    {"noconvert", 0, "", "", "show sizes in megabytes"},
    {"nodelist nodes", 'w', "HOSTS", "", "only jobs on these nodes"},
    {"noheader", 'h', "", "", "no header"},
    {"notme", 0, "", "", "only other users' jobs"},
    {"only-job-state", 0, "", "", "only the ids and states"},
    {"partition partitions", 'p', "PARTITIONS", "SQUEUE_PARTITION", "only jobs in these partitions"},
    {"priority", 'P', "", "SQUEUE_PRIORITY", "list a pending job once for each of its partitions"},
    {"qos", 'q', "QOS", "SQUEUE_QOS", "only jobs with one of these qualities of service"},
    {"reservation", 'R', "NAMES", "", "only jobs in these reservations"},
    {"running-over", 0, "TIME", "", "only jobs that have run for longer"},
    {"running-under", 0, "TIME", "", "only jobs that have run for less"},
    {"sibling", 0, "", "SQUEUE_SIBLING", kSiblingHelp},
    {"sort", 'S', "KEYS", "SQUEUE_SORT", "order by these letters or names; - reverses one"},
    {"start", 0, "", "", "when pending jobs are expected to start"},
    {"states", 't', "STATES", "SQUEUE_STATES", "only jobs in these states, or all"},
    {"steps", 's', "[STEPS]", "", "list steps instead of jobs"},
    {"user users", 'u', "USERS", "SQUEUE_USERS", "only these users' jobs"},
    {"verbose", 'v', "", "", "say how many records were read"},
    kYamlOption,
    kHelpOption,
    kUsageOption,
    kVersionOption,
};

// The first option that is given picks the layout.
constexpr std::pair<std::string_view, std::string_view> kLayouts[] = {
    {"steps", "%.15i %.8j %.9P %.8u %.9M %N"},
    {"only-job-state", "%.18i %.2t"},
    {"start", "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R"},
    {"long", "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"},
};
constexpr std::string_view kDefaultLayout = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";

class Squeue {
 public:
  explicit Squeue(const Arguments& arguments) : arguments_(arguments), lists_steps_(arguments.has("steps")) {}

  Result<> prepare();
  int list();

 private:
  Result<> read_jobs();
  Result<> read_states();
  Result<> read_nodes();
  Result<> read_run_times();
  Result<> read_presentation();
  bool is_wanted(const JobRecord& job) const;
  bool is_wanted(const JobRecord& job, const StepRecord& step) const;
  Result<> write_data();
  void visit_rows(const JobView& view, const std::function<void(const render::JobRow&)>& visit) const;
  void print_preamble(std::size_t records) const;
  Result<> print_jobs();
  Result<> print_tasks();
  Result<> print_steps();

  const Arguments& arguments_;
  const bool lists_steps_;
  Client client_;
  wire::ListJobs request_;
  bool matches_nothing_ = false;
  std::vector<JobRef> steps_;
  std::vector<std::string> step_names_;
  std::optional<UserId> excluded_user_;
  std::optional<Seconds> running_over_;
  std::optional<Seconds> running_under_;
  render::Context context_ = make_context();
  render::Layout layout_;
  render::SortOrder order_;
  std::optional<DataOutput> data_;
};

Result<> Squeue::read_jobs() {
  auto jobs = parse_job_refs(arguments_.value("jobs"));
  if (!jobs) return fail(format("Invalid job id: {}", printable(jobs.error().detail)));
  auto steps = parse_job_refs(arguments_.value("steps"));
  if (!steps) return fail(format("Invalid job_step id: {}", printable(steps.error().detail)));
  steps_ = std::move(*steps);
  request_.filter.jobs = whole_jobs(jobs->empty() ? steps_ : std::move(*jobs));
  return {};
}

Result<> Squeue::read_states() {
  using enum JobState;
  auto& states = request_.filter.states;
  if (lists_steps_) return {};
  if (!arguments_.value("states").empty()) {
    auto parsed = parse_states(arguments_.value("states"));
    if (!parsed) {
      return fail(format("Invalid job state specified: {}\nValid job states include: {}", parsed.error().detail,
                         known_job_states()));
    }
    states = std::move(*parsed);
    matches_nothing_ = states.empty();
    if (std::ranges::count(states, Pending) != 0)
      states.insert(states.end(), {Expediting, SpecialExit, ReservationDeleted});
  } else if (arguments_.has("start")) {
    states = {Pending};
  } else {
    states = {Pending,    Expediting, Configuring, Running,           Suspended,
              Completing, StageOut,   SpecialExit, ReservationDeleted};
    if (arguments_.prefers("all", "hide")) states.push_back(Revoked);
  }
  return {};
}

// A node may be named by its host.
Result<> Squeue::read_nodes() {
  if (!arguments_.has("nodelist")) return {};
  auto names = read_node_filter(arguments_.value("nodelist"));
  if (!names) return fail(names.error());
  auto page = client_.list_nodes({.nodes = fold_hostlist(*names), .with_hidden = true});
  if (page && page->nodes.size() < names->size()) page = client_.list_nodes({.with_hidden = true});
  if (!page) return fail(page.error());
  std::multimap<std::string_view, std::string_view> nodes_by_name;
  for (const auto& node : page->nodes) {
    for (const auto* name : {&node.config.name, &node.config.host_name}) nodes_by_name.emplace(*name, node.config.name);
  }
  for (auto& name : *names) {
    if (name == "localhost" && !nodes_by_name.contains(name)) name = short_host_name();
    const auto [first, last] = nodes_by_name.equal_range(name);
    if (first == last) return fail(format("Invalid node name {}", printable(name)));
    for (auto node = first; node != last; ++node) request_.filter.nodes.emplace_back(node->second);
  }
  std::ranges::sort(request_.filter.nodes);
  return {};
}

Result<> Squeue::read_run_times() {
  for (auto [flag, bound] : {std::pair("running-over", &running_over_), std::pair("running-under", &running_under_)}) {
    if (arguments_.has(flag) && !(*bound = parse_duration(arguments_.value(flag)))) {
      return fail(format("Invalid time for --{}: {}", flag, printable(arguments_.value(flag))));
    }
  }
  return {};
}

Result<> Squeue::read_presentation() {
  const auto fields = lists_steps_ ? render::step_fields() : render::job_fields();
  const auto* preset = std::ranges::find_if(kLayouts, [&](const auto& row) { return arguments_.has(row.first); });
  const bool plain = preset == std::end(kLayouts);
  auto layout = read_layout(arguments_, fields, plain ? kDefaultLayout : preset->second, plain);
  if (!layout) return fail(layout.error());
  layout_ = std::move(*layout);
  const std::string_view usual_order = lists_steps_ ? "P,i" : arguments_.has("start") ? "S" : "P,t,-p";
  order_ = read_sort(arguments_.value("sort", usual_order), fields);
  context_.units.convert = !arguments_.has("noconvert");
  context_.expand_patterns = arguments_.has("expand-patterns");
  auto cluster = confirm_cluster(client_, arguments_, layout_.shows("Cluster"));
  if (!cluster) return fail(cluster.error());
  context_.cluster = std::move(*cluster);
  return {};
}

Result<> Squeue::prepare() {
  if (!arguments_.operands.empty()) return fail(format("Unrecognized option: {}", printable(arguments_.operands[0])));
  auto& filter = request_.filter;
  filter.mine = arguments_.prefers("me", "user");
  if (!filter.mine) filter.users = arguments_.list("user");
  (lists_steps_ ? step_names_ : filter.names) = arguments_.list("name");
  filter.partitions = arguments_.list("partition");
  filter.accounts = arguments_.list("account");
  filter.qos = arguments_.list("qos");
  filter.reservations = arguments_.list("reservation");
  filter.licenses = arguments_.list("licenses");
  request_.with_hidden = arguments_.prefers("all", "hide");
  request_.view = federation_view(arguments_);
  request_.with_steps = lists_steps_;
  request_.with_factors = arguments_.has("priority");
  SLUICE_TRY(read_jobs());
  SLUICE_TRY(read_states());
  SLUICE_TRY(read_run_times());
  SLUICE_TRY(read_presentation());
  auto data = read_data_output(client_, arguments_);
  SLUICE_TRY(data);
  data_ = std::move(*data);
  if (arguments_.has("notme")) {
    const auto pong = client_.ask<wire::Pong>(wire::Ping{});
    if (!pong) return fail(pong.error());
    excluded_user_ = pong->caller.uid;
  }
  return read_nodes();
}

bool Squeue::is_wanted(const JobRecord& job) const {
  if (matches_nothing_ || job.owner.uid == excluded_user_) return false;
  if (runs_elsewhere(job) && is_over(job.state) && !arguments_.has("states")) return false;
  if (!running_over_ && !running_under_) return true;
  const auto run_time = elapsed(job, context_.now);
  return job.state != JobState::Pending && run_time > running_over_.value_or(-1) &&
         run_time < running_under_.value_or(kForever);
}

bool Squeue::is_wanted(const JobRecord& job, const StepRecord& step) const {
  const auto& nodes = request_.filter.nodes;
  const auto is_named = [&](const auto& name) { return name == step.name || name == job.spec->name; };
  const auto is_asked = [&](const auto& node) { return std::ranges::binary_search(nodes, node); };
  return render::names_step(steps_, job, step) && (step_names_.empty() || std::ranges::any_of(step_names_, is_named)) &&
         (nodes.empty() ||
          std::ranges::any_of(expand_hostlist(step.node_list).value_or(std::vector<std::string>()), is_asked));
}

Result<> Squeue::write_data() {
  documents::JobsQuery query{request_, [this](const JobRecord& job) { return is_wanted(job); }};
  if (lists_steps_) documents::pass_over_unknown_jobs(query);
  context_.now = wall_clock();
  auto reply = data_->reply();
  if (lists_steps_) {
    return documents::write_steps(
        client_, query, [this](const JobRecord& job, const StepRecord& step) { return is_wanted(job, step); }, reply);
  }
  return (arguments_.has("only-job-state") ? documents::write_job_states : documents::write_jobs)(client_, query,
                                                                                                  reply);
}

void Squeue::visit_rows(const JobView& view, const std::function<void(const render::JobRow&)>& visit) const {
  render::JobRow row(view, context_);
  if (!request_.with_factors || row.job.state != JobState::Pending) return visit(row);
  const auto& wanted = request_.filter.partitions;
  for (const auto partition : split(row.partition)) {
    row.partition = partition;
    if (wanted.empty() || std::ranges::count(wanted, partition) != 0) visit(row);
  }
}

void Squeue::print_preamble(std::size_t records) const {
  if (records == 0) {
    if (const auto user = unknown_user(request_.filter.users)) print_error(format("Invalid user: {}", *user));
  }
  if (arguments_.has("verbose")) print_notice(format("read {} job records", records));
  print_heading(arguments_, layout_, context_.cluster);
}

// A record is let go of as soon as it has its line, unless it may yet be folded with other tasks of its array.
Result<> Squeue::print_jobs() {
  render::JobSheet sheet(layout_, order_);
  const std::function add = [&](const render::JobRow& row) { sheet.add(row); };
  const bool folds = !arguments_.has("array-unique");
  std::vector<JobView> tasks;
  std::size_t records = 0;
  SLUICE_TRY(
      documents::for_each_job(client_, {request_}, [&](const JobView& view, const wire::JobPage&) -> Result<bool> {
        const auto& job = *view.job;
        // A job that started while the pages came must not seem to start in the future.
        if (records++ == 0 || job.start_time > context_.now) context_.now = wall_clock();
        if (!is_wanted(job)) return true;
        if (folds && job.array && job.state == JobState::Pending) {
          tasks.push_back(view);
        } else {
          visit_rows(view, add);
        }
        return true;
      }));
  render::fold_pending_tasks(tasks);
  for (const auto& view : tasks) visit_rows(view, add);
  print_preamble(records);
  sheet.write(print);
  return {};
}

// One record may stand for millions of lines, so these are made as they are printed.
Result<> Squeue::print_tasks() {
  const auto page = client_.list_jobs(request_);
  SLUICE_TRY(page);
  context_.now = wall_clock();
  print_preamble(page->jobs.size());
  std::vector<render::JobRow> rows;
  for (const auto& view : page->jobs) {
    if (is_wanted(*view.job)) visit_rows(view, [&](const render::JobRow& row) { rows.push_back(row); });
  }
  std::string line;
  render::visit_sorted(std::move(rows), order_, true, [&](const render::JobRow& row) {
    layout_.write(row, line);
    print(line);
  });
  return {};
}

Result<> Squeue::print_steps() {
  auto page = client_.list_jobs(request_);
  if (!page && page.error().code == ErrorCode::InvalidJobId) page = wire::JobPage{};
  SLUICE_TRY(page);
  context_.now = wall_clock();
  print_preamble(page->jobs.size());
  render::sort_steps(page->steps);
  std::vector<render::StepRow> rows;
  for (const auto& view : page->jobs) {
    if (!is_wanted(*view.job)) continue;
    for (const auto& step : render::steps_of(*view.job, page->steps)) {
      if (is_wanted(*view.job, step)) rows.push_back({{view, context_}, step});
    }
  }
  print_sorted(rows, order_, layout_);
  return {};
}

int Squeue::list() {
  const auto listed = data_                     ? write_data()
                      : lists_steps_            ? print_steps()
                      : arguments_.has("array") ? print_tasks()
                                                : print_jobs();
  return listed ? 0 : report_call(lists_steps_ ? "slurm_get_job_steps" : "slurm_load_jobs", listed.error());
}

Result<int> run(const Arguments& arguments) {
  warn_of_silent_siblings(arguments);
  return repeat_on_clusters(arguments, [&]() -> Result<int> {
    Squeue squeue(arguments);
    SLUICE_TRY(squeue.prepare());
    return squeue.list();
  });
}

std::string fields_help() {
  return format("Fields of jobs:\n{}\nFields of steps:\n{}", render::list_fields(render::job_fields()),
                render::list_fields(render::step_fields()));
}

constexpr QueryCommand kSqueue{"squeue [OPTIONS]", kOptions, fields_help, run};
const Command kCommand{"squeue", [](int argc, char** argv) { return run_query_command(kSqueue, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
