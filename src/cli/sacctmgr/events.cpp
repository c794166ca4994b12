// sacctmgr show events, and show reservation
#include <algorithm>
#include <set>

#include "base/hostlist.h"
#include "base/time.h"
#include "cli/query/clusters.h"
#include "cli/sacctmgr/table.h"
#include "documents/instances.h"
#include "model/job_tres.h"

namespace sluice::cli::sacctmgr {
namespace {

using Texts = std::vector<std::string>;

// "DRAINED" and "dr" both mean DRAIN.
bool has_state(const Texts& wanted, std::string_view state) {
  if (state.ends_with('*')) state.remove_suffix(1);
  return wanted.empty() || std::ranges::any_of(wanted, [&](const auto& one) {
           return istarts_with(one, state) || istarts_with(state, one);
         });
}

// Slurm's numbers for these states and flags.
int raw_state(std::string_view state) {
  constexpr std::pair<std::string_view, int> kNumbers[] = {
      {"DOWN", 1}, {"DOWN*", 0x801}, {"DRAIN", 0x202}, {"FAIL", 0x2002}, {"FUTURE", 6}, {"POWERED_DOWN", 0x1082}};
  const auto* found = std::ranges::find(kNumbers, state, &std::pair<std::string_view, int>::first);
  return found == std::end(kNumbers) ? 0 : found->second;
}

Result<std::set<std::string>> take_nodes(Specification& asked) {
  const auto names = expand_hostlist(join(asked.take_list("No/des NodeName")));
  if (!names) return fail(names.error());
  return std::set(names->begin(), names->end());
}

Result<std::uint64_t> take_count(Specification& asked, std::string_view spellings, std::uint64_t fallback) {
  const auto given = asked.take_list(spellings);
  const auto count = given.empty() ? fallback : parse_number<std::uint64_t>(given.back());
  if (!count) return fail(format("Invalid number of CPUs: {}", printable(given.back())));
  return *count;
}

struct ClusterEvent : Event {
  std::string cluster;
};

// Takes the options of the period and the cluster, which must be the last. By default it is since yesterday began.
Result<std::vector<ClusterEvent>> fetch_events(Shell& shell, Specification& asked, bool reservations, bool only_open) {
  const bool all_time = asked.take_flag("All_T/ime");
  const bool all_clusters = asked.take_flag("All_C/lusters");
  const auto clusters = asked.take_list("C/lusters");
  const auto start = asked.take_time("S/tart");
  const auto end = asked.take_time("E/nd");
  if (!start || !end) return fail(start ? end.error() : start.error());
  SLUICE_TRY(asked.finish());
  const Instant now = wall_clock();
  const Instant today = parse_instant("today", now, Tense::Past).value_or(now);
  const Instant yesterday = parse_instant("today", today - 1, Tense::Past).value_or(now);
  const Instant since = *start != 0 || all_time ? *start : only_open ? kForever : yesterday;
  const auto list = list_clusters(shell.client);
  if (!list) return fail(list.error());
  std::vector<ClusterEvent> events;
  for (const auto& cluster : list->clusters) {
    const bool is_meant =
        clusters.empty() ? cluster.relation == wire::Relation::Self : is_wanted(clusters, cluster.name);
    if (all_clusters ? cluster.relation == wire::Relation::Unlinked : !is_meant) continue;
    auto page = client_for(cluster).gather<EventPage>(
        ListEvents{reservations, since, *end != 0 ? *end : kForever},
        [](EventPage& all, EventPage& next) { move_to_end(all.events, next.events); });
    if (!page) return fail(page.error());
    std::ranges::stable_sort(page->events, {}, &Event::start);
    for (auto& event : page->events) events.push_back({std::move(event), cluster.name});
  }
  return events;
}

Instant end_of(const Event& event) {
  return event.planned_end == 0 ? event.end : std::min(event.end, event.planned_end);
}
std::string start_text(const Event& event) { return format_instant(event.start); }
std::string end_text(const Event& event) { return format_instant(end_of(event)); }
std::string tres_text(const Event& event) { return to_string(event.tres); }
std::string kind_name(const Event& event) { return event.kind == EventKind::Node ? "Node" : "Cluster"; }

}  // namespace

Result<int> show_events(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto kinds = asked.take_list("Ev/ents");
  const auto flags = asked.take_list("Co/ndFlags");
  const auto states = asked.take_list("State/s");
  const auto reasons = asked.take_list("R/easons");
  const auto users = asked.take_list("U/sers");
  const auto nodes = take_nodes(asked);
  const auto fewest = nodes ? take_count(asked, "Mi/nCPUs", 0) : fail(nodes.error());
  const auto most = fewest ? take_count(asked, "Ma/xCPUs", kClearedTres) : fewest;
  if (!most) return fail(most.error());
  for (const auto& kind : kinds) {
    if (!is_wanted({"Cluster", "Node"}, kind)) return fail(format("Unknown event type: {}", printable(kind)));
  }
  for (const auto& flag : flags) {
    if (!iequals(flag, "Open")) return fail(format("Unknown CondFlags: {}", printable(flag)));
  }
  auto events = fetch_events(shell, asked, false, !states.empty() || !flags.empty());
  if (!events) return fail(events.error());
  const bool only_nodes = !flags.empty() || !states.empty() || !users.empty() || !nodes->empty();
  std::erase_if(*events, [&](const Event& event) {
    const auto cpus = amount_in(event.tres, {TresType::Cpu});
    return event.kind == EventKind::Instance || (only_nodes && event.kind != EventKind::Node) ||
           !is_wanted(kinds, kind_name(event)) || (!flags.empty() && event.end != kForever) ||
           !has_state(states, event.state) || !is_wanted(reasons, event.reason) || !is_wanted(users, event.user) ||
           (!nodes->empty() && !nodes->contains(event.name)) || cpus < *fewest || cpus > *most;
  });
  const Instant now = wall_clock();
  using Row = const ClusterEvent&;
  const std::vector<Column<ClusterEvent>> columns{
      {{"ClusterN/odes", "Cluster Nodes", 20}, [](Row row) { return row.nodes; }},
      {{"C/luster", "Cluster", 10}, [](Row row) { return row.cluster; }},
      {{"D/uration", "Duration", 13},
       [&](Row row) { return format_duration_padded(std::min(row.end, now) - row.start); }},
      {{"En/d TimeE/nd", "TimeEnd", 19}, end_text},
      {{"EventR/aw", "EventRaw", 8}, [](Row row) { return row.kind == EventKind::Node ? "2" : "1"; }},
      {{"E/vent", "Event", 7}, kind_name},
      {{"N/odeName", "NodeName", -15}, [](Row row) { return row.name; }},
      {{"R/eason", "Reason", 30}, [](Row row) { return row.reason; }},
      {{"Star/t TimeS/tart", "TimeStart", 19}, start_text},
      {{"StateR/aw", "StateRaw", 8}, [](Row row) { return std::to_string(raw_state(row.state)); }},
      {{"S/tate", "State", 6}, [](Row row) { return row.state; }},
      {{"T/RES", "TRES", 20}, tres_text},
      {{"U/ser", "User", 10}, [](Row row) { return row.user.empty() ? "" : format("{}({})", row.user, row.uid); }},
  };
  const bool of_cluster = !kinds.empty() && !is_wanted(kinds, "Node");
  return print_rows(shell, asked,
                    of_cluster ? "Cluster,TRES,Start,End,ClusterNodes" : "Cluster,NodeName,Start,End,State,Reason,User",
                    columns, *events);
}

Result<int> show_instances(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto nodes = take_nodes(asked);
  const auto start = nodes ? asked.take_time("S/tart") : fail(nodes.error());
  const auto end = start ? asked.take_time("En/d") : start;
  if (!end) return fail(end.error());
  const documents::InstanceQuery query{asked.take_list("C/lusters"),   {nodes->begin(), nodes->end()},
                                       asked.take_list("InstanceI/d"), asked.take_list("InstanceT/ype"),
                                       asked.take_list("Ex/tra"),      *start,
                                       *end != 0 ? *end : kForever};
  SLUICE_TRY(asked.finish());
  const auto page = documents::fetch_instances(shell.client, query);
  if (!page) return fail(page.error());
  using Row = const Event&;
  const std::vector<Column<Event>> columns{
      {{"C/luster", "Cluster", 10}, [&](Row) { return page->cluster_name; }},
      {{"D/uration", "Duration", 13},
       [](Row row) { return format_duration_padded(std::min(row.end, wall_clock()) - row.start); }},
      {{"En/d TimeE/nd", "TimeEnd", 19}, end_text},
      {{"Ex/tra", "Extra", 20}, [](Row row) { return row.reason; }},
      {{"InstanceI/d", "InstanceId", 20}, [](Row row) { return row.instance_id; }},
      {{"InstanceT/ype", "InstanceType", 20}, [](Row row) { return row.instance_type; }},
      {{"N/odeName", "NodeName", -15}, [](Row row) { return row.name; }},
      {{"S/tart TimeS/tart", "TimeStart", 19}, start_text},
  };
  return print_rows(shell, asked, "Cluster,NodeName,Start,End,InstanceId,InstanceType,Extra", columns, page->events);
}

Result<int> show_reservations(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto ids = asked.take_list("I/Ds");
  auto names = asked.take_list("Na/mes");
  const auto nodes = take_nodes(asked);
  if (!nodes) return fail(nodes.error());
  if (names.empty()) names = asked.take_names();
  auto events = fetch_events(shell, asked, true, false);
  if (!events) return fail(events.error());
  std::erase_if(*events, [&](const Event& event) {
    const auto is_asked = [&](const std::string& node) { return nodes->contains(node); };
    return !is_wanted(names, event.name) || !is_wanted(ids, std::to_string(event.id)) ||
           (!nodes->empty() && std::ranges::none_of(expand_hostlist(event.nodes).value_or(Texts()), is_asked));
  });
  using Row = const ClusterEvent&;
  const auto associations = [](Row row) {
    Texts all;
    for (const auto& one : row.beneficiaries) all.push_back(std::to_string(one.association));
    return join(all);
  };
  const std::vector<Column<ClusterEvent>> columns{
      {{"A/ssociations", "Assocs", 10}, associations},
      {{"C/luster", "Cluster", 10}, [](Row row) { return row.cluster; }},
      {{"E/nd TimeE/nd", "TimeEnd", 19}, end_text},
      {{"F/lags", "Flags", 20}, [](Row row) { return row.state; }},
      {{"I/D", "ID", 6}, [](Row row) { return std::to_string(row.id); }},
      {{"N/ame", "Name", 15}, [](Row row) { return row.name; }},
      {{"No/deNames", "NodeNames", -15}, [](Row row) { return row.nodes; }},
      {{"S/tart TimeS/tart", "TimeStart", 19}, start_text},
      {{"T/RES", "TRES", 30}, tres_text},
  };
  return print_rows(shell, asked, "Cluster,Name,TRES,Start,End", columns, *events);
}

}  // namespace sluice::cli::sacctmgr
