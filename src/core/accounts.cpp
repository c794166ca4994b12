#include "core/accounts.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "accounting/changes.h"
#include "accounting/listing.h"
#include "core/configure.h"
#include "core/private_accounts.h"
#include "core/shared_accounts.h"
#include "core/usage.h"
#include "model/job_tres.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

constexpr std::size_t kMaxBlockersNamed = 20;

// An association stays while it has jobs, and a QOS while it has running ones.
Result<> check_jobs(State& state, const AccountRecords& changed) {
  std::set<std::uint32_t> users;
  for (const auto& association : changed.associations) {
    if (association->deleted) users.insert(summary_hash(association->user));
  }
  const bool deletes_qos = std::ranges::any_of(changed.qos, [](const auto& qos) { return qos->deleted; });
  if (users.empty() && !deletes_qos) return {};
  std::vector<std::string> lines;
  for (const auto& [key, entry] : state.jobs.all()) {
    const auto& summary = entry.summary;
    if (summary.finished || (!users.contains(summary.user_hash) && !(deletes_qos && summary.holds_nodes))) continue;
    const JobPtr job = wire::unpack(entry);
    const auto* association = state.directory.association(job->association);
    const auto* qos = state.directory.qos(job->qos);
    const bool loses_qos = qos != nullptr && qos->deleted && is_active(job->state);
    if (is_over(job->state) || (!loses_qos && (association == nullptr || !association->deleted))) continue;
    lines.push_back(format(" JobID = {:10} A = {:10} U = {}", display_id(*job), job->spec->account, job->owner.user));
    if (lines.size() == kMaxBlockersNamed) break;
  }
  if (lines.empty()) return {};
  return fail(format("Error with request: Job(s) active, cancel job(s) before remove\n{}", join(lines, "\n")));
}

void take_effect(State& state, const accounting::Applied& applied) {
  follow_directory(state, applied.records);
  share_changes(state, applied.records);
  for (const auto& [of_qos, id, usage] : applied.usage) {
    set_usage(state, of_qos ? accounting::Holder::Qos : accounting::Holder::Association, id,
              static_cast<double>(usage));
  }
  if (!applied.records.resources.empty() || state.config_outdated) rebuild(state);
}

accounting::ChangeContext context_for(State& state, const Actor& actor) {
  return {.user = actor.identity.user,
          .level = actor.admin         ? AdminLevel::Administrator
                   : actor.is_operator ? AdminLevel::Operator
                                       : AdminLevel::None,
          .now = state.now,
          .tracked = &state.config->accounting.tracked,
          .approve = [&state](const accounting::Applied& applied) -> Result<> {
            SLUICE_TRY(check_members_stay(state, applied.records));
            return check_jobs(state, applied.records);
          }};
}

}  // namespace

void restore_accounts(State& state, const AccountRecords& stored) {
  auto& directory = state.directory;
  const auto& name = state.site.node.cluster_name;
  directory.put_all(stored);
  if (stored.size() == 0) {
    state.batch.accounts = accounting::first_records(name);
  } else if (const auto* own = directory.cluster(kOwnCluster); own != nullptr && own->name != name) {
    auto renamed = std::make_shared<ClusterRecord>(*own);
    renamed->name = name;
    state.batch.accounts.clusters.push_back(std::move(renamed));
  }
  directory.put_all(state.batch.accounts);
}

Result<AccountsChanged> change_accounts(State& state, const Actor& actor, const ChangeAccounts& request) {
  // Names in the directory are in lower case, and a login that differs in case is somebody else's.
  if (!actor.admin && (actor.identity.user != to_lower(actor.identity.user) || !actor.confined_to_node.empty())) {
    return fail(ErrorCode::AccessDenied);
  }
  auto applied = accounting::apply(state.directory, context_for(state, actor), request);
  if (!applied) return fail(applied.error());
  AccountRecords::each_list([](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); },
                            state.batch.accounts, applied->records);
  for (auto& transaction : applied->transactions) {
    state.note("accounts changed by {}: {}", actor.identity.user, transaction.action);
    state.batch.transactions.push_back(std::move(transaction));
  }
  if (applied->records.size() != 0 || !applied->usage.empty()) take_effect(state, *applied);
  return std::move(applied->answer);
}

Result<> try_accounts(State& state, const Actor& actor, ChangeAccounts request, const std::vector<Tres>& tracked,
                      AccountRecords& touched) {
  auto context = context_for(state, actor);
  context.tracked = &tracked;
  context.approve = [&touched, approve = context.approve](const accounting::Applied& applied) {
    touched = applied.records;
    return approve(applied);
  };
  request.dry_run = true;
  SLUICE_TRY(accounting::apply(state.directory, context, request));
  return {};
}

Result<AccountPage> list_accounts(const State& state, const Actor& actor, const ListAccounts& request) {
  if (request.for_dump && !actor.operates())
    return fail("Your user does not have sufficient privileges to dump clusters.");
  auto page = accounting::list(state.directory, request);
  if (!page) return page;
  censor(Sight(state, actor, Sight::Of::Records), state.directory, request.entity, *page);
  const auto& config = *state.config;
  auto& own = page->own_cluster;
  own.tracked = config.accounting.tracked;
  own.tracks_wckeys = config.accounting.track_wckeys;
  if (request.entity != Entity::Cluster) return page;
  std::vector<NodeIndex> nodes(config.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  own.nodes = fold_nodes(config, nodes);
  auto tres = tres_of(config, nodes);
  for (const auto& license : config.licenses) {
    for (const auto& layer : license.layers) count_of(tres, {TresType::License, license.name}) += layer.count;
  }
  own.tres = only_tracked(config, tres);
  own.controller_port = config.daemons.controller_port;
  return page;
}

void grant_rights(const State& state, Actor& actor) {
  const User* user = state.directory.find_user(actor.identity.user);
  if (actor.admin || !actor.confined_to_node.empty() || user == nullptr || user->name != actor.identity.user) return;
  actor.admin = actor.appointed = user->level == AdminLevel::Administrator;
  actor.is_operator = user->level == AdminLevel::Operator;
  if (state.directory.grants_rights()) actor.directory = &state.directory;
}

void add_remote_licenses(const accounting::Directory& directory, ClusterConfig& config) {
  for (const auto& resource : directory.resources()) {
    if (!resource || resource->deleted || find_license(config.licenses, license_name(*resource)) != nullptr) continue;
    const auto share = std::ranges::find(resource->shares, kOwnCluster, &ResourceShare::cluster);
    if (share == resource->shares.end()) continue;
    const auto count = resource->absolute ? share->allowed : std::uint64_t{resource->count} * share->allowed / 100;
    config.licenses.push_back(
        {.name = license_name(*resource), .layers = {{.count = static_cast<std::uint32_t>(count)}}, .remote = true});
  }
}

}  // namespace sluice::core
