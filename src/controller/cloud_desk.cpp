#include "controller/cloud_desk.h"

#include <algorithm>

#include "base/hex.h"
#include "controller/requests.h"
#include "core/cloud.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

constexpr std::int64_t kApplicantsPollMs = 20;
// A launch may have thousands waiting, and requests come between these.
constexpr std::size_t kApplicantsPerTurn = 256;
constexpr std::size_t kCloudCallsPerTurn = 64;
// Each signs a certificate.
constexpr std::size_t kVerdictsPerTurn = 2;
// Anybody who reaches the port can make the controller search, so few such searches run at once.
constexpr std::size_t kMaxStrangers = 8;

std::unexpected<Error> try_later() { return fail(ErrorCode::Unreachable); }

}  // namespace

CloudDesk::CloudDesk(Host& host, Engine& engine, Registrar& registrar)
    : host_(host),
      engine_(engine),
      registrar_(registrar),
      calls_(std::make_shared<net::Pacer>(host.loop, kCloudCallsPerTurn)),
      verdicts_(std::make_shared<net::Pacer>(host.loop, kVerdictsPerTurn)) {}

CloudDesk::~CloudDesk() {
  for (const auto& provider : providers_) {
    if (const auto alive = provider.lock()) alive->hang_up();
  }
}

Result<cloud::ClusterIdentity> CloudDesk::identity() {
  const auto authority = registrar_.authority();
  if (!authority) return fail(authority.error());
  const auto& config = *engine_.state().config;
  return cloud::ClusterIdentity{config.node.cluster_name, (*authority)->public_key(),
                                own_address(host_.options, config)};
}

CloudDesk::Provider CloudDesk::provider_for(const std::shared_ptr<const CloudSettings>& settings) {
  if (provider_ && provider_->settings() == settings) return provider_;
  auto cluster = identity();
  if (!cluster) {
    log::error("the cloud cannot be used: {}", describe(cluster.error()));
    return nullptr;
  }
  std::erase_if(providers_, [](const auto& provider) { return provider.expired(); });
  provider_ = std::make_shared<cloud::ComputeEngine>(settings, std::move(*cluster));
  providers_.push_back(provider_);
  return provider_;
}

void CloudDesk::carry_out(std::shared_ptr<const CloudCall> call) {
  calls_->run([this, call = std::move(call)] { begin(call); });
}

void CloudDesk::begin(const std::shared_ptr<const CloudCall>& call) {
  const auto task = std::make_shared<Task>(provider_for(call->settings), call);
  if (!task->provider) return;
  if (const auto* start = std::get_if<StartVms>(&task->call->what)) launches_[start->launch.id] = task;
  if (const auto* cancel = std::get_if<CancelLaunch>(&task->call->what)) {
    const auto launch = launches_.find(cancel->launch);
    if (launch == launches_.end()) return;
    launch->second->provider->carry_out(*task->call, task->progress);
    if (pauses_.erase(launch->second.get()) != 0) run(launch->second);
    return;
  }
  run(task);
}

void CloudDesk::run(const std::shared_ptr<Task>& task) {
  const auto& what = task->call->what;
  const bool removes = std::holds_alternative<RemoveVm>(what) || std::holds_alternative<RemoveCompanion>(what);
  engine_.on_worker(
      removes ? sweeper_ : launcher_, [task] { return task->provider->carry_out(*task->call, task->progress); },
      [this, task](cloud::Turn turn) {
        if (turn.again_ms) {
          pauses_[task.get()] = host_.loop.after(*turn.again_ms, [this, task] {
            run(task);
            pauses_.erase(task.get());
          });
          return;
        }
        if (const auto* start = std::get_if<StartVms>(&task->call->what)) launches_.erase(start->launch.id);
        if (auto& state = engine_.state(); turn.result && state.cloud)
          core::cloud_reports(state, std::move(*turn.result));
      });
}

bool CloudDesk::vouch(const wire::Enrol& request, Registrar::OnVouched then) {
  const auto& state = engine_.state();
  const auto name = std::string(split_once(request.name, '.').before);
  const auto is_open = [](const CloudNodeSet& set) { return set.kind != SetKind::Managed; };
  const auto expected = core::expected_vm(state, name);
  const bool is_stranger = !expected && expected.error() == core::Unexpected::NoVm;
  if (is_stranger && (!is_resource_name(name) || std::ranges::none_of(state.config->cloud->sets, is_open)))
    return false;
  auto& applicant = applicants_[name];
  if (applicant.then) applicant.then(try_later());
  applicant.proof = to_hex(store::digest_of(to_hex(request.secret)));
  applicant.then = std::move(then);
  if (consider(name) && !applicants_timer_) consider_applicants({});
  return true;
}

void CloudDesk::consider_applicants(std::string from) {
  const auto pause = from.empty() ? kApplicantsPollMs : 0;
  applicants_timer_ = host_.loop.after(pause, [this, from = std::move(from)] {
    auto next = applicants_.lower_bound(from);
    for (auto left = kApplicantsPerTurn; left != 0 && next != applicants_.end(); --left)
      consider(std::string(next++->first));
    if (applicants_.empty()) return applicants_timer_.reset();
    consider_applicants(next != applicants_.end() ? next->first : "");
  });
}

bool CloudDesk::consider(const std::string& name) {
  auto& applicant = applicants_.at(name);
  if (applicant.is_asked_after) return false;
  const auto& state = engine_.state();
  const auto provider = state.cloud ? provider_for(state.config->cloud) : nullptr;
  const auto expected = provider ? core::expected_vm(state, name) : std::unexpected(core::Unexpected::NotNow);
  if (!expected && expected.error() == core::Unexpected::NotYet) return true;
  if (!expected && (expected.error() == core::Unexpected::NotNow || strangers_ == kMaxStrangers)) {
    const bool is_refused = expected.error() == core::Unexpected::NotNow;
    applicants_.extract(name).mapped().then(is_refused ? fail(format("no VM is awaited for node {}", name))
                                                       : try_later());
    return false;
  }
  applicant.is_asked_after = true;
  strangers_ += expected ? 0 : 1;
  engine_.on_worker(
      doorkeeper_,
      [=] { return expected ? provider->read_proof(expected->vm, expected->worker) : provider->find_proof(name); },
      [this, name, is_managed = expected.has_value()](const Result<cloud::Proof>& proof) {
        verdicts_->run([this, name, proof, is_managed] { judge(name, proof, is_managed); });
      });
  return false;
}

void CloudDesk::judge(const std::string& name, const Result<cloud::Proof>& proof, bool is_managed) {
  strangers_ -= is_managed ? 0 : 1;
  const auto applicant = std::move(applicants_.extract(name).mapped());
  if (!proof) return applicant.then(fail(proof.error()));
  if (proof->digest != applicant.proof) return applicant.then(fail(format("VM {} has published another proof", name)));
  // The node may have had another VM since.
  const auto& state = engine_.state();
  const auto expected = state.cloud ? core::expected_vm(state, name) : std::unexpected(core::Unexpected::NotNow);
  const bool still_holds = is_managed ? expected && std::to_string(expected->vm.launch) == proof->vm
                                      : !expected && expected.error() == core::Unexpected::NoVm;
  if (!still_holds) return applicant.then(try_later());
  applicant.then(Registrar::Vouched{name, proof->vm, proof->is_login ? HostRole::Login : HostRole::Compute});
}

}  // namespace sluice::controller
