#include "model/gres_request.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::string_view kPrefix = "gres/";

std::unexpected<Error> invalid(std::string detail = {}) { return fail(ErrorCode::InvalidGres, std::move(detail)); }

std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? std::numeric_limits<std::uint64_t>::max() / 2 : result;
}

// "gres/NAME[:TYPE][:COUNT]", with "=" or ":" before the count.
Result<> add_entry(std::vector<GresAsk>& asks, std::string_view entry, std::uint64_t GresAsk::* amount) {
  if (!entry.starts_with(kPrefix)) return invalid();
  entry.remove_prefix(kPrefix.size());
  const auto mark = entry.find_last_of(":=");
  const auto count = mark == std::string_view::npos ? std::nullopt : parse_gres_count(entry.substr(mark + 1));
  const auto [name, type] = split_once(count ? entry.substr(0, mark) : entry, ':');
  if (name.empty() || name.contains('=') || (type && (type->empty() || type->find_first_of(":=") != type->npos))) {
    return invalid();
  }
  GresAsk added{std::string(name), std::string(type.value_or(""))};
  auto ask = std::ranges::find_if(
      asks, [&](const GresAsk& other) { return other.name == added.name && iequals(other.type, added.type); });
  if (ask == asks.end()) {
    if (asks.size() == kMaxGresAsks)
      return invalid(format("a job may name at most {} generic resources", kMaxGresAsks));
    ask = asks.insert(ask, std::move(added));
  }
  (*ask).*amount = count.value_or(1);
  return {};
}

// "--gpus=a100:4 --gpus-per-task=1" speaks of the same GPUs twice.
Result<> merge_untyped(std::vector<GresAsk>& asks) {
  for (auto untyped = asks.begin(); untyped != asks.end();) {
    const auto is_typed = [&](const GresAsk& ask) { return ask.name == untyped->name && !ask.type.empty(); };
    const auto typed = untyped->type.empty() ? std::ranges::find_if(asks, is_typed) : asks.end();
    if (typed == asks.end()) {
      ++untyped;
      continue;
    }
    bool ambiguous = std::ranges::count_if(asks, is_typed) > 1;
    for (const auto amount : {&GresAsk::per_job, &GresAsk::per_node, &GresAsk::per_socket, &GresAsk::per_task}) {
      ambiguous |= (*typed).*amount != 0 && (*untyped).*amount != 0;
      (*typed).*amount += (*untyped).*amount;
    }
    if (ambiguous) return invalid(format("{} is asked for both with and without a type", printable(untyped->name)));
    untyped = asks.erase(untyped);
  }
  return {};
}

// Sets a count that is implied, unless the job gives another.
Result<> imply(std::uint32_t& count, std::uint64_t total, std::uint64_t each, std::string_view conflict) {
  if (total % each != 0 || total / each >= kUnlimited || (count != 0 && count != total / each)) {
    return invalid(std::string(conflict));
  }
  count = total / each;
  return {};
}

Result<> imply_nodes(Resources& resources, std::uint64_t total, std::uint64_t each, std::string_view conflict) {
  std::uint32_t nodes = 0;
  SLUICE_TRY(imply(nodes, total, each, conflict));
  if (nodes < resources.min_nodes || (resources.max_nodes != 0 && nodes > resources.max_nodes)) {
    return invalid(std::string(conflict));
  }
  resources.min_nodes = resources.max_nodes = nodes;
  return {};
}

