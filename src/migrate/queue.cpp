#include "migrate/queue.h"

#include <algorithm>

#include "base/text.h"
#include "migrate/job_request.h"

namespace sluice::migrate {
namespace {

constexpr std::string_view kColumns =
    "JobID,ArrayJobID,ArrayTaskID,HetJobID,HetJobOffset,State,Reason,BatchFlag,UserID,GroupID,SubmitTime,Name,Account,"
    "QOS,Partition,Reservation,WCKey,Comment,Nice,Reboot,Dependency,Command,WorkDir,STDIN,STDOUT,STDERR";
constexpr std::size_t kIdsPerQuestion = 500;

JobId id_in(const Fields& row, std::string_view field) { return parse_number<JobId>(value_of(row, field)).value_or(0); }

// Each value is followed by the delimiter, and the last also by a line break.
std::vector<Fields> read_rows(const Slurm& slurm, std::string_view text, const std::vector<std::string>& columns) {
  const auto cells = cut_at(text, slurm.delimiter());
  std::vector<Fields> rows(cells.size() / columns.size());
  for (std::size_t at = 0; at < rows.size() * columns.size(); ++at) {
    const auto column = at % columns.size();
    rows[at / columns.size()].emplace(columns[column], column == 0 ? trim(cells[at]) : cells[at]);
  }
  return rows;
}

Result<std::vector<Fields>> list_jobs(const Slurm& slurm) {
  const auto columns = split_copy(kColumns);
  const auto suffix = ":" + slurm.delimiter();
  const auto text =
      slurm.ask({"squeue", "-ah", "--local", "--array-unique", "-O", join(columns, suffix + ",") + suffix});
  if (!text) return fail(text.error());
  return read_rows(slurm, *text, columns);
}

Result<std::map<JobId, std::string>> read_submit_lines(const Slurm& slurm, const std::vector<std::string>& ids) {
  std::map<JobId, std::string> lines;
  for (std::size_t at = 0; slurm.has_accounting() && at < ids.size(); at += kIdsPerQuestion) {
    const auto some = std::span(ids).subspan(at, std::min(kIdsPerQuestion, ids.size() - at));
    const auto text =
        slurm.ask({"sacct", "-aXpn", "--delimiter=" + slurm.delimiter(), "-oJobIDRaw,SubmitLine", "-j", join(some)});
    if (!text) return fail(text.error());
    for (const auto& row : read_rows(slurm, *text, {"id", "line"})) lines[id_in(row, "id")] = value_of(row, "line");
  }
  return lines;
}

// From "afterok:5(unfulfilled),afterany:6_*(unfulfilled)". Slurm has dropped the terms that hold already.
Result<std::string> open_terms(std::string_view shown, const std::set<JobId>& started) {
  const bool is_choice = shown.contains('?');
  std::vector<std::string> terms;
  for (const auto entry : split(shown, ",?")) {
    const auto [term, state] = split_once(entry, '(');
    if (state == "failed)" && is_choice) continue;
    if (state == "failed)") return fail(format("its dependency {} has failed", term));
    const auto target = split_once(term, ':').after.value_or("");
    if (const auto id = parse_number<JobId>(target.substr(0, target.find_first_of("_+"))); id && started.contains(*id))
      return fail(format("it waits for job {}, which runs on Slurm; migrate again once that has ended", *id));
    auto& open = terms.emplace_back(term);
    if (const auto all = open.find("_*"); all != std::string::npos) open.erase(all, 2);
  }
  if (terms.empty() && !shown.empty()) return fail("its dependencies have all failed");
  return join(terms, is_choice ? "?" : ",");
}

class JobReader {
 public:
  JobReader(const Slurm& slurm, const Queue& queue, const std::map<JobId, std::string>& lines, Instant now)
      : slurm_(slurm), queue_(queue), lines_(lines), now_(now) {}

  // `rows` are the components of one job, or the records of one array; the first has its script.
  PendingJob read(const std::vector<const Fields*>& rows) const {
    const auto& first = *rows.front();
    PendingJob job{.id = id_in(first, "JobID"),
                   .owner = {.uid = id_in(first, "UserID"), .gid = id_in(first, "GroupID")},
                   .submit_time = parse_number<Instant>(value_of(first, "SubmitTime")).value_or(now_)};
    for (const auto* row : rows) {
      const auto reason = value_of(*row, "Reason");
      if (reason == "JobHeldUser") job.hold = std::max(job.hold, Hold::User);
      if (reason == "JobHeldAdmin" || reason == "JobHoldMaxRequeue" || reason.ends_with("held") ||
          reason.contains("held state"))
        job.hold = Hold::Admin;
    }
    if (const auto filled = fill(job, rows); !filled) job.obstacle = describe(filled.error());
    return job;
  }

