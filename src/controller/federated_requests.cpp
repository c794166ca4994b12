#include "controller/federated_requests.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "controller/pages.h"
#include "controller/peers.h"
#include "controller/visits.h"
#include "core/federation.h"
#include "core/privacy.h"
#include "wire/client.h"

namespace sluice::controller {
namespace {

// The command's own -M, then the origin, then the holder. More would go round while the two disagree.
constexpr std::uint32_t kMostHops = 3;
// In a federation's listing, keys have their cluster's index up here, unless that is the one that was asked.
constexpr unsigned kKeyBits = 56;

bool is_reachable(const Service& service, std::string_view name) {
  return service.peers && service.peers->route_to(name) != nullptr;
}

// The origin's word ends a job as surely as the holder's does, though later.
bool can_wait_for_the_link(const Cancel& request) { return !request.signal && request.sibling.empty(); }
bool can_wait_for_the_link(const auto& /*request*/) { return false; }

template <class Change>
struct Routing : std::enable_shared_from_this<Routing<Change>> {
  SessionPtr session;
  std::string token;
  Change request;
  AfterRouting<Change> then;
  std::map<std::string, std::vector<JobRef>> by_cluster;
  std::vector<JobOutcome> outcomes;

  void go_on() {
    if (by_cluster.empty()) return then(std::nullopt, std::move(outcomes));
    // This cluster's own have the empty name, and so come last.
    auto next = by_cluster.extract(std::prev(by_cluster.end()));
    auto part = request;
    part.filter.jobs = next.mapped();
    if (next.key().empty()) return then(std::move(part), std::move(outcomes));
    change_at(session, next.key(), token, {.body = std::move(part)},
              [self = this->shared_from_this(), refs = std::move(next.mapped())](wire::Reply reply) {
                auto answer = wire::Client::as<wire::Outcomes>(
                    std::holds_alternative<Error>(reply) ? fail(std::get<Error>(reply)) : Result<wire::Reply>(reply));
                if (answer) wire::move_to_end(self->outcomes, answer->jobs);
                for (const auto& ref : answer ? std::vector<JobRef>() : refs)
                  self->outcomes.push_back({to_string(ref), answer.error()});
                self->go_on();
              });
  }
};

JobKey marked(JobKey key, std::uint64_t index) { return JobKey{std::to_underlying(key) | index << kKeyBits}; }
std::uint32_t mark_of(JobKey key) { return std::to_underlying(key) >> kKeyBits; }

bool knows_job(const SessionPtr& session, const wire::ListJobs& request) {
  auto& state = session->service.engine.state();
  if (request.filter.jobs.size() != 1) return true;
  const JobId id = request.filter.jobs.front().id;
  return state.jobs.id_in_use(id) && !core::Sight(state, session->actor()).hides_job(state, id);
}

// Each page says that more follow. `then` is called once the last has been read.
void send_own_part(const SessionPtr& session, const wire::ListJobs& request, const std::function<void()>& then) {
  auto& state = session->service.engine.state();
  const auto next = job_pages(session, request);
  const auto make = [next, view = request.view, with_hidden = request.with_hidden,
                     name = state.config->node.cluster_name,
                     index = request.for_sibling ? state.clusters->own_index : 0] {
    auto page = next();
    std::erase_if(page.jobs, [&](const JobView& one) {
      if (view == wire::FederationView::Siblings) return runs_elsewhere(*one.job) && !with_hidden;
      return runs_elsewhere(*one.job) || is_idle_copy(*one.job);
    });
    for (auto& one : page.jobs) {
      one.cluster = name;
      if (index == 0) continue;
      auto job = std::make_shared<JobRecord>(*one.job);
      job->key = marked(job->key, index);
      if (job->array) job->array->first_key = marked(job->array->first_key, index);
      one.job = std::move(job);
    }
    for (auto& step : page.steps) step.attempt.job = marked(step.attempt.job, index);
    return page;
  };
  const auto step = [weak = std::weak_ptr(session), make, then](const auto& again) -> void {
    const auto self = weak.lock();
    if (!self) return;
    auto page = make();
    const bool more = std::exchange(page.more, true);
    self->service.engine.when_durable([self, again, more, then, frame = wire::encode(wire::Reply{std::move(page)})] {
      self->send_page(frame, more ? net::Callback([again] { again(again); }) : then);
    });
  };
  step(step);
}

// If the command goes away without reading, the other cluster must not wait for it.
struct HeldChannel {
  explicit HeldChannel(net::ConnectionPtr paused) : channel(std::move(paused)) {}
  HeldChannel(const HeldChannel&) = delete;
  ~HeldChannel() {
    if (channel) channel->close();
  }
  net::ConnectionPtr channel;
};

struct Tour : std::enable_shared_from_this<Tour> {
  std::weak_ptr<Session> session;
  wire::ListJobs request;
  std::deque<ClusterRecord> left;
  bool found = false;

  void go_on() {
    const auto self = session.lock();
    if (!self) return;
    if (left.empty()) return self->reply(found ? wire::Reply{wire::JobPage{}} : Error{ErrorCode::InvalidJobId});
    const auto member = std::move(left.front());
    left.pop_front();
    auto part = request;
    part.for_sibling = true;
    const bool resumes = mark_of(request.after) == member.federation_index;
    part.after = resumes ? JobKey{std::to_underlying(request.after) % (std::uint64_t{1} << kKeyBits)} : JobKey::None;
    ask_cluster(self, member.name, {.body = std::move(part)},
                [tour = shared_from_this()](const Result<std::string_view>& frame, const net::ConnectionPtr& channel) {
                  return tour->take(frame, channel);
                });
  }

