// The scheduler beside a slow, obvious twin that plans the whole queue anew at every event.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>
#include <set>

#include "base/text.h"
#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

struct Job {
  std::uint32_t nodes = 1;
  std::uint32_t cpus = 1;  // On each node, as is the memory.
  Megabytes memory = 1;
  Seconds limit = 0;
  Seconds runs = 0;
  std::uint32_t priority = 0;
  std::uint32_t gpus = 0;  // On each node.
  std::uint32_t licenses = 0;
  const PartitionConfig* partition = nullptr;
  JobKey key = JobKey::None;
};

struct Booking {
  JobKey job = JobKey::None;
  NodeIndex node = 0;
  std::uint32_t cpu_bits = 0;
  Megabytes memory = 0;
  Instant begin = 0;
  Instant end = 0;
  std::uint32_t gpu_bits = 0;
  std::uint32_t licenses = 0;  // Counted on the job's first node.
};

constexpr std::uint32_t kGpus = 3;
constexpr std::uint32_t kLicenses = 4;

std::uint32_t lowest_bits(std::uint32_t bits, std::uint32_t count) {
  while (std::popcount(bits) > static_cast<int>(count)) bits &= ~std::bit_floor(bits);
  return bits;
}

class Twin {
 public:
  explicit Twin(const ClusterConfig& config) : config_(config) {}

  void submit(const Job& job) { queue_.push_back(job); }
  void remove(JobKey key) {
    std::erase_if(running_, [&](const Booking& booking) { return booking.job == key; });
    std::erase_if(queue_, [&](const Job& job) { return job.key == key; });
  }

  // The nodes of each job that starts now.
  std::map<JobKey, std::string> pass(Instant now) {
    std::ranges::stable_sort(queue_, std::greater{},
                             [](const Job& job) { return std::pair(job.partition->priority_tier, job.priority); });
    std::map<JobKey, std::string> started;
    auto plan = running_;
    for (const auto& job : queue_) {
      std::set<Instant> times{now};
      for (const auto& booking : plan) times.insert(booking.end);
      std::vector<Booking> fit;
      for (auto time = times.begin(); fit.empty(); ++time) fit = book(plan, job, *time, *time == now);
      plan.insert(plan.end(), fit.begin(), fit.end());
      if (fit.front().begin > now) continue;
      running_.insert(running_.end(), fit.begin(), fit.end());
      std::vector<NodeIndex> nodes;
      nodes.reserve(fit.size());
      for (const auto& booking : fit) nodes.push_back(booking.node);
      started[job.key] = fold_nodes(config_, nodes);
    }
    std::erase_if(queue_, [&](const Job& job) { return started.contains(job.key); });
    return started;
  }

 private:
  // The node's CPUs that are free throughout, or none if the memory is not.
  std::uint32_t free_bits(const std::vector<Booking>& plan, NodeIndex node, const Job& job, Instant begin) const {
    auto bits = (1U << config_.nodes[node].cpus) - 1;
    for (const auto& booking : plan) {
      if (booking.node != node || booking.begin >= begin + job.limit || booking.end <= begin) continue;
      bits &= ~booking.cpu_bits;
      const auto time = std::max(begin, booking.begin);
      auto used = job.memory;
      for (const auto& other : plan)
        used += other.node == node && other.begin <= time && time < other.end ? other.memory : 0;
      if (used > config_.nodes[node].memory) return 0;
    }
    return bits;
  }

  static std::uint32_t free_gpus(const std::vector<Booking>& plan, NodeIndex node, const Job& job, Instant begin) {
    auto bits = (1U << kGpus) - 1;
    for (const auto& booking : plan) {
      if (booking.node == node && booking.begin < begin + job.limit && booking.end > begin) bits &= ~booking.gpu_bits;
    }
    return bits;
  }

  static bool has_licenses(const std::vector<Booking>& plan, const Job& job, Instant begin) {
    return std::ranges::all_of(plan, [&](const Booking& booking) {
      const auto time = std::max(begin, booking.begin);
      auto used = job.licenses;
      for (const auto& other : plan) used += other.begin <= time && time < other.end ? other.licenses : 0;
      return time >= begin + job.limit || used <= kLicenses;
    });
  }

