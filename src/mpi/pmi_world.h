// What PMI-1 and PMI-2 both serve to a node's tasks: the key space and its fence, attributes, and published names.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "mpi/messages.h"

namespace sluice::mpi {

class PmiWorld {
 public:
  using SendToHub = std::function<void(const Message&)>;

  PmiWorld(const Layout& layout, NodeId node, SendToHub send_to_hub);

  const std::string& name() const { return name_; }
  std::size_t size() const { return layout_.node_of_rank.size(); }

  // This node's tasks see the value at once, and all others after the next fence.
  Result<> put(std::string_view key, std::string_view value);
  std::optional<std::string> get(std::string_view key);
  Result<> enter_fence(Rank rank, std::function<void()> on_exit);

  std::optional<std::string> job_attribute(std::string_view key);
  std::optional<std::string> node_attribute(std::string_view key) const;
  Result<> put_node_attribute(std::string_view key, std::string_view value);
  // For one that has no value yet.
  void await_node_attribute(std::string_view key, std::function<void(const std::string&)> on_value);

  void ask_name_service(NameRequest request, std::function<void(const NameReply&)> on_reply);
  void abort(Abort cause) { send_to_hub_(std::move(cause)); }

  void on_fence(const Fence& fence);
  void on_name_reply(const NameReply& reply);
  void task_ended(Rank rank);

 private:
  using Table = std::unordered_map<std::string, std::string>;

  Result<> store(Table& table, std::string_view key, std::string_view value);
  bool is_entering() const { return !in_fence_.empty() && in_fence_.size() < local_ranks_.size(); }

  const Layout& layout_;
  std::string name_;
  std::vector<Rank> local_ranks_;
  SendToHub send_to_hub_;
  std::optional<std::string> mapping_;

  Table values_;
  Table node_attributes_;
  std::size_t stored_bytes_ = 0;
  Puts unshared_;
  std::size_t unshared_bytes_ = 0;
  std::map<Rank, std::function<void()>> in_fence_;
  std::optional<Rank> ended_rank_;

  std::multimap<std::string, std::function<void(const std::string&)>, std::less<>> attribute_waiters_;
  std::map<std::uint64_t, std::function<void(const NameReply&)>> name_waiters_;
  std::uint64_t last_name_request_ = 0;
};

}  // namespace sluice::mpi
