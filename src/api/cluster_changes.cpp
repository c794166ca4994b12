// The routes that change nodes, partitions and reservations. Each member of a body is one of scontrol's keys.
#include <algorithm>
#include <boost/json/value.hpp>

#include "api/body.h"
#include "api/call.h"
#include "api/refusal.h"
#include "api/routes.h"
#include "base/text.h"
#include "base/time.h"

namespace sluice::api {
namespace {

namespace json = boost::json;
using namespace render;
using Settings = std::vector<Setting>;

enum class Kind : std::uint8_t { Text, Words, Integer, Number, Moment, Seconds };

struct Field {
  std::string_view path;
  Kind kind = Kind::Text;
  std::string_view key;  // Empty if the route reads it.
  std::string_view description;
};
using Fields = std::span<const Field>;

constexpr Field kNodeFields[] = {
    {"name", Kind::Words, "", "The nodes, where the path names none"},
    {"state", Kind::Words, "State",
     "One of DRAIN, DOWN, FAIL, FUTURE, RESUME, IDLE, UNDRAIN, CANCEL_REBOOT, POWER_UP and POWER_DOWN"},
    {"reason", Kind::Text, "Reason", "Why it is drained or down"},
    {"reason_uid", Kind::Text, "", "No effect: the caller is recorded"},
    {"resume_after", Kind::Number, "ResumeAfter", "Seconds until it returns by itself"},
    {"comment", Kind::Text, "Comment", "Any text"},
    {"extra", Kind::Text, "Extra", "More text"},
    {"features", Kind::Words, "AvailableFeatures", "Its features"},
    {"features_act", Kind::Words, "ActiveFeatures", "Those that are active"},
    {"weight", Kind::Number, "Weight", "Lighter nodes are used first"},
    {"topology_str", Kind::Text, "Topology", "Its places in the topologies"},
    {"address", Kind::Words, "NodeAddr", "Its address"},
    {"hostname", Kind::Words, "NodeHostname", "Its host's name"},
    {"gres", Kind::Text, "Gres", "Its generic resources"},
    {"cpu_bind", Kind::Integer, "CpuBind", "Its default binding"},
};

constexpr Field kReservationFields[] = {
    {"name", Kind::Text, "", "Its name. One that exists is updated"},
    {"accounts", Kind::Words, "Accounts", "The accounts that may use it"},
    {"groups", Kind::Words, "Groups", "The groups that may use it"},
    {"users", Kind::Words, "Users", "The users who may use it"},
    {"qos", Kind::Words, "QOS", "The QOS that may use it"},
    {"comment", Kind::Text, "Comment", "Any text"},
    {"start_time", Kind::Moment, "StartTime", "When it begins"},
    {"end_time", Kind::Moment, "EndTime", "When it ends"},
    {"duration", Kind::Number, "Duration", "How many minutes it lasts"},
    {"max_start_delay", Kind::Seconds, "MaxStartDelay", "For how many seconds a job may delay it"},
    {"node_list", Kind::Words, "Nodes", "Its nodes"},
    {"node_count", Kind::Number, "NodeCnt", "How many nodes to choose"},
    {"core_count", Kind::Number, "CoreCnt", "How many cores to choose"},
    {"partition", Kind::Text, "PartitionName", "Where to choose them"},
    {"features", Kind::Text, "Features", "The features that they need"},
    {"licenses", Kind::Words, "Licenses", "Its licenses"},
    {"flags", Kind::Words, "Flags", "As scontrol takes them"},
    {"purge_completed.time", Kind::Seconds, "", "With PURGE_COMP, for how many seconds it may be idle"},
    {"burst_buffer", Kind::Text, "BurstBuffer", "Not supported"},
};

constexpr Field kPartitionFields[] = {
    {"name", Kind::Text, "", "Its name. One that exists is updated"},
    {"nodes.configured", Kind::Text, "Nodes", "Its nodes"},
    {"nodes.allowed_allocation", Kind::Text, "AllocNodes", "The hosts that may submit to it"},
    {"accounts.allowed", Kind::Text, "AllowAccounts", "The accounts that may use it"},
    {"accounts.deny", Kind::Text, "DenyAccounts", "Those that may not"},
    {"groups.allowed", Kind::Text, "AllowGroups", "The groups that may use it"},
    {"qos.allowed", Kind::Text, "AllowQos", "The QOS that may use it"},
    {"qos.deny", Kind::Text, "DenyQos", "Those that may not"},
    {"qos.assigned", Kind::Text, "QOS", "The QOS whose limits it has"},
    {"alternate", Kind::Text, "Alternate", "Where jobs go while it takes none"},
    {"tres.billing_weights", Kind::Text, "TRESBillingWeights", "What each resource costs"},
    {"partition.state", Kind::Words, "State", "UP, DOWN, DRAIN or INACTIVE"},
    {"partition.exclusive", Kind::Text, "Exclusive", "As in slurm.conf"},
    {"partition.oversubscribe", Kind::Text, "OverSubscribe", "As in slurm.conf"},
    {"defaults.time", Kind::Number, "DefaultTime", "The default time limit, in minutes"},
    {"defaults.partition_memory_per_cpu", Kind::Number, "DefMemPerCPU", "Default megabytes for each CPU"},
    {"defaults.partition_memory_per_node", Kind::Number, "DefMemPerNode", "Default megabytes on each node"},
    {"maximums.time", Kind::Number, "MaxTime", "The longest time limit, in minutes"},
    {"maximums.over_time_limit", Kind::Number, "OverTimeLimit", "Minutes that a job may run past its limit"},
    {"maximums.nodes", Kind::Number, "MaxNodes", "Most nodes of a job"},
    {"maximums.cpus_per_node", Kind::Number, "MaxCPUsPerNode", "Most CPUs that its jobs use on a node"},
    {"maximums.cpus_per_socket", Kind::Number, "MaxCPUsPerSocket", "The same on a socket"},
    {"maximums.partition_memory_per_cpu", Kind::Number, "MaxMemPerCPU", "Most megabytes for each CPU"},
    {"maximums.partition_memory_per_node", Kind::Number, "MaxMemPerNode", "Most megabytes on each node"},
    {"minimums.nodes", Kind::Integer, "MinNodes", "Least nodes of a job"},
    {"priority.job_factor", Kind::Integer, "PriorityJobFactor", "Its part in a job's priority"},
    {"priority.tier", Kind::Integer, "PriorityTier", "Jobs of higher tiers go first"},
    {"grace_time", Kind::Integer, "GraceTime", "Seconds of notice before a job is preempted"},
    {"preempt_mode", Kind::Words, "PreemptMode", "How its jobs are preempted"},
    {"topology", Kind::Text, "Topology", "The topology that places its jobs"},
    {"flags", Kind::Words, "", "Turns on any of DEFAULT, HIDDEN, ROOT_ONLY, NO_ROOT, REQ_RESV and LLN"},
};

constexpr std::pair<std::string_view, std::string_view> kPartitionFlags[] = {
    {"DEFAULT", "Default"},         {"HIDDEN", "Hidden"},    {"ROOT_ONLY", "RootOnly"},
    {"NO_ROOT", "DisableRootJobs"}, {"REQ_RESV", "ReqResv"}, {"LLN", "LLN"}};

Object<> describe_fields(std::string_view name, Fields fields) {
  Object<> schema{name, {}};
  for (const auto& field : fields) {
    const Shape shape = field.kind == Kind::Text      ? types::text()
                        : field.kind == Kind::Words   ? list_of(types::text())
                        : field.kind == Kind::Integer ? types::integer()
                                                      : types::number64();
    schema.add({field.path, field.description, shape});
  }
  return schema;
}

std::optional<std::string> text_at(const json::value& body, std::string_view path) {
  const auto* value = find_member(body, path);
  return value == nullptr ? std::nullopt : setting_text(*value);
}

std::string as_duration(const std::string& seconds) { return seconds == "INFINITE" ? seconds : "0:" + seconds; }

Settings settings_in(const json::value& body, Fields fields) {
  Settings settings;
  for (const auto& field : fields) {
    auto text = field.key.empty() ? std::nullopt : text_at(body, field.path);
    if (!text) continue;
    if (field.kind == Kind::Moment) *text = "uts" + *text;
    if (field.kind == Kind::Seconds) *text = as_duration(*text);
    settings.push_back({std::string(field.key), std::move(*text)});
  }
  return settings;
}

Result<> change(Call& call, wire::RequestBody request) {
  SLUICE_TRY(call.controller().exchange(std::move(request)));
  return call.reply().write_blank();
}

const Object<>& node_request() {
  static const auto schema = describe_fields("update_node_msg", kNodeFields);
  return schema;
}

Result<> post_nodes(Call& call) {
  const auto named = call.parameter("node_name");
  UpdateNodes request{named ? std::string(*named) : text_at(*call.body, "name").value_or(""),
                      settings_in(*call.body, kNodeFields)};
  std::erase_if(request.changes, [](const Setting& one) {
    const bool can_be_cleared = one.key != "State" && !one.key.starts_with("Node") && one.key != "Gres";
    return (one.value.empty() && !can_be_cleared) || (one.key == "CpuBind" && one.value == "0");
  });
  if (request.nodes.empty()) return refuse_request("the body names no node");
  if (request.changes.empty()) return refuse_request("the body changes nothing");
  auto changed = change(call, std::move(request));
  if (named && !changed && changed.error().code == ErrorCode::InvalidNodeName) call.response.set_status(404);
  return changed;
}

Result<> delete_node(Call& call) {
  return change(call, UpdateNodes{.nodes = std::string(*call.parameter("node_name")), .verb = NodeVerb::Delete});
}

const Object<>& new_node_request() {
  static const Object<> schema{"openapi_create_node_req",
                               {{"node_conf", "A NodeName line, as for scontrol create", types::text(), kRequired}}};
  return schema;
}

Result<> post_new_node(Call& call) {
  UpdateNodes request{.verb = NodeVerb::Create};
  for (const auto word : split(call.body->at("node_conf").as_string(), " \t\r\n")) {
    const auto [key, value] = split_once(word, '=');
    if (!value) return refuse_request(format("node_conf has '{}' where KEY=VALUE belongs", printable(word)));
    if (iequals(key, "NodeName")) {
      request.nodes = *value;
    } else {
      request.changes.push_back({std::string(key), std::string(*value)});
    }
  }
  return request.nodes.empty() ? refuse_request("node_conf lacks NodeName") : change(call, std::move(request));
}

// All are read before any is sent. The controller may still refuse one, and those before it then stay.
template <class Edit>
Result<std::vector<wire::Reply>> send_each(Call& call, const json::array& items,
                                           const std::function<Result<Edit>(const json::value&)>& read) {
  std::vector<Edit> edits;
  for (const auto& item : items) {
    auto edit = read(item);
    SLUICE_TRY(edit);
    edits.push_back(std::move(*edit));
  }
  std::vector<wire::Reply> replies;
  for (auto& edit : edits) {
    auto reply = call.controller().exchange(std::move(edit));
    if (!reply && !replies.empty())
      call.warnings.push_back(format("the first {} of the list took effect", replies.size()));
    SLUICE_TRY(reply);
    replies.push_back(std::move(*reply));
  }
  return replies;
}

const Object<>& reservation_request() {
  static const auto schema = [] {
    static const Object<> amount{"tres",
                                 {{"type", "Its kind, such as cpu", types::text(), kRequired},
                                  {"name", "Of a gres or license, its name", types::text()},
                                  {"id", "No effect", types::integer()},
                                  {"count", "How many", types::integer(), kRequired}}};
    auto made = describe_fields("reservation_desc_msg", kReservationFields);
    made.add({"tres", "The resources to reserve", list_of(amount)});
    return made;
  }();
  return schema;
}

const Object<>& reservations_request() {
  static const Object<> schema{"reservation_mod_req",
                               {{"reservations", "The reservations", list_of(reservation_request()), kRequired}}};
  return schema;
}

using Texts = std::vector<std::string>;
const Object<Texts>& reserved_schema() {
  static const Object<std::string> one{"reservation_name",
                                       {{"name", "Its name", [](const std::string& name) -> auto& { return name; }}}};
  static const Object<Texts> schema{"openapi_reservation_mod_resp",
                                    {{"reservations", "Those that were made or updated", one,
                                      [](const Texts& all) -> auto& { return all; }, kRequired}}};
  return schema;
}

Result<EditReservation> read_reservation(const json::value& body, const wire::ReservationList& existing) {
  EditReservation edit{.name = text_at(body, "name").value_or(""), .asked_at = wall_clock()};
  const bool exists =
      std::ranges::any_of(existing.all, [&](const auto& view) { return view.reservation.name == edit.name; });
  if (exists) edit.verb = ReservationVerb::Update;
  auto settings = settings_in(body, kReservationFields);
  if (const auto* amounts = body.as_object().if_contains("tres")) {
    Texts list;
    for (const auto& amount : amounts->as_array()) {
      const auto name = text_at(amount, "name").value_or("");
      list.push_back(
          format("{}{}{}={}", *text_at(amount, "type"), name.empty() ? "" : "/", name, *text_at(amount, "count")));
    }
    settings.push_back({"TRES", join(list)});
  }
  const auto idle = text_at(body, "purge_completed.time");
  for (auto& setting : settings) {
    if (setting.value.empty() && (!exists || setting.key == "Flags" || setting.key == "BurstBuffer")) continue;
    if (setting.key == "Flags" && idle && to_upper(setting.value).contains("PURGE_COMP"))
      setting.value += ",PURGE_COMP=" + as_duration(*idle);
    auto normal = read_reservation_setting(setting, edit.asked_at);
    if (!normal) return refuse_request(describe(normal.error()));
    edit.changes.push_back(std::move(*normal));
  }
  return edit;
}

Result<> post_reservations(Call& call) {
  const auto existing = call.controller().ask<wire::ReservationList>(wire::ListReservations{});
  SLUICE_TRY(existing);
  const auto* list = call.body->as_object().if_contains("reservations");
  const auto replies = send_each<EditReservation>(call, list != nullptr ? list->as_array() : json::array(1, *call.body),
                                                  [&](const auto& item) { return read_reservation(item, *existing); });
  SLUICE_TRY(replies);
  Texts names;
  names.reserve(replies->size());
  for (const auto& reply : *replies) names.push_back(std::get<wire::ReservationEdited>(reply).name);
  return call.reply().write(reserved_schema(), names);
}

Result<> delete_reservation(Call& call) {
  return change(call, EditReservation{ReservationVerb::Delete, std::string(*call.parameter("reservation_name"))});
}

const Object<>& partitions_request() {
  static const auto one = describe_fields("partition_desc_msg", kPartitionFields);
  static const Object<> schema{"openapi_partitions_mod_req",
                               {{"partitions", "The partitions", list_of(one), kRequired}}};
  return schema;
}

Result<EditPartition> read_partition(const json::value& body, const wire::NodePage& existing) {
  EditPartition edit{.name = text_at(body, "name").value_or(""), .changes = settings_in(body, kPartitionFields)};
  if (edit.name.empty()) return refuse_request("a partition lacks its name");
  const auto present = std::ranges::find(existing.partitions, edit.name, &PartitionConfig::name);
  if (present == existing.partitions.end()) {
    edit.verb = PartitionVerb::Create;
  } else {
    // Naming the same nodes would part it from its node sets.
    std::erase(edit.changes, Setting{"Nodes", present->node_list});
  }
  // What a reply has where a partition sets nothing.
  std::erase_if(edit.changes, [](const Setting& one) {
    return one.value.empty() || one.value == "CLUSTER_GLOBAL" || (one.value == "0" && one.key.contains("Mem"));
  });
  std::ranges::replace(edit.changes, Setting{"PreemptMode", "DISABLED"}, Setting{"PreemptMode", "OFF"});
  for (const auto& flag : split_copy(text_at(body, "flags").value_or(""))) {
    const auto* known =
        std::ranges::find_if(kPartitionFlags, [&](const auto& row) { return iequals(row.first, flag); });
    if (known == std::end(kPartitionFlags))
      return fail(ErrorCode::NotSupported, format("the flag {} is not supported", printable(flag)));
    edit.changes.push_back({std::string(known->second), "YES"});
  }
  return edit;
}

Result<> post_partitions(Call& call) {
  const auto existing = call.controller().list_nodes({.with_hidden = true, .partitions_only = true});
  SLUICE_TRY(existing);
  SLUICE_TRY(send_each<EditPartition>(call, call.body->at("partitions").as_array(),
                                      [&](const auto& item) { return read_partition(item, *existing); }));
  return call.reply().write_blank();
}

Result<> delete_partition(Call& call) {
  return change(call, EditPartition{PartitionVerb::Delete, std::string(*call.parameter("partition_name"))});
}

Result<> reconfigure(Call& call) { return change(call, wire::Reconfigure{}); }

constexpr Describe kBare = untyped<bare_reply>;
constexpr Parameter kNode[] = {{"node_name", "A node, or a host list"}};
constexpr Parameter kReservation[] = {{"reservation_name", "A reservation"}};
constexpr Parameter kPartition[] = {{"partition_name", "A partition"}};

constexpr Route kClusterChangeRoutes[] = {
    {"POST", "/slurm/{version}/node/{node_name}", "post_node", "Update a node", post_nodes, kBare, kNode,
     untyped<node_request>},
    {"POST", "/slurm/{version}/nodes/", "post_nodes", "Update nodes", post_nodes, kBare, {}, untyped<node_request>},
    {"POST",
     "/slurm/{version}/new/node/",
     "post_new_node",
     "Add nodes",
     post_new_node,
     kBare,
     {},
     untyped<new_node_request>},
    {"DELETE", "/slurm/{version}/node/{node_name}", "delete_node", "Remove a node that was added at run time",
     delete_node, kBare, kNode},
    {"POST",
     "/slurm/{version}/reservation",
     "post_reservation",
     "Make or update a reservation",
     post_reservations,
     untyped<reserved_schema>,
     {},
     untyped<reservation_request>},
    {"POST",
     "/slurm/{version}/reservations/",
     "post_reservations",
     "Make or update reservations, in turn",
     post_reservations,
     untyped<reserved_schema>,
     {},
     untyped<reservations_request>},
    {"DELETE", "/slurm/{version}/reservation/{reservation_name}", "delete_reservation", "Remove a reservation",
     delete_reservation, kBare, kReservation},
    {.method = "POST",
     .path = "/slurm/{version}/partitions/",
     .operation = "post_partitions",
     .summary = "Make or update partitions, in turn",
     .handle = post_partitions,
     .reply = kBare,
     .body = untyped<partitions_request>,
     .first_version = 45},
    {.method = "DELETE",
     .path = "/slurm/{version}/partition/{partition_name}",
     .operation = "delete_partition",
     .summary = "Remove a partition",
     .handle = delete_partition,
     .reply = kBare,
     .parameters = kPartition,
     .first_version = 45},
    {.method = "GET",
     .path = "/slurm/{version}/reconfigure/",
     .operation = "get_reconfigure",
     .summary = "Read the configuration again",
     .handle = reconfigure,
     .reply = kBare,
     .is_unsafe_get = true},
};

}  // namespace

std::span<const Route> cluster_change_routes() { return kClusterChangeRoutes; }

}  // namespace sluice::api
