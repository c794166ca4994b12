// Lets a value that keeps coming back be stored once, in a table of a fixed size.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace sluice::core {

template <class Value>
class RecentValues {
 public:
  template <class Equal>
  std::shared_ptr<const Value> share(Value value, std::size_t hash, Equal equal) {
    slots_.resize(kSlots);
    auto& slot = slots_[hash % kSlots];
    if (!slot || !equal(*slot, value)) slot = std::make_shared<const Value>(std::move(value));
    return slot;
  }

 private:
  static constexpr std::size_t kSlots = 4093;  // A prime, so that a weak hash will do.
  std::vector<std::shared_ptr<const Value>> slots_;
};

}  // namespace sluice::core
