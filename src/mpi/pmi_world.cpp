#include "mpi/pmi_world.h"

#include "base/text.h"
#include "mpi/pmi_wire.h"
#include "wire/codec.h"

namespace sluice::mpi {
namespace {

constexpr std::string_view kMappingKey = "PMI_process_mapping";
// Roughly what a table spends on an entry besides its text.
constexpr std::size_t kEntryOverheadBytes = 96;

std::size_t cost_of(std::string_view key, std::string_view value) {
  return key.size() + value.size() + kEntryOverheadBytes;
}

std::unexpected<Error> fail_as_full() { return fail(format("keys and values exceed {} MiB", kMaxExchangeBytes >> 20)); }

}  // namespace

PmiWorld::PmiWorld(const Layout& layout, NodeId node, SendToHub send_to_hub)
    : layout_(layout),
      name_(world_name(layout)),
      local_ranks_(ranks_on(layout, node)),
      send_to_hub_(std::move(send_to_hub)) {}

Result<> PmiWorld::store(Table& table, std::string_view key, std::string_view value) {
  if (key.empty() || key.size() > kMaxPmiKeyBytes) return fail(format("a key has 1 to {} bytes", kMaxPmiKeyBytes));
  if (value.size() > kMaxPmiValueBytes) return fail(format("a value has at most {} bytes", kMaxPmiValueBytes));
  const auto earlier = table.find(std::string(key));
  const auto total = stored_bytes_ + cost_of(key, value) - (earlier == table.end() ? 0 : cost_of(key, earlier->second));
  if (total > kMaxExchangeBytes) return fail_as_full();
  stored_bytes_ = total;
  table[std::string(key)] = value;
  return {};
}

Result<> PmiWorld::put(std::string_view key, std::string_view value) {
  if (unshared_bytes_ + cost_of(key, value) > kMaxExchangeBytes) return fail_as_full();
  SLUICE_TRY(store(values_, key, value));
  unshared_bytes_ += cost_of(key, value);
  unshared_.entries.push_back({std::string(key), std::string(value)});
  return {};
}

std::optional<std::string> PmiWorld::get(std::string_view key) {
  if (const auto found = values_.find(std::string(key)); found != values_.end()) return found->second;
  if (key == kMappingKey) return job_attribute(key).value_or("");
  return std::nullopt;
}

Result<> PmiWorld::enter_fence(Rank rank, std::function<void()> on_exit) {
  if (!in_fence_.emplace(rank, std::move(on_exit)).second) return fail("it entered a fence that it was already in");
  if (ended_rank_) {
    abort(abort_for_absence_of(*ended_rank_));
  } else if (!is_entering()) {
    unshared_bytes_ = 0;
    send_to_hub_(Fence{.protocol = Protocol::Pmi, .data = wire::encode(std::exchange(unshared_, {}))});
  }
  return {};
}

void PmiWorld::on_fence(const Fence& fence) {
  const auto refuse = [&](const Error& error) { abort({.reason = "a PMI fence failed: " + describe(error)}); };
  const auto puts = wire::decode<Puts>(fence.data);
  if (!puts) return refuse(puts.error());
  for (const auto& [key, value] : puts->entries) {
    if (const auto stored = store(values_, key, value); !stored) return refuse(stored.error());
  }
  for (const auto& [rank, on_exit] : std::exchange(in_fence_, {})) on_exit();
}

void PmiWorld::task_ended(Rank rank) {
  if (!ended_rank_) ended_rank_ = rank;
  if (is_entering() && !in_fence_.contains(rank)) abort(abort_for_absence_of(rank));
}

std::optional<std::string> PmiWorld::job_attribute(std::string_view key) {
  if (key == "universeSize") return std::to_string(size());
  if (key == "hasNameServ") return "TRUE";
  if (key != kMappingKey) return std::nullopt;
  if (!mapping_) mapping_ = process_mapping(layout_);
  return mapping_->empty() ? std::nullopt : mapping_;
}

std::optional<std::string> PmiWorld::node_attribute(std::string_view key) const {
  if (const auto found = node_attributes_.find(std::string(key)); found != node_attributes_.end()) return found->second;
  if (key == "localRanksCount") return std::to_string(local_ranks_.size());
  if (key == "localRanks") return rank_list(local_ranks_);
  return std::nullopt;
}

Result<> PmiWorld::put_node_attribute(std::string_view key, std::string_view value) {
  SLUICE_TRY(store(node_attributes_, key, value));
  const auto [first, last] = attribute_waiters_.equal_range(key);
  for (auto waiter = first; waiter != last; ++waiter) waiter->second(std::string(value));
  attribute_waiters_.erase(first, last);
  return {};
}

void PmiWorld::await_node_attribute(std::string_view key, std::function<void(const std::string&)> on_value) {
  attribute_waiters_.emplace(key, std::move(on_value));
}

void PmiWorld::ask_name_service(NameRequest request, std::function<void(const NameReply&)> on_reply) {
  request.id = ++last_name_request_;
  name_waiters_[request.id] = std::move(on_reply);
  send_to_hub_(std::move(request));
}

void PmiWorld::on_name_reply(const NameReply& reply) {
  if (const auto waiter = name_waiters_.extract(reply.id)) waiter.mapped()(reply);
}

}  // namespace sluice::mpi