  std::vector<Booking> book(const std::vector<Booking>& plan, const Job& job, Instant begin, bool is_now) const {
    if (!has_licenses(plan, job, begin)) return {};
    std::vector<Booking> fit;
    for (const auto node : job.partition->nodes) {
      const auto bits = free_bits(plan, node, job, begin);
      const auto gpus = free_gpus(plan, node, job, begin);
      if (std::popcount(bits) >= static_cast<int>(job.cpus) && std::popcount(gpus) >= static_cast<int>(job.gpus)) {
        fit.push_back({job.key, node, bits, job.memory, begin, begin + job.limit, lowest_bits(gpus, job.gpus)});
      }
    }
    if (fit.size() < job.nodes) return {};
    if (is_now && job.nodes == 1) {
      std::ranges::stable_sort(fit, {}, [](const Booking& booking) { return std::popcount(booking.cpu_bits); });
    }
    fit.resize(job.nodes);
    for (auto& booking : fit) booking.cpu_bits = lowest_bits(booking.cpu_bits, job.cpus);
    fit.front().licenses = job.licenses;
    return fit;
  }

  const ClusterConfig& config_;
  std::vector<Job> queue_;
  std::vector<Booking> running_;
};

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}
  std::uint32_t roll(std::uint32_t low, std::uint32_t high) { return low + engine_() % (high - low + 1); }
  std::string_view pick(std::initializer_list<std::string_view> words) {
    return words.begin()[roll(0, words.size() - 1)];
  }

 private:
  std::mt19937 engine_;
};

void expect_nothing_over_allocated(Site& site) {
  std::map<std::string, std::pair<std::set<std::uint32_t>, Megabytes>> used;
  std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> quarters;  // Of each GPU.
  for (const auto& [key, job] : site.running) {
    for (const auto& share : job.allocation.shares) {
      for (const auto& gres : share.gres) {
        const auto device = std::pair(share.node, *gres.device);
        EXPECT_LE(quarters[device] += gres.count * 4 / gres.whole, 4U);
      }
      const auto& node = site.config->nodes[*find_node(*site.config, share.node)];
      auto& [cpus, memory] = used[share.node];
      share.cpu_ids.for_each([&](std::uint32_t cpu) { EXPECT_TRUE(cpu < node.cpus && cpus.insert(cpu).second); });
      EXPECT_EQ(share.cpu_ids.size(), share.cpus);
      EXPECT_LE(memory += share.memory, node.memory);
    }
  }
}

TEST(Twin, StartsTheSameJobsOnTheSameNodes) {
  for (std::uint32_t seed = 0; seed < 80 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    auto config = cluster({{dice.roll(2, 3), 4}, {dice.roll(1, 3), 6}});
    add_partition(config, "side", "n[2-3]").priority_tier = dice.roll(1, 2);
    config.licenses = define_licenses(format("a:{}", kLicenses)).value();
    config.gres_types = {"gpu"};
    auto& gpus = config.gres_layouts.emplace_back();
    for (std::uint32_t device = 0; device < kGpus; ++device) gpus.push_back({"gpu", "", 1, 1, device});
    for (auto& node : config.nodes) node.gres_layout = 1;
    Site site(config);
    Twin twin(*site.config);
    std::map<JobKey, Job> jobs;
    std::multimap<Instant, JobKey> ends;
    for (int arrivals = 40; !jobs.empty() || arrivals > 0; site.now += 10) {
      for (; !ends.empty() && ends.begin()->first <= site.now; ends.erase(ends.begin())) {
        site.remove(ends.begin()->second);
        twin.remove(ends.begin()->second);
        jobs.erase(ends.begin()->second);
      }
      for (auto count = dice.roll(0, 2); count > 0 && arrivals > 0; --count, --arrivals) {
        const auto* partition = &site.config->partitions[dice.roll(0, 3) / 3];
        Job job{.nodes = dice.roll(0, 1) == 0 ? 1 : dice.roll(1, partition->nodes.size()),
                .cpus = dice.roll(1, 4),
                .memory = dice.roll(1, 7) * 100,
                .limit = dice.roll(1, 12) * 10,
                .priority = dice.roll(1, 3),
                .gpus = seed % 2 * dice.roll(0, kGpus),
                .licenses = seed / 2 % 2 * dice.roll(0, 1) * dice.roll(1, kLicenses),
                .partition = partition};
        job.runs = dice.roll(0, 1) == 0 ? job.limit : dice.roll(1, job.limit);
        Resources resources{
            .min_nodes = job.nodes, .max_nodes = job.nodes, .cpus_per_task = job.cpus, .memory_per_node = job.memory};
        if (job.gpus > 0) resources.tres_per_node = format("gres/gpu:{}", job.gpus);
        if (job.licenses > 0) resources.licenses = format("a:{}", job.licenses);
        job.key = site.enqueue({{resources, job.limit, 0, partition->name, job.priority}});
        twin.submit(jobs[job.key] = job);
        if (dice.roll(0, 9) == 0) ends.emplace(site.now + dice.roll(1, 100), job.key);
      }
      std::map<JobKey, std::string> started;
      for (const auto key : site.run()) {
        started[key] = site.where(key);
        ends.emplace(site.now + jobs[key].runs, key);
      }
      ASSERT_EQ(started, twin.pass(site.now));
      // Asking makes the plan reach further, which must change nothing.
      if (!jobs.empty() && dice.roll(0, 2) == 0) site.scheduler.waiting(jobs.rbegin()->first, site.now);
    }
  }
}