Result<> derive_from_tasks_per_gpu(Resources& resources, const GresAsk& ask) {
  constexpr std::string_view kConflict = "--ntasks must be --ntasks-per-gpu times the number of GPUs";
  if (ask.per_job > 0) return imply(resources.tasks, product(ask.per_job, ask.tasks_per_unit), 1, kConflict);
  if (resources.tasks > 0) {
    const auto each = product(std::max<std::uint64_t>(ask.per_node, 1), ask.tasks_per_unit);
    if (ask.per_node > 0) return imply_nodes(resources, resources.tasks, each, kConflict);
    return resources.tasks % each == 0
               ? Result<>()
               : invalid("Failed to validate job spec, -n/--ntasks has to be a multiple of --ntasks-per-gpu.");
  }
  if (ask.per_node == 0 || resources.min_nodes == 0 || resources.min_nodes != resources.max_nodes) {
    return invalid("--ntasks-per-gpu needs --gpus, --ntasks, or GPUs on each of a fixed number of --nodes");
  }
  return imply(resources.tasks, product(product(ask.per_node, resources.min_nodes), ask.tasks_per_unit), 1, kConflict);
}

Result<> derive_from(Resources& resources, const GresAsk& ask) {
  if (ask.per_socket > 0 && ask.sockets == 0) {
    return invalid("--gpus-per-socket option requires --sockets-per-node specification");
  }
  if (ask.tasks_per_unit > 0) SLUICE_TRY(derive_from_tasks_per_gpu(resources, ask));
  if (ask.per_job == 0) return {};
  if (const auto each = std::max(ask.per_node, product(ask.per_socket, ask.sockets)); each > 0) {
    if (ask.per_node == each && ask.per_job % each != 0) {
      return invalid("Failed to validate job spec, --gpus is not multiple of --gres=gpu/--gpus-per-node");
    }
    SLUICE_TRY(imply_nodes(resources, ask.per_job, each, "--gpus must be --nodes times the GPUs on each node"));
  }
  if (ask.per_task > 0) {
    SLUICE_TRY(imply(resources.tasks, ask.per_job, ask.per_task, "--gpus must be --ntasks times --gpus-per-task"));
  }
  return ask.per_job >= resources.min_nodes ? Result<>() : invalid("Failed to validate job spec, --gpus < -N");
}

// Whole devices, each the best connected to those before it.
bool take_devices(std::span<const Gres> all, std::span<std::uint64_t> free, std::span<const std::uint32_t> order,
                  std::uint64_t amount) {
  std::vector<std::uint64_t> links;
  while (amount > 0) {
    const auto linked = [&](std::uint32_t slot) { return slot < links.size() ? links[slot] : 0; };
    std::optional<std::uint32_t> best;
    for (const auto slot : order) {
      if (free[slot] > 0 && (!best || linked(slot) > linked(*best))) best = slot;
    }
    if (!best) return false;
    const auto taken = std::min(amount, free[*best]);
    free[*best] -= taken;
    amount -= taken;
    links.resize(std::max(links.size(), all[*best].links.size()));
    for (std::size_t other = 0; other < all[*best].links.size(); ++other) links[other] += all[*best].links[other];
  }
  return true;
}

// Shares come in pieces, each of one GPU. By default they crowd together, which keeps other GPUs whole.
bool take_shares(std::span<const Gres> all, std::span<std::uint64_t> free, std::span<const std::uint32_t> order,
                 const GresAsk& ask, std::uint64_t amount, SharePolicy policy) {
  const bool by_task = ask.per_task > 0 && amount % ask.per_task == 0;
  const auto piece = by_task ? ask.per_task : policy.may_span_devices ? 1 : amount;
  std::vector<std::uint32_t> slots(order.begin(), order.end());
  std::ranges::stable_sort(slots, {}, [&](std::uint32_t slot) {
    return std::pair(free[slot] < amount, policy.least_loaded ? ~free[slot] : free[slot]);
  });
  for (const auto slot : slots) {
    const auto taken =
        std::min({amount, free[slot] / piece * piece, by_task && policy.one_task_per_device ? piece : amount});
    free[slot] -= taken;
    amount -= taken;
    if (amount == 0 || (taken > 0 && all[slot].one_device_at_a_time)) break;
  }
  return amount == 0;
}

}  // namespace

bool GresAsk::matches(const Gres& gres) const {
  return gres.name == name && (type.empty() || iequals(gres.type, type));
}

