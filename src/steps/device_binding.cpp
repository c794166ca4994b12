#include "steps/device_binding.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "model/gres_binding.h"
#include "model/gres_request.h"

namespace sluice::steps {
namespace {

using Type = GresBinding::Type;
using Devices = std::vector<Gres>;

// Those given, and for other resources those that the request implies.
std::vector<GresBinding> bindings_of(const wire::PartSpec& part) {
  auto bindings = parse_gres_bindings(part.gres_binding).value_or(std::vector<GresBinding>());
  const auto given = bindings.size();
  for (const auto& ask : parse_gres_asks(part.resources).value_or(std::vector<GresAsk>())) {
    auto binding = std::ranges::find(bindings, ask.name, &GresBinding::name);
    if (binding - bindings.begin() < static_cast<std::ptrdiff_t>(given) || ask.per_task + ask.tasks_per_unit == 0)
      continue;
    if (binding == bindings.end())
      binding = bindings.insert(binding, {ask.name, ask.per_task > 0 ? Type::PerTask : Type::Single});
    binding->count += ask.per_task > 0 ? ask.per_task : ask.tasks_per_unit;
  }
  return bindings;
}

// Hands out the devices of one name, task after task.
class Dealer {
 public:
  Dealer(const GresBinding& binding, std::span<const Gres> all, const CpuMap& cpus) : binding_(binding), cpus_(cpus) {
    std::ranges::copy_if(all, std::back_inserter(devices_),
                         [&](const Gres& gres) { return gres.name == binding.name && gres.device; });
    used_.resize(devices_.size());
  }

  Result<Devices> deal(const TaskSetup& task, std::uint32_t local_rank) {
    if (devices_.empty()) return devices_;
    switch (binding_.type) {
      case Type::None: return devices_;
      case Type::Closest: return closest(task);
      case Type::PerTask: return take(task, binding_.count, 1);
      case Type::Single: return take(task, 1, binding_.count);
      case Type::Map:
      case Type::Mask: break;
    }
    return listed(entry_for(binding_.entries, local_rank));
  }

 private:
  bool is_near(const Gres& device, const TaskSetup& task) const {
    bool near = device.near.empty() || task.os_cpus.empty();
    device.near.for_each([&](std::uint32_t id) {
      near = near || (id < cpus_.os_cpus.size() && std::ranges::count(task.os_cpus, cpus_.os_cpus[id]) > 0);
    });
    return near;
  }

  Devices closest(const TaskSetup& task) const {
    auto near = devices_;
    std::erase_if(near, [&](const Gres& device) { return !is_near(device, task); });
    return near.empty() ? devices_ : near;
  }

  // Each unit serves `turns` tasks. Only when all have is any used again.
  Devices take(const TaskSetup& task, std::uint64_t units, std::uint64_t turns) {
    std::vector<std::size_t> order(devices_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto left = [&](std::size_t index) { return devices_[index].count * turns - used_[index]; };
    if (std::ranges::all_of(order, [&](std::size_t index) { return left(index) == 0; })) std::ranges::fill(used_, 0);
    std::vector<std::pair<bool, bool>> drawbacks;
    drawbacks.reserve(order.size());
    for (const auto index : order) drawbacks.emplace_back(left(index) < units, !is_near(devices_[index], task));
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return drawbacks[index]; });
    Devices taken;
    for (const auto index : order) {
      const auto count = std::min(units, left(index));
      if (count == 0) continue;
      taken.emplace_back(devices_[index]).count = count;
      used_[index] += count;
      units -= count;
    }
    std::ranges::sort(taken, {}, &Gres::device);
    return taken;
  }

  // The numbers are the node's if the step has all that the list names; otherwise they count the step's own devices.
  Result<Devices> listed(const IndexSet& ids) const {
    bool by_number = true;
    for (const auto& entry : binding_.entries) {
      entry.ids.for_each([&](std::uint32_t id) { by_number &= std::ranges::count(devices_, id, &Gres::device) > 0; });
    }
    Devices taken;
    for (std::uint32_t index = 0; index < devices_.size(); ++index) {
      if (ids.contains(by_number ? *devices_[index].device : index)) taken.push_back(devices_[index]);
    }
    if (!taken.empty()) return taken;
    return fail(format("cannot bind to {} {}: the step has {} on this node", printable(binding_.name), ids.to_string(),
                       describe_held_gres(devices_)));
  }

  const GresBinding& binding_;
  const CpuMap& cpus_;
  Devices devices_;
  std::vector<std::uint64_t> used_;
};

}  // namespace

Result<> bind_devices(std::span<TaskSetup> tasks, const wire::PartSpec& part, const wire::StepPlace& place,
                      const CpuMap& cpus) {
  if (place.gres.empty()) return {};
  std::vector<Devices> visible(tasks.size(), place.gres);
  for (const auto& binding : bindings_of(part)) {
    Dealer dealer(binding, place.gres, cpus);
    for (std::uint32_t local_rank = 0; local_rank < tasks.size(); ++local_rank) {
      const auto devices = dealer.deal(tasks[local_rank], local_rank);
      SLUICE_TRY(devices);
      auto& seen = visible[local_rank];
      std::erase_if(seen, [&](const Gres& gres) { return gres.name == binding.name; });
      seen.insert(seen.end(), devices->begin(), devices->end());
      if (!binding.verbose || devices->empty()) continue;
      tasks[local_rank].report += format("{}-bind: task {} on {} has {}\n", binding.name, tasks[local_rank].rank,
                                         place.node, describe_held_gres(*devices));
    }
  }
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    set_variables(tasks[index].variables, gres_variables(place.gres, visible[index], "STEP"));
  }
  return {};
}

}  // namespace sluice::steps
