#include "render/job_listing.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>

#include "render/accounting_fields.h"
#include "render/job_fields.h"
#include "render/node_fields.h"

namespace sluice::render {
namespace {

JobView pending_tasks(IndexSet tasks, Reason reason = Reason::Priority) {
  auto job = std::make_shared<JobRecord>();
  job->id = 7;
  job->spec = std::make_shared<JobSpec>();
  const bool is_task = tasks.single();
  job->array = ArrayPart{.id = 7, .tasks = std::move(tasks), .is_task = is_task};
  return {job, reason};
}

std::vector<std::uint32_t> tasks_in_order(const std::vector<JobView>& jobs, std::string_view keys) {
  const Context context;
  std::vector<JobRow> rows;
  rows.reserve(jobs.size());
  for (const auto& view : jobs) rows.emplace_back(view, context);
  std::vector<std::uint32_t> tasks;
  visit_sorted(std::move(rows), SortOrder::parse(keys, job_fields()), true,
               [&](const JobRow& row) { tasks.push_back(*row.task); });
  return tasks;
}

RC_GTEST_PROP(JobListing, EachTaskComesOnceAndInOrderHoweverTheRecordsInterleave, ()) {
  const auto record_of = *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 4));
  std::vector<IndexSet> parts(4);
  for (std::uint32_t task = 0; task < record_of.size(); ++task) parts[record_of[task]].push_back(task);
  std::vector<JobView> jobs;
  for (const auto& part : parts) {
    if (!part.empty()) jobs.push_back(pending_tasks(part));
  }
  std::vector<std::uint32_t> all(record_of.size());
  std::iota(all.begin(), all.end(), 0);
  RC_ASSERT(tasks_in_order(jobs, "P") == all);
  auto folded = jobs;
  fold_pending_tasks(folded);
  RC_ASSERT(folded.size() == std::min<std::size_t>(jobs.size(), 1));
  RC_ASSERT(tasks_in_order(folded, "i") == all);
  std::ranges::reverse(all);
  RC_ASSERT(tasks_in_order(jobs, "-K") == all);
}

TEST(JobListing, TasksThatWaitForDifferentThingsStayApart) {
  std::vector jobs{pending_tasks(IndexSet::range(1, 2)), pending_tasks(IndexSet::of(3), Reason::JobHeldUser),
                   pending_tasks(IndexSet::of(4))};
  fold_pending_tasks(jobs);
  ASSERT_EQ(jobs.size(), 2U);
  EXPECT_EQ(JobRow(jobs[0], {}).id(), "7_[1-2,4]");
  EXPECT_EQ(JobRow(jobs[1], {}).id(), "7_3");
}

TEST(JobRow, ACompletingJobShowsOnlyWhatItStillHolds) {
  auto job = std::make_shared<JobRecord>();
  job->spec = std::make_shared<JobSpec>();
  job->state = JobState::Cancelled;
  job->allocation = {.node_list = "n[1-3]", .shares = {{"n1", 1}, {"n2", 2}, {"n3", 4}}};
  job->completing = IndexSet::range(1, 2);
  const JobView view{job};
  const Context context;
  const JobRow row(view, context);
  EXPECT_EQ(row.node_list(), "n[2-3]");
  EXPECT_EQ(row.node_count(), 2U);
  EXPECT_EQ(row.cpu_count(), 6U);
  EXPECT_EQ(find_count(row.allocated_tres(), TresType::Cpu), 7U);
}

TEST(FieldTables, NoLetterOrNameIsTakenTwice) {
  for (const auto& catalogue : {job_fields(), step_fields(), node_fields(), accounting_fields()}) {
    for (const auto* field : catalogue) {
      EXPECT_EQ(find_field(catalogue, field->first_name()), field) << field->name;
      EXPECT_EQ(find_field(catalogue, field->letter), field->letter == 0 ? nullptr : field) << field->name;
    }
  }
}

}  // namespace
}  // namespace sluice::render