std::uint64_t GresAsk::on_node(std::uint32_t tasks) const {
  const std::uint64_t by_unit = tasks_per_unit == 0 ? 0 : (std::uint64_t{tasks} + tasks_per_unit - 1) / tasks_per_unit;
  return std::max({per_node, product(per_socket, std::max(sockets, 1U)), product(per_task, tasks), by_unit,
                   std::min<std::uint64_t>(per_job, 1)});
}

bool mentions_gres(const Resources& resources) {
  return !resources.tres_per_job.empty() || !resources.tres_per_node.empty() || !resources.tres_per_socket.empty() ||
         resources.tres_per_task.contains(kPrefix) || resources.tasks_per_gpu > 0;
}

Result<std::vector<GresAsk>> parse_gres_asks(const Resources& resources) {
  std::vector<GresAsk> asks;
  if (!mentions_gres(resources)) return asks;
  for (const auto& [list, amount] : {std::pair{&resources.tres_per_job, &GresAsk::per_job},
                                     {&resources.tres_per_node, &GresAsk::per_node},
                                     {&resources.tres_per_socket, &GresAsk::per_socket},
                                     {&resources.tres_per_task, &GresAsk::per_task}}) {
    for (const auto entry : split(*list)) {
      if (entry != "none" && !entry.starts_with("license/")) SLUICE_TRY(add_entry(asks, entry, amount));
    }
  }
  SLUICE_TRY(merge_untyped(asks));
  if (resources.tasks_per_gpu > 0) {
    if (std::ranges::count(asks, kGpu, &GresAsk::name) > 1) return invalid("--ntasks-per-gpu takes one type of GPU");
    auto gpus = std::ranges::find(asks, kGpu, &GresAsk::name);
    if (gpus == asks.end()) gpus = asks.insert(gpus, {std::string(kGpu)});
    gpus->tasks_per_unit = resources.tasks_per_gpu;
  }
  std::string_view gpu_kind;
  for (auto& ask : asks) {
    ask.sockets = resources.sockets_per_node;
    if (ask.on_node(1) == 0 || (ask.name != kGpu && !is_gpu_share(ask.name))) continue;
    if (!gpu_kind.empty() && gpu_kind != ask.name)
      return invalid(format("{} and {} exclude each other", gpu_kind, ask.name));
    gpu_kind = ask.name;
  }
  return asks;
}

std::uint64_t least_gpus_on_node(const Resources& resources) {
  std::uint64_t gpus = 0;
  for (const auto& ask : parse_gres_asks(resources).value_or(std::vector<GresAsk>())) {
    if (ask.name == kGpu) gpus += std::min<std::uint64_t>(ask.on_node(1), kUnlimited);
  }
  return gpus;
}

Result<> derive_counts_from_gres(Resources& resources) {
  const auto asks = parse_gres_asks(resources);
  SLUICE_TRY(asks);
  for (const auto& ask : *asks) SLUICE_TRY(derive_from(resources, ask));
  if (resources.memory_per_gpu && least_gpus_on_node(resources) == 0) return invalid("--mem-per-gpu needs GPUs");
  return {};
}

std::string gpu_option_text(std::string_view list) {
  std::vector<std::string> pieces;
  for (auto entry : split(list)) {
    const auto name = entry.substr(0, entry.find_first_of(":="));
    if (name != "gres/gpu") continue;
    auto& piece = pieces.emplace_back(name == entry ? "1" : entry.substr(name.size() + 1));
    std::ranges::replace(piece, '=', ':');
  }
  return join(pieces);
}

bool take_gres(std::span<const Gres> all, std::span<std::uint64_t> free, std::span<const std::uint32_t> order,
               const GresAsk& ask, std::uint64_t amount, SharePolicy policy) {
  if (amount == 0) return true;
  return is_gpu_share(ask.name) ? take_shares(all, free, order, ask, amount, policy)
                                : take_devices(all, free, order, amount);
}

}  // namespace sluice
