#include "lua/records.h"

#include <algorithm>

#include "base/text.h"
#include "lua/job_fields.h"
#include "lua/job_flags.h"
#include "model/buffer_request.h"
#include "model/job_tres.h"

namespace sluice::lua {
namespace {

using Job = const JobRecord&;

struct RecordField {
  std::string_view name;
  Value (*get)(Job);
};

Value amount_or_nil(std::optional<Megabytes> size) { return size ? whole(*size) : Value(); }
Value moment(Instant time) { return whole(time >= kForever ? 0 : time); }
Value list_or_nil(const std::vector<std::string>& words) { return text_or_nil(join(words)); }
Value asked_text(Job job) { return text_or_nil(to_string(tres_asked(job), TresOrder::ById)); }
Value held_text(Job job) { return text_or_nil(to_string(tres_held(job), TresOrder::ById)); }

// They go before those of its spec. The first twelve states have Slurm's numbers.
constexpr RecordField kRecordFields[] = {
    {"job_id", [](Job j) { return whole(j.id); }},
    {"job_state", [](Job j) { return whole(j.state <= JobState::OutOfMemory ? j.state : JobState::Pending); }},
    {"user_id", [](Job j) { return whole(j.owner.uid); }},
    {"group_id", [](Job j) { return whole(j.owner.gid); }},
    {"user_name", [](Job j) -> Value { return j.owner.user; }},
    {"array_job_id", [](Job j) { return whole(j.array ? j.array->id : 0); }},
    {"array_task_id", [](Job j) { return whole(j.array && j.array->is_task ? j.array->tasks.front() : kNoValue); }},
    {"array_task_cnt", [](Job j) { return j.array ? whole(j.array->count) : Value(); }},
    {"het_job_id", [](Job j) { return whole(j.het ? j.het->leader : 0); }},
    {"het_job_offset", [](Job j) { return whole(j.het ? j.het->offset : 0); }},
    {"priority", [](Job j) { return whole(j.hold == Hold::None ? j.priority : 0); }},
    {"direct_set_prio", [](Job j) { return whole(j.hold != Hold::None || j.spec->priority); }},
    {"nice", [](Job j) { return whole(kNiceOffset + j.spec->nice); }},
    {"site_factor", [](Job j) { return whole(j.site_factor); }},
    {"time_limit", [](Job j) { return minutes_or(j.time_limit, kNoValue); }},
    {"min_nodes", [](Job j) { return whole(requested_nodes(j.spec->resources)); }},
    {"min_mem_per_node", [](Job j) { return amount_or_nil(j.memory_per_node); }},
    {"min_mem_per_cpu", [](Job j) { return amount_or_nil(j.memory_per_cpu); }},
    {"partition",
     [](Job j) { return text_or_nil(j.allocation.partition.empty() ? j.spec->partitions : j.allocation.partition); }},
    {"nodes", [](Job j) { return text_or_nil(j.allocation.node_list); }},
    {"batch_host",
     [](Job j) { return j.allocation.shares.empty() ? Value() : j.allocation.shares[j.allocation.batch_share].node; }},
    {"total_nodes", [](Job j) { return whole(j.allocation.shares.size()); }},
    {"total_cpus", [](Job j) { return whole(allocated_cpus(j.allocation)); }},
    {"submit_time", [](Job j) { return moment(j.submit_time); }},
    {"start_time", [](Job j) { return moment(j.start_time); }},
    {"end_time", [](Job j) { return moment(j.end_time); }},
    {"restart_cnt", [](Job j) { return whole(j.attempt); }},
    {"exit_code", [](Job j) { return whole(j.exit.code << 8 | j.exit.signal); }},
    {"derived_ec", [](Job j) { return whole(j.derived_exit.code << 8 | j.derived_exit.signal); }},
    {"max_nodes", [](Job j) { return whole(j.spec->resources.max_nodes); }},
    {"time_min", [](Job j) { return minutes_or(j.spec->time_min, 0); }},
    {"reboot", [](Job j) { return whole(j.spec->reboot); }},
    {"delay_boot", [](Job j) { return whole(j.spec->delay_boot.value_or(0)); }},
    {"req_switch", [](Job j) { return whole(j.spec->resources.switches); }},
    {"wait4switch", [](Job j) { return whole(j.spec->resources.switch_wait.value_or(0)); }},
    {"tres_req_str", asked_text},
    {"tres_fmt_req_str", asked_text},
    {"gres_req", asked_text},
    {"tres_alloc_str", held_text},
    {"tres_fmt_alloc_str", held_text},
    {"burst_buffer_state", [](Job j) { return text_or_nil(std::string(buffer_state_name(j))); }},
};

class JobObject final : public Object {
 public:
  explicit JobObject(JobPtr job) : job_(std::move(job)) {}

