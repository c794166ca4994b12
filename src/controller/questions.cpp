#include <algorithm>
#include <set>

#include "api/rest.h"
#include "base/hostlist.h"
#include "base/time.h"
#include "controller/federated_requests.h"
#include "controller/history.h"
#include "controller/pages.h"
#include "controller/requests.h"
#include "core/explain.h"
#include "core/limit_listing.h"
#include "core/listing.h"
#include "core/partitions.h"
#include "core/privacy.h"
#include "core/reservations.h"
#include "core/shares.h"
#include "core/topology.h"
#include "model/retention_settings.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

// A small page is decoded while the next is made, and into memory that the reader has touched already.
constexpr std::size_t kNodesPerPage = 64;

Result<std::vector<NodeIndex>> nodes_asked_for(const ClusterConfig& config, const wire::ListNodes& request) {
  std::vector<NodeIndex> indices;
  if (request.partitions_only) return indices;
  if (request.nodes.empty()) {
    for (NodeIndex index = 0; index < config.nodes.size(); ++index) indices.push_back(index);
    return indices;
  }
  if (auto all_known = resolve_nodes(config, request.nodes)) return all_known;
  const auto names = expand_hostlist(request.nodes);
  if (!names) return fail(names.error());
  for (const auto& name : *names) {
    if (const auto index = find_node(config, name)) indices.push_back(*index);
  }
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

void add_shapes(const ClusterConfig& config, wire::JobPage& page) {
  std::set<std::string_view> names;
  for (const auto& view : page.jobs) {
    for (const auto& share : view.job->allocation.shares) names.insert(share.node);
  }
  if (names.empty()) return;
  for (const auto name : names) {
    const auto index = find_node(config, name);
    if (!index) continue;
    const auto& node = config.nodes[*index];
    page.shapes.push_back({node.name, node.sockets, node.cores_per_socket, node.threads_per_core});
  }
  const auto setting = std::ranges::find(config.shown, "SelectTypeParameters", &Setting::key);
  if (setting != config.shown.end() && setting->value != "(null)") page.select_parameters = setting->value;
}

wire::Reply read_script(HistoryScan& scan, store::HistoryReader& reader, const core::Actor& actor, bool environment) {
  const auto jobs = newest_records(scan, reader);
  if (!jobs) return jobs.error();
  if (jobs->empty()) return Error{ErrorCode::InvalidJobId};
  const auto digest_in = [&](const JobPtr& job) { return environment ? job->environment_digest : job->script_digest; };
  if (!actor.may_enter(*jobs->front())) return Error{ErrorCode::AccessDenied};
  const auto job = std::ranges::find_if(*jobs, [&](const JobPtr& one) { return !digest_in(one).empty(); });
  if (job == jobs->end()) return Error{ErrorCode::ScriptMissing};
  auto bytes = reader.blob(digest_in(*job));
  if (!bytes) return bytes.error();
  if (!environment) return wire::Script{std::move(*bytes)};
  const auto decoded = wire::decode<Environment>(*bytes);
  if (!decoded) return decoded.error();
  return wire::Script{join(decoded->variables, "\n") + "\n"};
}

}  // namespace

void answer(const SessionPtr& session, wire::Ping /*request*/) {
  auto& service = session->service;
  const wire::Pong pong{service.engine.state().config->node.cluster_name, service.host.name, session->actor().identity,
                        service.host.controllers, service.engine.last_change()};
  session->send_page(wire::encode(wire::Reply{pong}), {});
}

void answer(const SessionPtr& session, wire::ShowRights /*request*/) {
  const auto& actor = session->actor();
  session->reply(wire::Rights{actor.identity.user, actor.admin, actor.operates()});
}

std::function<wire::JobPage()> job_pages(const SessionPtr& session, wire::ListJobs request) {
  auto& engine = session->service.engine;
  auto& state = engine.state();
  auto listing = std::make_shared<core::Listing>(state, session->actor(), std::move(request.filter),
                                                 request.with_hidden, request.with_steps);
  listing->with_factors = request.with_factors;
  listing->with_factors_by_partition = request.with_shapes;
  if (request.after != JobKey::None) listing->start_after(request.after);
  return [&engine, listing, with_shapes = request.with_shapes] {
    wire::JobPage page;
    page.more = listing->next_page(engine.state(), page.jobs, page.steps);
    if (with_shapes) add_shapes(*engine.state().config, page);
    return page;
  };
}

void answer(const SessionPtr& session, wire::ListJobs request) {
  if (list_federation(session, request)) return;
  auto& state = session->service.engine.state();
  if (const auto& named = request.filter.jobs; named.size() == 1) {
    const JobId id = named.front().id;
    if (!state.jobs.id_in_use(id) || core::Sight(state, session->actor()).hides_job(state, id)) {
      return session->reply(Error{ErrorCode::InvalidJobId});
    }
  }
  send_pages(session, [next = job_pages(session, std::move(request))] { return page_of(next()); });
}

void answer(const SessionPtr& session, wire::ListReservations /*request*/) {
  const auto& state = session->service.engine.state();
  const core::Sight sight(state, session->actor());
  auto all = core::list_reservations(state);
  std::erase_if(all, [&](const ReservationView& view) { return !sight.sees(view.reservation); });
  session->reply(wire::ReservationList{std::move(all)});
}

