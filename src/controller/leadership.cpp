#include "controller/leadership.h"

#include <mimalloc.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "controller/hooks.h"
#include "log/log.h"
#include "model/hooks.h"
#include "store/history_reader.h"
#include "store/move.h"

namespace sluice::controller {

namespace {

// Longer than a silent controller counts as up.
constexpr std::int64_t kStandbysStopMs = 5000;

// Two that were started by mistake with one configuration have one name, so that the second is refused.
std::string own_name(const Host& host) {
  const auto& all = host.site.config.daemons.controllers;
  return !host.options.name.empty() ? host.options.name : all.empty() ? "controller" : all.front().name;
}

std::vector<std::string> controller_names(const Host& host, const std::string& own) {
  std::vector<std::string> names;
  std::ranges::transform(host.site.config.daemons.controllers, std::back_inserter(names), &ControllerHost::name);
  return names.size() > 1 ? names : std::vector{own};
}

std::vector<wire::ControllerStatus> statuses(const Host& host, const std::string& own,
                                             const store::Standing& standing) {
  std::vector<wire::ControllerStatus> all;
  for (const auto& name : controller_names(host, own)) {
    all.push_back({name, std::ranges::count(standing.up, name) != 0, name == standing.leader});
  }
  if (all.size() == 1) all.front().host = host.name;
  return all;
}

Result<StoredState> open_and_load(Host& host, const std::optional<store::Term>& term) {
  auto store = store::open_store(host.location, term);
  if (!store) return fail(store.error());
  host.store = std::move(*store);
  return host.store->load();
}

std::optional<Site> site_from_files(const Options& options) {
  auto site = read_site_to_serve(options);
  if (site) return std::move(*site);
  log::error("the configuration stays as it was: {}", describe(site.error()));
  return std::nullopt;
}

Result<> open_history(Host& host) {
  auto reader = store::open_history_reader(host.location);
  if (!reader) return fail(reader.error());
  host.history = std::move(*reader);
  return {};
}

}  // namespace

Leadership::Leadership(Host& host, OnChange on_change)
    : host_(host), on_change_(std::move(on_change)), name_(own_name(host)) {}

Leadership::~Leadership() { host_.location.hang_up(); }

Result<> Leadership::start() {
  const auto names = controller_names(host_, name_);
  SLUICE_TRY(store::check_not_left_behind(host_.location));
  if (!host_.location.is_shared()) {
    if (std::ranges::count(names, name_) != 0 && name_ != names.front()) {
      return fail(format("{} is a further SlurmctldHost, and a standby needs a store that StoreUrl names", name_));
    }
    auto state = open_and_load(host_, std::nullopt);
    SLUICE_TRY(state ? open_history(host_) : fail(state.error()));
    host_.controllers = statuses(host_, name_, {.leader = names.front(), .up = {names.front()}});
    programs_.announce_and_wait(true);
    return lead(std::move(*state));
  }
  SLUICE_TRY(open_history(host_));
  host_.hand_over = [this](const std::string& successor) { name_successor(successor); };
  const auto& config = host_.site.config;
  election_.emplace(
      host_.loop, host_.location, store::Candidate{config.node.cluster_name, name_, names, config.controller_timeout},
      Election::Hooks{[this](const auto& news) { on_news(news); }, [this](const auto& why) { stop(why); }});
  return {};
}

// The lease lasts until the process ends, so no other controller begins before the program has ended.
void Leadership::retire() {
  has_retired_ = true;
  in_term_ = false;
  shutdown_deadline_.reset();
  if (hooks_of(host_.site.config).primary_off_program.empty()) return;
  host_.location.hang_up();
  recovery_.reset();
  programs_.announce_and_wait(false);
}

// The leader stops last, so that no standby takes over.
void Leadership::name_successor(const std::string& successor) {
  election_->name_successor(successor);
  if (successor == store::kNoSuccessor)
    shutdown_deadline_ = host_.loop.after(kStandbysStopMs, [this] { host_.loop.stop(); });
}

void Leadership::on_news(const Election::News& news) {
  if (has_retired_) return;
  const auto& standing = news.standing;
  if (standing.all_stop && !standing.term) {
    log::info("{} is shutting the controllers down", standing.leader);
    return host_.loop.stop();
  }
  if (shutdown_deadline_) return standing.up.size() > 1 && standing.term ? void() : host_.loop.stop();
  const auto before = std::exchange(host_.controllers, statuses(host_, name_, standing));
  if (Service* serving = service()) announce_standbys(*serving, before);
  if (in_term_ && (!standing.term || news.turn != turn_)) {
    log::warning("this controller has lost the lease");
    end_term();
  }
  if (std::exchange(leader_, standing.leader) != standing.leader && stands_by()) {
    log::info("standing by, while {} leads", leader_);
    tell_change();
  }
  if (standing.term && std::exchange(turn_, news.turn) != news.turn) begin_term(*standing.term);
  if (!in_term_ || standing.successor.empty()) return;
  log::info("handing over to {}", standing.successor);
  hand_over();
}

void Leadership::begin_term(const store::Term& term) {
  in_term_ = true;
  log::info("this controller has the lease, number {}", term.epoch);
  // The files may have been put in force by another controller. If none has led since, an edit waits for its
  // reconfigure.
  const bool has_stood_by = std::exchange(last_epoch_, term.epoch) != term.epoch - 1;
  host_.writer.add([this, &host = host_, term, turn = turn_, has_stood_by] {
    auto state = open_and_load(host, term);
    auto site = has_stood_by ? site_from_files(host.options) : std::nullopt;
    host.loop.post([this, turn, state = std::move(state), site = std::move(site)]() mutable {
      if (!in_term_ || turn != turn_) return;
      if (!state) return end_term(state.error());
      if (site) {
        host_.site = std::move(*site);
        publish_plugins(host_.options, host_.site);
      }
      take_office(std::move(*state));
    });
  });
}

void Leadership::take_office(StoredState state) {
  programs_.announce(true, [this, turn = turn_, state = std::make_shared<StoredState>(std::move(state))] {
    if (!in_term_ || turn != turn_) return;
    if (const auto led = lead(std::move(*state)); !led) stop(led.error());
  });
}

Result<> Leadership::lead(StoredState state) {
  log::info("controller of cluster {} starts with {} nodes and {} job records", host_.site.config.node.cluster_name,
            host_.site.config.nodes.size(), state.jobs.size());
  recovery_.emplace(host_, Recovery::Hooks{[this](const Error& error) { election_ ? end_term(error) : stop(error); },
                                           [this](const Error& error) { stop(error); }});
  SLUICE_TRY(recovery_->serve(std::move(state)));
  announce_leadership(*service());
  return on_change_(*this);
}

// What has been asked so far still gets its answer.
void Leadership::hand_over() {
  auto* serving = service();
  if (serving == nullptr) return end_term();
  serving->engine.when_durable([this, &engine = serving->engine] { engine.soon([this] { end_term(); }); });
}

void Leadership::end_term(const std::optional<Error>& failure) {
  if (failure) log::error("store: {}; giving up the lease", describe(*failure));
  in_term_ = false;
  host_.location.hang_up();
  recovery_.reset();
  host_.writer.add([&host = host_] { host.store.reset(); });
  programs_.announce(false, [this, turn = turn_, failed = failure.has_value()] { election_->resign(turn, failed); });
  ::mi_collect(true);
  tell_change();
}

void Leadership::tell_change() {
  if (const auto told = on_change_(*this); !told) stop(told.error());
}

void Leadership::stop(const Error& error) {
  outcome_ = fail(error);
  host_.loop.stop();
}

}  // namespace sluice::controller
