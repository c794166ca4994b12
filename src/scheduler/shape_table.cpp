#include "scheduler/shape_table.h"

#include <boost/pfr/core.hpp>
#include <type_traits>
#include <utility>

#include "accounting/directory.h"

namespace sluice::scheduler {
namespace {

template <class T>
  requires std::is_integral_v<T> || std::is_enum_v<T>
void append(std::string& key, T value) {
  auto rest = static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): any one-to-one form will do.
  for (; rest >= 0x80; rest >>= 7) key += static_cast<char>(rest | 0x80);
  key += static_cast<char>(rest);
}

template <class T>
void append(std::string& key, const std::optional<T>& value) {
  append(key, value.has_value());
  if (value) append(key, *value);
}

template <class List>
  requires requires(const List& list) { list.size(); }
void append(std::string& key, const List& list) {
  append(key, list.size());
  for (const auto item : list) append(key, item);
}

// Every member of Resources takes part, so a new one cannot be forgotten.
void write_key(std::string& key, PartitionIndex partition, const Resources& resources) {
  key.clear();
  append(key, partition);
  append(key, memory_basis_of(resources));
  boost::pfr::for_each_field(resources, [&](const auto& field) {
    const void* address = &field;
    if (address != &resources.memory_per_node && address != &resources.memory_per_cpu &&
        address != &resources.memory_per_gpu && address != &resources.switch_wait) {
      append(key, field);
    }
  });
}

}  // namespace

void ShapeTable::grant_reach(Shape& shape, QosId preempts_as) const {
  shape.reach = inventory_.reach(shape.manners.partition);
  const auto* qos = directory_ != nullptr ? directory_->qos(preempts_as) : nullptr;
  if (qos == nullptr) return;
  shape.reach = kUnlimited;
  shape.prey = {qos->preempts, qos->preempts_within || inventory_.config().preemption.mode.within ? qos->id : 0};
}

Result<Demand> ShapeTable::demand_of(const Choice& choice) {
  const auto memory = memory_of(choice.resources);
  write_key(key_, inventory_.index_of(*choice.partition), choice.resources);
  if (const auto known = shapes_.find(key_); known != shapes_.end()) return Demand{known->second.lock(), memory};
  auto compiled = compile_shape(inventory_, choice);
  SLUICE_TRY(compiled);
  grant_reach(*compiled, choice.resources.preempts_as);
  auto& [key, entry] = *shapes_.try_emplace(key_).first;
  std::shared_ptr<const Shape> shape(new Shape(std::move(*compiled)), [this, key = &key](const Shape* unused) {
    shapes_.erase(shapes_.find(*key));
    delete unused;
  });
  entry = shape;
  recent_[compiled_++ % recent_.size()] = shape;
  return Demand{std::move(shape), memory};
}

}  // namespace sluice::scheduler