void answer(const SessionPtr& session, wire::ListLicenses /*request*/) {
  session->reply(wire::LicenseList{core::list_licenses(session->service.engine.state())});
}

void answer(const SessionPtr& session, ListShares request) {
  if (request.only_own) request.users = {session->actor().identity.user};
  const auto listing = std::make_shared<core::ShareListing>(
      core::Sight(session->service.engine.state(), session->actor()), std::move(request));
  send_pages(session,
             [&engine = session->service.engine, listing] { return page_of(listing->next_page(engine.state())); });
}

void answer(const SessionPtr& session, ListLimits request) {
  const auto listing = std::make_shared<core::LimitListing>(
      core::Sight(session->service.engine.state(), session->actor()), std::move(request));
  send_pages(session,
             [&engine = session->service.engine, listing] { return page_of(listing->next_page(engine.state())); });
}

void answer(const SessionPtr& session, const wire::ExplainJob& request) {
  auto explanation = core::explain(session->service.engine.state(), session->actor(), request.job);
  session->reply(explanation ? wire::Reply{*explanation} : wire::Reply{explanation.error()});
}

void answer(const SessionPtr& session, HistoryQuery request) {
  if (!session->service.engine.state().config->accounting.record_jobs) return session->reply(HistoryPage{});
  HistoryScan::start(session->service.engine, session->actor(), std::move(request), [session](const auto& scan) {
    send_next_page(session, [&host = session->service.host, scan] { return page_of(scan->next_page(*host.history)); });
  });
}

void answer(const SessionPtr& session, const wire::ListNodes& request) {
  auto& engine = session->service.engine;
  const auto config = engine.state().config;
  const core::Sight sight(engine.state(), session->actor());
  // Without a label, a node is hidden only if all are.
  if ((request.needs_states && !sight.sees_node("")) || (request.needs_partitions && sight.hidden().partitions)) {
    return session->reply(Error{ErrorCode::AccessDenied});
  }
  auto indices = nodes_asked_for(*config, request);
  if (!indices) return session->reply(indices.error());
  struct Cursor {
    wire::NodePage page;
    std::vector<NodeIndex> indices;
    std::size_t next = 0;
  };
  auto cursor = std::make_shared<Cursor>(
      Cursor{{.cluster_name = config->node.cluster_name, .cluster_memory = config->memory}, std::move(*indices)});
  for (const auto& partition : config->partitions) {
    if (sight.hidden().partitions) break;
    if (request.with_hidden || core::is_shown_to(partition, session->actor()))
      cursor->page.partitions.push_back(partition);
  }
  send_pages(session, [&engine, config, cursor, sight, needs_states = request.needs_states] {
    auto& state = engine.state();
    // The indices have changed their meaning; the command starts again.
    if (state.config != config) return Page{wire::encode(wire::Reply{Error{ErrorCode::Unreachable}})};
    auto page = std::exchange(cursor->page, {});
    for (; cursor->next < cursor->indices.size() && page.nodes.size() < kNodesPerPage; ++cursor->next) {
      auto node = core::view_of(state, cursor->indices[cursor->next]);
      if (sight.censor(state, node) || !needs_states) page.nodes.push_back(std::move(node));
    }
    page.more = cursor->next < cursor->indices.size();
    return page_of(std::move(page));
  });
}

void answer(const SessionPtr& session, const wire::ShowTopology& request) {
  auto units = core::list_topology(session->service.engine.state(), request.topology, request.unit, request.node);
  session->reply(units ? wire::Reply(wire::TopologyUnits{*units}) : wire::Reply(units.error()));
}

void answer(const SessionPtr& session, wire::ShowConfig /*request*/) {
  const auto& host = session->service.host;
  const auto& state = session->service.engine.state();
  wire::ConfigText text{state.config->shown, host.name, host.controllers};
  const auto fill_in = [&](std::string_view key, std::string value) {
    auto found = std::ranges::find_if(text.settings, [&](const auto& setting) { return setting.key.starts_with(key); });
    if (found == text.settings.end()) {
      const auto after =
          std::ranges::find_if(text.settings, [&](const auto& other) { return to_lower(other.key) > to_lower(key); });
      found = text.settings.insert(after, {std::string(key), "(null)"});
    }
    if (found->value == "(null)") found->value = std::move(value);
  };
  for (auto& [key, value] : settings_of(host.site.config.retention)) fill_in(key, std::move(value));
  fill_in("BOOT_TIME", format_instant(host.start_time));
  fill_in("NEXT_JOB_ID", std::to_string(std::max(state.counters.next_job_id, state.config->first_job_id)));
  if (host.rest && !host.rest->url().empty()) fill_in("REST_URL", host.rest->url());
  fill_in("SlurmctldHost", host.name);
  fill_in("SlurmUser", host.site.own_user);
  fill_in("StateSaveLocation", std::string(folder_of(host.options.store_path)));
  session->reply(text);
}

void answer(const SessionPtr& session, const wire::GetScript& request) {
  auto& service = session->service;
  const bool environment = request.environment;
  HistoryScan::start(service.engine, session->actor(), {{.jobs = {request.job}}},
                     [&service, session, environment](const auto& scan) {
                       service.engine.in_background(
                           [&host = service.host, scan, environment, actor = session->actor()] {
                             return read_script(*scan, *host.history, actor, environment);
                           },
                           [session](const wire::Reply& reply) { session->reply(reply); });
                     });
}

}  // namespace sluice::controller
