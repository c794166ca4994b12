#include "scheduler/site.h"

#include <stdexcept>
#include <utility>

#include "base/text.h"

namespace sluice::scheduler {
namespace {

template <class T>
using Members = std::map<std::string_view, T Resources::*>;

template <class T, class Value>
bool assign(const Members<T>& members, Resources& resources, std::string_view name, const Value& value) {
  const auto found = members.find(name);
  if (found != members.end()) resources.*found->second = value;
  return found != members.end();
}

bool set_resource(Resources& resources, std::string_view name, const std::string& text, std::uint32_t number) {
  static const Members<std::uint32_t> counts{{"ntasks", &Resources::tasks},
                                             {"cpus-per-task", &Resources::cpus_per_task},
                                             {"ntasks-per-node", &Resources::tasks_per_node},
                                             {"ntasks-per-socket", &Resources::tasks_per_socket},
                                             {"ntasks-per-core", &Resources::tasks_per_core},
                                             {"mincpus", &Resources::min_cpus_per_node},
                                             {"sockets-per-node", &Resources::sockets_per_node},
                                             {"cores-per-socket", &Resources::cores_per_socket},
                                             {"threads-per-core", &Resources::threads_per_core},
                                             {"ntasks-per-gpu", &Resources::tasks_per_gpu},
                                             {"cpus-per-gpu", &Resources::cpus_per_gpu},
                                             {"switches", &Resources::switches},
                                             {"segment", &Resources::segment}};
  static const Members<std::optional<Megabytes>> sizes{{"mem", &Resources::memory_per_node},
                                                       {"mem-per-cpu", &Resources::memory_per_cpu},
                                                       {"mem-per-gpu", &Resources::memory_per_gpu}};
  static const Members<std::string> texts{
      {"nodelist", &Resources::required_nodes}, {"exclude", &Resources::excluded_nodes},
      {"constraint", &Resources::constraint},   {"prefer", &Resources::prefer},
      {"batch", &Resources::batch_constraint},  {"distribution", &Resources::distribution},
      {"licenses", &Resources::licenses},       {"reservation", &Resources::reservation}};
  static const Members<bool> flags{{"contiguous", &Resources::contiguous},
                                   {"overcommit", &Resources::overcommit},
                                   {"spread-job", &Resources::spread},
                                   {"use-min-nodes", &Resources::use_min_nodes},
                                   {"spread-segments", &Resources::spread_segments},
                                   {"consolidate-segments", &Resources::consolidate_segments}};
  static const Members<std::string> lists{{"gres", &Resources::tres_per_node},
                                          {"gres-per-job", &Resources::tres_per_job},
                                          {"gres-per-socket", &Resources::tres_per_socket},
                                          {"gres-per-task", &Resources::tres_per_task}};
  static const Members<std::optional<bool>> choices{{"enforce-binding", &Resources::enforce_gres_binding},
                                                    {"one-task-per-sharing", &Resources::one_task_per_shared_gpu}};
  static const Members<std::optional<std::uint32_t>> spares{{"core-spec", &Resources::specialized_cores},
                                                            {"thread-spec", &Resources::specialized_threads}};
  auto entries = split_copy(text);
  for (auto& entry : entries) entry.insert(0, "gres/");
  return assign(lists, resources, name, join(entries)) || assign(choices, resources, name, true) ||
         assign(spares, resources, name, number) || assign(counts, resources, name, number) ||
         assign(sizes, resources, name, number) || assign(texts, resources, name, text) ||
         assign(flags, resources, name, true);
}

void set_nodes(Resources& resources, std::string_view text) {
  const auto counts = *IndexSet::parse(text, kUnlimited);
  resources.min_nodes = counts.front();
  resources.max_nodes = counts.back();
  if (text.contains(',')) counts.for_each([&](std::uint32_t count) { resources.node_counts.push_back(count); });
}

}  // namespace

ClusterConfig cluster(const std::vector<Nodes>& groups) {
  ClusterConfig config;
  for (const auto& group : groups) {
    for (std::uint32_t i = 0; i < group.count; ++i) {
      config.nodes.push_back({.name = format("n{}", config.nodes.size() + 1),
                              .cpus = group.sockets * group.cores * group.threads,
                              .sockets = group.sockets,
                              .cores_per_socket = group.cores,
                              .threads_per_core = group.threads,
                              .memory = group.memory,
                              .weight = group.weight,
                              .features = split_copy(group.features)});
    }
  }
  add_partition(config, "main", "ALL");
  return config;
}

PartitionConfig& add_partition(ClusterConfig& config, std::string name, std::string_view nodes) {
  config.partitions.push_back({.name = std::move(name), .nodes = resolve_nodes(config, nodes).value()});
  return config.partitions.back();
}

Ask ask(std::string_view options) {
  Ask ask;
  for (const auto option : split(options, " ")) {
    const auto [name, value] = split_once(option, '=');
    const std::string text(value.value_or(""));
    const auto number = parse_number<std::uint32_t>(text).value_or(0);
    if (name == "nodes") {
      set_nodes(ask.resources, text);
    } else if (name == "exclusive") {
      ask.resources.sharing = text == "user"   ? Sharing::ExclusiveUser
                              : text == "topo" ? Sharing::ExclusiveTopo
                                               : Sharing::Exclusive;
    } else if (name == "oversubscribe") {
      ask.resources.sharing = Sharing::Oversubscribe;
    } else if (name == "tmp") {
      ask.resources.tmp_disk = number;
    } else if (name == "time" || name == "time-min") {
      (name == "time" ? ask.limit : ask.time_min) = number * kMinute;
    } else if (name == "partition") {
      ask.partitions = text;
    } else if (name == "priority" || name == "uid" || name == "array") {
      (name == "priority" ? ask.priority : name == "uid" ? ask.user : ask.copies) = number;
    } else if (!set_resource(ask.resources, name, text, number)) {
      throw std::invalid_argument(std::string(option));
    }
  }
  return ask;
}

Site::Site(ClusterConfig given) : config(std::make_shared<const ClusterConfig>(std::move(given))), scheduler(config) {
  for (NodeIndex node = 0; node < config->nodes.size(); ++node) scheduler.set_usable(node, true);
}

Choice Site::choice(const Ask& ask, std::string_view partition) const {
  return {find_partition(*config, partition), ask.resources, ask.limit, ask.time_min};
}

Candidate Site::candidate(const std::vector<Ask>& components) {
  const auto& first = components.front();
  Candidate candidate{.user = first.user, .priority = first.priority, .sequence = last_key_, .copies = first.copies};
  for (const auto& ask : components) {
    auto& component = candidate.components.emplace_back(new_key());
    for (const auto partition : split(ask.partitions)) component.choices.push_back(choice(ask, partition));
  }
  return candidate;
}

JobKey Site::enqueue(const std::vector<Ask>& components) {
  const auto made = candidate(components);
  scheduler.enqueue(made);
  waiting_[made.components.front().key] = components;
  return made.components.front().key;
}

JobKey Site::submit(const std::vector<Ask>& components) {
  const auto key = enqueue(components);
  run();
  return key;
}

void Site::remove(JobKey key) {
  scheduler.dequeue(key);
  scheduler.release(key);
  waiting_.erase(key);
  running.erase(key);
}

void Site::end(JobKey key) {
  remove(key);
  run();
}

std::vector<JobKey> Site::run() {
  std::vector<JobKey> started;
  for (;;) {
    const auto start = scheduler.next_start(now);
    if (!start && !scheduler.has_work()) return started;
    if (!start) continue;
    const auto key = started.emplace_back(start->components.front().key);
    auto& asks = waiting_.at(key);
    // An array's last task takes the candidate's key.
    const auto left = --asks.front().copies;
    for (std::size_t i = 0; i < asks.size(); ++i) {
      const auto& placement = start->components[i];
      const JobRecord job{.key = left > 0 ? new_key() : placement.key,
                          .spec = std::make_shared<JobSpec>(JobSpec{.resources = asks[i].resources}),
                          .owner = {asks[i].user},
                          .state = JobState::Running,
                          .time_limit = placement.time_limit,
                          .start_time = now,
                          .end_time = std::min(now + placement.time_limit, kForever),
                          .allocation = placement.allocation};
      scheduler.occupy(running[job.key] = job);
    }
    if (left > 0) {
      scheduler.set_copies(key, left);
    } else {
      scheduler.dequeue(key);
      waiting_.erase(key);
    }
  }
}

std::string Site::where(JobKey key) {
  if (running.contains(key)) return running[key].allocation.node_list;
  const auto waiting = scheduler.waiting(key, now);
  return format("({}{})", reason_name(waiting.reason), waiting.detail);
}

std::string Site::place(std::string_view options) {
  const auto key = submit(options);
  auto text = where(key);
  end(key);
  return text;
}

std::vector<NodeShare> Site::shares(std::string_view options) {
  const auto key = submit(options);
  auto shares = running.at(key).allocation.shares;
  end(key);
  return shares;
}

std::string Site::size(std::string_view options) {
  const auto asked = ask(options);
  if (const auto checked = scheduler.check(choice(asked, asked.partitions)); !checked) {
    return checked.error().detail.empty() ? std::string(code_text(checked.error().code)) : checked.error().detail;
  }
  std::vector<std::string> cpus;
  std::vector<std::string> tasks;
  for (const auto& share : shares(options)) {
    cpus.push_back(std::to_string(share.cpus));
    tasks.push_back(std::to_string(share.tasks));
  }
  return format("{} cpus={} tasks={}", place(options), join(cpus), join(tasks));
}

}  // namespace sluice::scheduler
