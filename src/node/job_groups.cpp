#include "node/job_groups.h"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "confine/cgroup.h"
#include "confine/roots.h"

namespace sluice::node {
namespace {

constexpr std::size_t kMostSpares = 256;
// What a job has left in the page cache or in /dev/shm would count against the next.
constexpr std::uint64_t kMostLeftBytes = 4 << 20;
// By then the job's end has been reported.
constexpr std::int64_t kRemovalDelayMs = 5;

}  // namespace

std::string attempt_name(const JobRecord& job) {
  return job.attempt == 0 ? std::to_string(job.id) : format("{}.{}", job.id, job.attempt);
}

std::string group_name(const JobRecord& job) { return std::string(confine::kJobGroupPrefix) + attempt_name(job); }

Result<> JobGroups::make(const JobRecord& job, std::vector<confine::GroupPlan> plans) {
  const std::string name = group_name(job);
  // Only what is certainly as planned may be given to another job.
  auto& sound = live_[name];
  for (auto& plan : plans) {
    const std::string path = resolve_path(plan.root, name);
    if (!take_spare(plan, job.owner.uid, path)) {
      const auto is_new = confine::make_group(path);
      if (!is_new) return fail(is_new.error());
      const auto applied = confine::apply_plan(plan, path);
      if (!*is_new) continue;
      SLUICE_TRY(applied);
    }
    sound.push_back(std::move(plan));
  }
  return {};
}

bool JobGroups::take_spare(const confine::GroupPlan& plan, UserId user, const std::string& path) {
  const auto spare =
      std::ranges::find_if(spares_, [&](const Spare& each) { return each.user == user && each.plan == plan; });
  if (spare == spares_.end() || std::rename(spare->path.c_str(), path.c_str()) != 0) return false;
  spares_.erase(spare);
  if (plan.root == rules_.roots.tracking) std::ignore = confine::write_setting(path, "memory.max_usage_in_bytes", "0");
  return true;
}

Result<std::vector<std::string>> JobGroups::extern_groups(const JobRecord& job) const {
  std::vector<std::string> groups;
  for (const std::string& root : confine::paths_of(rules_.roots)) {
    std::string path = resolve_path(root, group_name(job));
    if (root.empty()) continue;
    if (root == rules_.roots.tracking) SLUICE_TRY(confine::make_group(path += "/step_extern"));
    if (confine::exists(path)) groups.push_back(std::move(path));
  }
  return groups;
}

bool JobGroups::kill(const JobRecord& job) const {
  if (rules_.roots.tracking.empty()) return false;
  const std::string path = resolve_path(rules_.roots.tracking, group_name(job));
  if (rules_.roots.version == CgroupVersion::Two &&
      confine::read_setting(path, "cgroup.events").contains("populated 0"))
    return false;
  return confine::kill_tree(path);
}

bool JobGroups::is_reusable(const std::string& root, const std::string& path) const {
  if (rules_.roots.version != CgroupVersion::One || !confine::subgroups(path).empty()) return false;
  return root != rules_.roots.tracking ||
         confine::read_number(path, "memory.usage_in_bytes").value_or(0) <= kMostLeftBytes;
}

void JobGroups::release(const JobRecord& job, bool is_empty) {
  const std::string name = group_name(job);
  auto plans = std::move(live_[name]);
  live_.erase(name);
  for (const std::string& root : confine::paths_of(rules_.roots)) {
    if (root.empty()) continue;
    std::string path = resolve_path(root, name);
    const auto plan = std::ranges::find(plans, root, &confine::GroupPlan::root);
    if (plan != plans.end() && is_empty && is_reusable(root, path)) {
      spares_.push_front({std::move(*plan), job.owner.uid, std::move(path)});
    } else if (confine::exists(path)) {
      remove_soon(std::move(path));
    }
  }
  for (; spares_.size() > kMostSpares; spares_.pop_back()) remove_soon(std::move(spares_.back().path));
}

void JobGroups::remove_soon(std::string path) {
  unwanted_.push_back(std::move(path));
  if (removal_) return;
  removal_ = loop_.after(kRemovalDelayMs, [this] {
    for (const std::string& group : std::exchange(unwanted_, {})) confine::remove_tree(group);
    removal_.reset();
  });
}

void JobGroups::tidy() {
  spares_.clear();
  for (const std::string& root : confine::paths_of(rules_.roots)) {
    for (const std::string& group : confine::subgroups(root)) {
      const std::string name(file_name_of(group));
      if (!name.starts_with(confine::kJobGroupPrefix) || live_.contains(name)) continue;
      if (!confine::remove_tree(group)) confine::kill_tree(group);
    }
  }
}

}  // namespace sluice::node