  bool take(const Result<std::string_view>& frame, const net::ConnectionPtr& channel) {
    // A page is passed on as it is. Anything else is short, and ends that cluster's part.
    constexpr std::size_t kLongestEnd = 1024;
    const auto self = session.lock();
    if (!self) return false;
    auto reply = !frame ? wire::Reply{frame.error()}
                 : frame->size() > kLongestEnd
                     ? wire::Reply{wire::JobPage{}}
                     : wire::decode<wire::Reply>(*frame).value_or(Error{ErrorCode::Malformed});
    if (std::holds_alternative<wire::JobPage>(reply)) {
      channel->pause(true);
      self->send_page(std::string(*frame), [held = std::make_shared<HeldChannel>(channel)] {
        std::exchange(held->channel, nullptr)->pause(false);
      });
      return true;
    }
    const auto* error = std::get_if<Error>(&reply);
    found = found || error == nullptr;
    // A cluster that does not know the caller has none of the caller's jobs.
    const bool goes_on =
        error == nullptr || error->code == ErrorCode::InvalidJobId || error->code == ErrorCode::AccessDenied;
    goes_on ? go_on() : self->reply(reply);
    return false;
  }
};

}  // namespace

bool names_federated_jobs(const JobFilter& filter) {
  return std::ranges::any_of(filter.jobs, [](const JobRef& ref) { return origin_index(ref.id) != 0; });
}

template <class Change>
void route_change(const SessionPtr& session, const std::string& token, Change request, AfterRouting<Change> then) {
  auto& service = session->service;
  auto& state = service.engine.state();
  const auto routing = std::make_shared<Routing<Change>>();
  for (auto& ref : std::exchange(request.filter.jobs, {})) {
    auto cluster = session->via().hops < kMostHops ? core::cluster_in_charge(state, ref.id) : "";
    const auto* job = state.jobs.find(ref.id);
    const bool is_origin = job != nullptr && runs_elsewhere(**job);
    if (is_origin && !ref.step && !is_reachable(service, cluster) && can_wait_for_the_link(request)) cluster.clear();
    routing->by_cluster[cluster].push_back(std::move(ref));
  }
  routing->session = session;
  routing->token = token;
  routing->request = std::move(request);
  routing->then = std::move(then);
  routing->go_on();
}

template void route_change(const SessionPtr&, const std::string&, Cancel, AfterRouting<Cancel>);
template void route_change(const SessionPtr&, const std::string&, ControlJobs, AfterRouting<ControlJobs>);
template void route_change(const SessionPtr&, const std::string&, UpdateJobs, AfterRouting<UpdateJobs>);

bool pass_to_its_cluster(const SessionPtr& session, const wire::Request& request) {
  auto& state = session->service.engine.state();
  std::string cluster;
  if (const auto* open = std::get_if<wire::OpenJob>(&request.body);
      open != nullptr && origin_index(open->job.id) != 0) {
    const auto* job = state.jobs.find(open->job.id);
    if (job == nullptr || is_idle_copy(**job)) cluster = core::cluster_in_charge(state, open->job.id);
    if (job != nullptr && runs_elsewhere(**job)) cluster = federation_of(**job)->holder;
  } else if (const auto* wait = std::get_if<wire::WaitForJobs>(&request.body); wait != nullptr && !wait->jobs.empty()) {
    const auto* origin = core::origin_of(state, wait->jobs.front().id);
    const auto is_its = [&](const JobRef& ref) { return core::origin_of(state, ref.id) == origin; };
    if (!std::ranges::all_of(wait->jobs, is_its)) {
      session->reply(Error{ErrorCode::NotSupported, "wait for the jobs of one cluster at a time"});
      return true;
    }
    if (origin != nullptr) cluster = origin->name;
  }
  if (cluster.empty() || session->via().hops >= kMostHops) return false;
  pass_on(session, cluster, request);
  return true;
}

bool list_federation(const SessionPtr& session, wire::ListJobs& request) {
  using enum wire::FederationView;
  auto& service = session->service;
  auto& state = service.engine.state();
  if (request.for_sibling) {
    send_own_part(session, request, [weak = std::weak_ptr(session), known = knows_job(session, request)] {
      if (const auto self = weak.lock())
        self->reply(known ? wire::Reply{wire::Done{}} : Error{ErrorCode::InvalidJobId});
    });
    return true;
  }
  if (state.clusters->own_index == 0 || request.view == Local) return false;
  const bool is_usual = request.view == Usual && !state.config->several_clusters.federated_view;
  bool is_all_here = true;
  for (const auto& ref : request.filter.jobs) {
    const auto* job = state.jobs.find(ref.id);
    const auto cluster = core::cluster_in_charge(state, ref.id);
    is_all_here = is_all_here && cluster.empty() && (job == nullptr || !runs_elsewhere(**job));
    // Tools take a job that is not listed for one that has ended.
    if (cluster.empty() || is_reachable(service, cluster)) continue;
    session->reply(Error{.detail = format("cluster {} has job {}, and does not answer", cluster, ref.id)});
    return true;
  }
  if (is_usual && is_all_here) return false;
  const auto tour = std::make_shared<Tour>();
  tour->session = session;
  tour->request = request;
  tour->found = knows_job(session, request);
  for (const auto& member : state.clusters->federation) {
    if (member.federation_index >= mark_of(request.after) && is_reachable(service, member.name))
      tour->left.push_back(member);
  }
  mark_of(request.after) != 0 ? tour->go_on() : send_own_part(session, request, [tour] { tour->go_on(); });
  return true;
}

}  // namespace sluice::controller