 private:
  Result<> fill(PendingJob& job, const std::vector<const Fields*>& rows) const {
    const auto& first = *rows.front();
    if (value_of(first, "UserID") != std::to_string(job.owner.uid)) return fail("Slurm does not show its owner");
    if (value_of(first, "BatchFlag") == "0") return fail("it is an srun or salloc, which waits for Slurm itself");
    const auto dependency = open_terms(value_of(first, "Dependency"), queue_.started);
    auto script =
        dependency ? slurm_.ask({"scontrol", "write", "batch_script", std::to_string(job.id), "-"}) : dependency;
    if (!script) return fail(script.error());
    if (!script->starts_with("#!")) return fail("Slurm does not give its script");
    job.script = std::move(*script);
    const bool is_array = !value_of(first, "ArrayTaskID").empty();
    auto environment = read_environment(slurm_, id_in(first, is_array ? "ArrayJobID" : "JobID"));
    if (!environment)
      job.doubts.emplace_back("its environment cannot be read, so it gets its owner's login environment");
    job.environment = std::move(environment).value_or(Environment{.umask = 022, .load_login = true});
    for (const auto* row : std::span(rows).first(is_array ? 1 : rows.size())) SLUICE_TRY(add_component(job, *row));
    job.components.front().dependency = *dependency;
    if (is_array) add_tasks(job, rows);
    return {};
  }

  Result<> add_component(PendingJob& job, const Fields& row) const {
    const auto id = id_in(row, "JobID");
    const auto all = slurm_.ask({"scontrol", "-a", "show", "job", std::to_string(id)});
    if (!all) return fail(all.error());
    // The id of an array, or of a first component, shows all of its records.
    const auto records = "\n\n" + *all;
    const auto start = std::min(records.find(format("\n\nJobId={} ", id)), records.size());
    const auto text = std::string_view(records).substr(start, records.find("\n\nJobId=", start + 1) - start);
    if (text.contains("\n   CronJob=Yes")) return fail("it is of scrontab; its owner must enter it again");
    if (text.contains("\n   BurstBuffer=")) return fail("it has a burst buffer");
    const auto line = lines_.find(id);
    if (line == lines_.end() && job.components.empty())
      job.doubts.emplace_back(
          "its command line is unknown, so options such as --signal hold only if the script has them");
    auto spec =
        request_of({row, text, job.script, line == lines_.end() ? "" : std::string_view(line->second), job.environment},
                   now_, job.doubts);
    if (!spec) return fail(spec.error());
    const auto heading = read_words(text.substr(0, text.find(" JobName=")));
    if (const auto throttle = value_of(heading, "ArrayTaskThrottle"); !throttle.empty())
      spec->array = format("%{}", throttle);
    job.components.push_back(std::move(*spec));
    return {};
  }

  static void add_tasks(PendingJob& job, const std::vector<const Fields*>& rows) {
    std::vector<std::string> tasks;
    tasks.reserve(rows.size());
    for (const auto* row : rows) tasks.emplace_back(split_once(value_of(*row, "ArrayTaskID"), '%').before);
    job.components.front().array.insert(0, join(tasks));
    if (rows.size() > 1)
      job.doubts.emplace_back("tasks that were held, changed or requeued alone are now like the rest");
    if (const auto array = id_in(*rows.front(), "ArrayJobID"); array != job.id)
      job.doubts.push_back(format("it is what is left of array {}", array));
  }

  const Slurm& slurm_;
  const Queue& queue_;
  const std::map<JobId, std::string>& lines_;
  Instant now_;
};

}  // namespace

Result<Queue> read_queue(const Slurm& slurm, Instant now) {
  const auto rows = list_jobs(slurm);
  if (!rows) return fail(rows.error());
  Queue queue;
  std::map<JobId, std::vector<const Fields*>> jobs;
  std::vector<std::string> ids;
  for (const auto& row : *rows) {
    const auto whole = id_in(row, id_in(row, "HetJobID") != 0 ? "HetJobID" : "ArrayJobID");
    const auto state = value_of(row, "State");
    if (state != "PENDING" && state != "REQUEUE_HOLD" && state != "SPECIAL_EXIT") {
      queue.started.insert({whole, id_in(row, "JobID")});
      continue;
    }
    jobs[whole].push_back(&row);
    ids.emplace_back(value_of(row, "JobID"));
  }
  const auto lines = read_submit_lines(slurm, ids);
  if (!lines) return fail(lines.error());
  const JobReader reader(slurm, queue, *lines, now);
  for (auto& [id, parts] : jobs) {
    std::ranges::sort(parts, {}, [](const Fields* row) { return id_in(*row, "JobID"); });
    queue.pending.push_back(reader.read(parts));
  }
  std::ranges::sort(queue.pending, {}, &PendingJob::id);
  return queue;
}

}  // namespace sluice::migrate
