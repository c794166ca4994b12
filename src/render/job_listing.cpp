#include "render/job_listing.h"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include "render/job_fields.h"

namespace sluice::render {
namespace {

bool is_pending_task(const JobRecord& job) { return job.array && shown_state(job) == JobState::Pending; }

auto likeness(const JobView& view) {
  const auto& job = *view.job;
  const auto& spec = *job.spec;
  return std::tuple(job.array->id, view.reason, job.hold, job.priority, job.time_limit, job.attempt,
                    job.memory_per_node, job.memory_per_cpu, requested_cpus(spec.resources), spec.name, spec.partitions,
                    spec.comment, to_string(job.dependencies));
}

// Walks an array's indices, up or down.
class TaskCursor {
 public:
  TaskCursor(const IndexSet& tasks, bool downwards)
      : runs_(&tasks.runs), downwards_(downwards), run_(downwards ? tasks.runs.size() - 1 : 0), task_(start_of_run()) {}

  std::uint32_t task() const { return task_; }

  bool advance() {
    const auto& run = (*runs_)[run_];
    if ((downwards_ ? task_ - run.first : run.last - task_) >= run.step) {
      task_ = downwards_ ? task_ - run.step : task_ + run.step;
      return true;
    }
    if (run_ == (downwards_ ? 0 : runs_->size() - 1)) return false;
    run_ = downwards_ ? run_ - 1 : run_ + 1;
    task_ = start_of_run();
    return true;
  }

 private:
  std::uint32_t start_of_run() const { return downwards_ ? (*runs_)[run_].last : (*runs_)[run_].first; }

  const std::vector<IndexRun>* runs_;
  bool downwards_;
  std::size_t run_;
  std::uint32_t task_;
};

bool sorts_downwards(JobRow row, const SortOrder& order) {
  std::string lowest;
  std::string highest;
  row.task = row.job.array->tasks.front();
  order.write_key(row, lowest);
  row.task = row.job.array->tasks.back();
  order.write_key(row, highest);
  return highest < lowest;
}

SortOrder with_last_resort(SortOrder order) {
  order.keys.push_back({&job_sequence_key()});
  order.keys.push_back({&job_id_key()});
  return order;
}

}  // namespace

void fold_pending_tasks(std::vector<JobView>& jobs) {
  std::map<JobId, std::size_t> pending_records;
  for (const auto& view : jobs) {
    if (is_pending_task(*view.job)) ++pending_records[view.job->array->id];
  }
  std::map<decltype(likeness(jobs[0])), std::vector<JobView*>> alike;
  for (auto& view : jobs) {
    if (is_pending_task(*view.job) && pending_records[view.job->array->id] > 1) alike[likeness(view)].push_back(&view);
  }
  for (const auto& [unused, views] : alike) {
    if (views.size() == 1) continue;
    std::string list;
    for (const auto* view : views) list += (list.empty() ? "" : ",") + view->job->array->tasks.to_string();
    auto tasks = IndexSet::parse(list, kUnlimited - 1);
    if (!tasks) continue;
    auto folded = std::make_shared<JobRecord>(*views[0]->job);
    folded->array->tasks = std::move(*tasks);
    folded->array->is_task = false;
    for (auto* view : views) view->job.reset();
    views[0]->job = std::move(folded);
  }
  std::erase_if(jobs, [](const auto& view) { return !view.job; });
}

JobSheet::JobSheet(const Layout& layout, SortOrder order)
    : layout_(layout), order_(with_last_resort(std::move(order))) {}

void JobSheet::add(const JobRow& row) {
  table_.add(row);
  layout_.write(row, scratch_);
  lines_.push_back(scratch_);
}

void JobSheet::write(const std::function<void(std::string_view)>& take) const {
  for (const auto position : table_.sorted()) take(lines_[position]);
}

void visit_sorted(std::vector<JobRow> rows, SortOrder order, bool each_task,
                  const std::function<void(const JobRow&)>& visit) {
  order = with_last_resort(std::move(order));
  std::map<std::uint32_t, TaskCursor> cursors;
  for (std::uint32_t position = 0; each_task && position < rows.size(); ++position) {
    auto& row = rows[position];
    if (!row.job.array || row.task || row.job.array->tasks.empty()) continue;
    const TaskCursor cursor(row.job.array->tasks, sorts_downwards(row, order));
    row.task = cursor.task();
    cursors.emplace(position, cursor);
  }

  // A record that has more tasks after its turn waits in `resumed`, with the keys of its next one.
  SortTable table(order, rows);
  const auto follows = [&table](std::uint32_t a, std::uint32_t b) { return table.precedes(b, a); };
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, decltype(follows)> resumed(follows);
  const auto sorted = table.sorted();
  for (auto next = sorted.begin(); next != sorted.end() || !resumed.empty();) {
    const bool resumes = next == sorted.end() || (!resumed.empty() && table.precedes(resumed.top(), *next));
    const auto position = resumes ? resumed.top() : *next++;
    if (resumes) resumed.pop();
    auto& row = rows[position];
    visit(row);
    if (const auto cursor = cursors.find(position); cursor != cursors.end() && cursor->second.advance()) {
      row.task = cursor->second.task();
      if (next != sorted.end() || !resumed.empty()) table.update(position, row);
      resumed.push(position);
    }
  }
}

}  // namespace sluice::render