  Result<Value> get(std::string_view key) override {
    const auto* own = std::ranges::find(kRecordFields, key, &RecordField::name);
    if (own != std::end(kRecordFields)) return own->get(*job_);
    const auto* field = find_spec_field(key);
    return field != nullptr ? read_field(*field, *job_->spec) : Value();
  }

  Result<std::vector<std::string>> keys() override {
    auto names = spec_field_names();
    for (const auto& field : kRecordFields) {
      if (find_spec_field(field.name) == nullptr) names.emplace_back(field.name);
    }
    return names;
  }

 private:
  JobPtr job_;
};

std::int64_t jobs_per_resource(const PartitionConfig& partition) {
  switch (partition.over_subscribe) {
    case OverSubscribe::Exclusive: return 0;
    case OverSubscribe::Yes: return partition.jobs_per_resource;
    case OverSubscribe::Force: return kSharedForce | partition.jobs_per_resource;
    default: return 1;
  }
}

// A bit for taking jobs, and one for starting them.
std::int64_t state_bits(PartitionState state) {
  return state == PartitionState::Up ? 3 : state == PartitionState::Down ? 1 : state == PartitionState::Drain ? 2 : 0;
}

Value fields_of(std::initializer_list<std::pair<std::string, Value>> fields) {
  return table_of({{fields.begin(), fields.end()}});
}

}  // namespace

Value job_record(JobPtr job) { return std::make_shared<JobObject>(std::move(job)); }

Value partition_record(const PartitionConfig& partition) {
  const auto& memory = partition.memory;
  const auto per_node = [](std::optional<Megabytes> size, std::optional<Megabytes> per_cpu) {
    return per_cpu ? Value() : whole(size.value_or(0));
  };
  return fields_of({
      {"name", partition.name},
      {"nodes", partition.node_list},
      {"flag_default", whole(partition.is_default)},
      {"state_up", state_bits(partition.state)},
      {"default_time", minutes_or(partition.default_time, kNoValue)},
      {"max_time", minutes_or(partition.max_time, kInfinite)},
      {"min_nodes", whole(partition.min_nodes)},
      {"min_nodes_orig", whole(partition.min_nodes)},
      {"max_nodes", whole(partition.max_nodes)},
      {"max_nodes_orig", whole(partition.max_nodes)},
      {"max_cpus_per_node", whole(partition.max_cpus_per_node)},
      {"max_cpus_per_socket", whole(partition.max_cpus_per_socket)},
      {"def_mem_per_cpu", amount_or_nil(memory.default_per_cpu)},
      {"def_mem_per_node", per_node(memory.default_per_node, memory.default_per_cpu)},
      {"max_mem_per_cpu", amount_or_nil(memory.max_per_cpu)},
      {"max_mem_per_node", per_node(memory.max_per_node, memory.max_per_cpu)},
      {"max_share", jobs_per_resource(partition)},
      {"max_oversubscribe", jobs_per_resource(partition)},
      {"priority", whole(partition.priority_tier)},
      {"priority_tier", whole(partition.priority_tier)},
      {"priority_job_factor", whole(partition.priority_job_factor)},
      {"allow_accounts", list_or_nil(partition.allow_accounts)},
      {"allow_groups", list_or_nil(partition.allow_groups)},
      {"allow_qos", list_or_nil(partition.allow_qos)},
      {"deny_accounts", list_or_nil(partition.deny_accounts)},
      {"deny_qos", list_or_nil(partition.deny_qos)},
      {"allow_alloc_nodes", text_or_nil(partition.alloc_nodes)},
      {"alternate", text_or_nil(partition.alternate)},
      {"billing_weights_str", text_or_nil(partition.billing_text)},
      {"qos", text_or_nil(partition.qos)},
      {"total_cpus", whole(find_count(partition.tres, TresType::Cpu).value_or(0))},
      {"total_nodes", whole(find_count(partition.tres, TresType::Node).value_or(0))},
  });
}

Value reservation_record(const ReservationView& view) {
  const auto& reservation = view.reservation;
  return fields_of({
      {"name", reservation.name},
      {"start_time", moment(reservation.period.begin)},
      {"end_time", moment(reservation.period.end)},
      {"duration", whole((reservation.period.end - reservation.period.begin) / 60)},
      {"users", list_or_nil(reservation.users)},
      {"groups", list_or_nil(reservation.groups)},
      {"accounts", list_or_nil(reservation.accounts)},
      {"partition", text_or_nil(reservation.partition)},
      {"features", text_or_nil(reservation.features)},
      {"comment", text_or_nil(reservation.comment)},
      {"node_list", text_or_nil(reservation.nodes)},
      {"node_cnt", whole(view.nodes)},
      {"full_nodes", whole(reservation.cores.empty())},
  });
}

}  // namespace sluice::lua