Ask any_request(Dice& dice) {
  return ask(
      format("time={} uid={} {} {} {} {} {}", dice.roll(1, 9), dice.roll(1, 2),
             dice.pick({"", "", "", "gres=gpu", "gres-per-job=gpu:3", "gres-per-task=gpu=1", "gres=shard:3",
                        "gres=gpu enforce-binding"}),
             dice.pick({"", "ntasks=3", "ntasks=11", "nodes=2", "nodes=3 ntasks=7", "nodes=2 ntasks-per-node=2"}),
             dice.pick({"", "", "cpus-per-task=3", "ntasks-per-socket=2", "threads-per-core=1", "mincpus=3"}),
             dice.pick({"", "mem=300", "mem=0", "mem-per-cpu=90"}),
             dice.pick({"", "", "", "exclusive", "exclusive=user", "contiguous", "constraint=[old|new]",
                        "constraint=new*1", "prefer=new", "nodelist=n2", "exclude=n[1-9]", "spread-job"})));
}

// To the last three nodes: one on each socket, with four shards.
void add_gpus(ClusterConfig& config) {
  config.gres_types = {"gpu", "shard"};
  config.gres_layouts.push_back({{"gpu", "", 1, 1, 0, IndexSet::range(0, 3)},
                                 {"gpu", "", 1, 1, 1, IndexSet::range(4, 7)},
                                 {"shard", "", 4, 4, 0},
                                 {"shard", "", 4, 4, 1}});
  for (auto& node : std::span(config.nodes).last(3)) node.gres_layout = 1;
}

void add_blocks(ClusterConfig& config) {
  auto& topology = config.topologies.front() = {"default", TopologyKind::Block, {}, {3}};
  for (NodeIndex node = 0; node < config.nodes.size(); ++node) {
    if (node % 3 == 0) topology.units.push_back({format("b{}", node)});
    topology.units.back().nodes.push_back(node);
  }
}

// By a plan made anew, so that one which a start has spoilt cannot hide it.
std::map<JobKey, Instant> expected_starts(Site& site, const std::set<JobKey>& waiting) {
  site.scheduler.set_usable(0, false);
  site.scheduler.set_usable(0, true);
  std::map<JobKey, Instant> starts;
  for (const auto key : waiting) starts[key] = site.scheduler.waiting(key, site.now).expected_start;
  return starts;
}

TEST(Properties, NoJobIsDelayedStarvedOrOverAllocated) {
  for (std::uint32_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    auto config = cluster({{.count = dice.roll(2, 10), .cores = 4, .features = "old"},
                           {.count = 3, .cores = 2, .sockets = 2, .threads = 2, .features = "new"}});
    config.scheduling.consumable = static_cast<Consumable>(seed % 4);
    add_gpus(config);
    if (seed % 3 == 0) add_blocks(config);
    Site site(config);
    std::set<JobKey> waiting;
    for (int arrivals = 40; arrivals > 0 || !waiting.empty(); site.now += kMinute) {
      const auto first = waiting.empty() ? JobKey::None : *waiting.begin();
      const bool is_due = site.scheduler.waiting(first, site.now - 1).expected_start == site.now;
      for (const auto& [key, job] : std::map(site.running)) {
        if (job.end_time <= site.now) site.remove(key);
      }
      for (const auto key : site.run()) waiting.erase(key);
      ASSERT_EQ(site.running.contains(first), is_due);
      ASSERT_TRUE(waiting.empty() || !site.running.empty());
      for (auto count = dice.roll(0, 6); count > 0 && arrivals > 0; --count, --arrivals) {
        const auto request = any_request(dice);
        if (!site.scheduler.check(site.choice(request))) continue;
        const auto before = expected_starts(site, waiting);
        const auto key = site.submit({request});
        ASSERT_EQ(expected_starts(site, waiting), before);
        if (!site.running.contains(key)) waiting.insert(key);
      }
      expect_nothing_over_allocated(site);
    }
  }
}

}  // namespace
}  // namespace sluice::scheduler
