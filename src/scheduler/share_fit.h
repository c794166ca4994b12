// All that a job gets of one node: generic resources, and the CPUs and memory that go with them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "scheduler/ledger.h"
#include "scheduler/shape.h"

namespace sluice::scheduler {

// How much of a job is on one node.
struct Load {
  std::uint32_t tasks = 0;  // In bundles: see GresRule.
  Pooled pooled{};
};

class ShareFit {
 public:
  ShareFit(const Shape& shape, const NodeType& type, Megabytes memory) : shape_(shape), type_(type), memory_(memory) {}

  // The most that fits. Without tasks if the job cannot use the room at all.
  Load capacity(const Room& room) const;
  bool fits_idle_node() const { return capacity({type_.whole}).tasks > 0; }
  std::optional<Portion> carve(const Room& room, const Load& load) const;
  // What a node of this type must have free for the job to use it.
  Need need() const;

 private:
  enum class Grouping : std::uint8_t { Together, Apart };
  using Slots = std::vector<std::uint32_t>;

  bool is_plain() const { return shape_.gres.asks.empty() && (type_.gres.empty() || !concerns_devices()); }
  bool concerns_devices() const { return shape_.rule.whole_node || type_.restricted.count() > 0; }
  Slots slots_for(const GresAsk& ask, std::uint64_t amount, std::uint32_t tasks, const Portion& free,
                  Grouping grouping) const;
  bool take_by_socket(const GresAsk& ask, const Slots& slots, std::vector<std::uint64_t>& free) const;
  std::optional<std::vector<std::uint64_t>> take_gres(const Room& room, const Load& load, Grouping grouping) const;
  std::optional<Portion> add_cpus(Room room, std::uint32_t tasks, std::vector<std::uint64_t> gres) const;

  const Shape& shape_;
  const NodeType& type_;
  Megabytes memory_;
};

}  // namespace sluice::scheduler
