// What a job or step asks of generic resources, and how that is met from what a node has free.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/gres.h"
#include "model/job_spec.h"

namespace sluice {

constexpr std::size_t kMaxGresAsks = 64;

// All that a request says of one name and type.
struct GresAsk {
  std::string name;
  std::string type;  // Empty: any.
  std::uint64_t per_job = 0;
  std::uint64_t per_node = 0;
  std::uint64_t per_socket = 0;
  std::uint64_t per_task = 0;
  std::uint32_t sockets = 0;         // --sockets-per-node
  std::uint32_t tasks_per_unit = 0;  // --ntasks-per-gpu

  bool matches(const Gres& gres) const;
  // The least that a node with so many tasks must give.
  std::uint64_t on_node(std::uint32_t tasks) const;
  // Only its total is fixed, so nodes may give different amounts.
  bool is_pooled() const { return per_job > 0 && per_node + per_socket + per_task + tasks_per_unit == 0; }
};

// Whether any option of generic resources was given, even as "none" or a count of 0.
bool mentions_gres(const Resources& resources);
// Asks for a count of 0 are kept. Fails with InvalidGres.
Result<std::vector<GresAsk>> parse_gres_asks(const Resources& resources);
// The fewest GPUs that any of the job's nodes gives.
std::uint64_t least_gpus_on_node(const Resources& resources);
// Sets the counts of tasks and nodes that follow from a job's GPUs, or fails with InvalidGres if they disagree.
Result<> derive_counts_from_gres(Resources& resources);
// From "gres/gpu:a100:2,gres/nic:1", the text of --gpus: "a100:2".
std::string gpu_option_text(std::string_view list);

// How shares of GPUs are handed out.
struct SharePolicy {
  bool may_span_devices = false;  // MULTIPLE_SHARING_GRES_PJ. Shares for each task always may.
  bool least_loaded = false;      // LL_SHARED_GRES
  bool one_task_per_device = false;
};

// Lowers `free` by `amount`, or returns false and leaves it spoilt. `order` has the indices into `all` and `free` that
// may be used, the best first.
bool take_gres(std::span<const Gres> all, std::span<std::uint64_t> free, std::span<const std::uint32_t> order,
               const GresAsk& ask, std::uint64_t amount, SharePolicy policy);

}  // namespace sluice
