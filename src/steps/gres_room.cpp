#include "steps/gres_room.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sluice::steps {

Result<GresNeeds> gres_needs_of(const Resources& step, const JobRecord& job) {
  GresNeeds needs{.cpus_per_gpu = step.cpus_per_task == 0 ? step.cpus_per_gpu : 0,
                  .memory_per_gpu = step.memory_per_gpu.value_or(0)};
  auto asks = parse_gres_asks(step);
  SLUICE_TRY(asks);
  if (step.tres_per_job.empty() && step.tres_per_node.empty() && step.tres_per_socket.empty()) {
    for (auto& ask : parse_gres_asks(job.spec->resources).value_or(std::vector<GresAsk>())) {
      if (ask.on_node(1) > 0 && std::ranges::count(*asks, ask.name, &GresAsk::name) == 0) {
        needs.all_of.push_back(std::move(ask.name));
      }
    }
  }
  std::erase_if(*asks, [](const GresAsk& ask) { return ask.on_node(1) == 0; });
  for (const auto& ask : *asks) {
    std::uint64_t total = 0;
    std::uint64_t most = 0;
    for (const auto& share : job.allocation.shares) {
      const auto here = GresRoom(share.gres, needs).free_for(ask);
      total += here;
      most = std::max(most, here);
    }
    if (ask.per_job <= total && ask.on_node(1) <= most) continue;
    const auto name = printable(ask.type.empty() ? ask.name : format("{}:{}", ask.name, ask.type));
    return fail(ErrorCode::InvalidGres, total == 0 ? format("the job has no {}", name)
                                                   : format("the step asks for more of {} than the job has", name));
  }
  needs.asks = std::move(*asks);
  return needs;
}

GresRoom::GresRoom(std::span<const Gres> all, const GresNeeds& needs) : all_(all), needs_(&needs) {
  for (const auto& gres : all) free_.push_back(gres.count);
}

void GresRoom::mark_held(std::span<const Gres> held) {
  for (const auto& gres : held) {
    const auto slot = std::ranges::find_if(all_, [&](const Gres& has) { return has.is_same_as(gres); });
    if (slot == all_.end() || slot->never_used_up) continue;
    auto& free = free_[slot - all_.begin()];
    free -= std::min(free, gres.count);
  }
}

std::uint64_t GresRoom::free_for(const GresAsk& ask) const {
  std::uint64_t total = 0;
  for (std::size_t slot = 0; slot < all_.size(); ++slot) total += ask.matches(all_[slot]) ? free_[slot] : 0;
  return total;
}

std::optional<std::vector<Gres>> GresRoom::take(std::uint32_t tasks, std::span<const std::uint64_t> pooled) const {
  auto left = free_;
  for (std::size_t index = 0; index < needs_->asks.size(); ++index) {
    const auto& ask = needs_->asks[index];
    std::vector<std::uint32_t> order;
    for (std::uint32_t slot = 0; slot < all_.size(); ++slot) {
      if (ask.matches(all_[slot])) order.push_back(slot);
    }
    const auto amount = ask.is_pooled() && !pooled.empty() ? pooled[index] : ask.on_node(tasks);
    if (!take_gres(all_, left, order, ask, amount, {.may_span_devices = true})) return std::nullopt;
  }
  std::vector<Gres> taken;
  for (std::size_t slot = 0; slot < all_.size(); ++slot) {
    if (std::ranges::count(needs_->all_of, all_[slot].name) > 0) {
      if (free_[slot] < all_[slot].count) return std::nullopt;
      left[slot] = 0;
    }
    if (left[slot] < free_[slot]) taken.emplace_back(all_[slot]).count = free_[slot] - left[slot];
  }
  return taken;
}

}  // namespace sluice::steps
