#pragma once

#include <array>
#include <memory>
#include <string>
#include <unordered_map>

#include "scheduler/shape.h"

namespace sluice::scheduler {

// Gives like requests the same Shape, for as long as one of them is held. It must outlive them all.
class ShapeTable {
 public:
  explicit ShapeTable(const Inventory& inventory, const accounting::Directory* directory = nullptr)
      : inventory_(inventory), directory_(directory) {}

  Result<Demand> demand_of(const Choice& choice);

 private:
  void grant_reach(Shape& shape, QosId preempts_as) const;

  const Inventory& inventory_;
  const accounting::Directory* directory_;
  std::unordered_map<std::string, std::weak_ptr<const Shape>> shapes_;
  // So that jobs which start as they arrive do not each compile theirs.
  std::array<std::shared_ptr<const Shape>, 64> recent_;
  std::size_t compiled_ = 0;
  std::string key_;  // Scratch.
};

}  // namespace sluice::scheduler
