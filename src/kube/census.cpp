#include "kube/census.h"

#include <algorithm>
#include <chrono>

#include "base/hostlist.h"
#include "config/value.h"
#include "wire/notices.h"

namespace sluice::kube {
namespace {

constexpr std::uint32_t kListenMs = 30'000;
constexpr std::chrono::milliseconds kRelistenPause{50};
// Holds, cures and findings can change with no event.
constexpr Milliseconds kHealthInterval = 2000;

NodeFacts facts_of(const NodeView& view, const std::string& feature) {
  const auto& record = view.record;
  NodeFacts facts{
      .power = record.power.stage,
      .is_responding = view.responding,
      .is_busy = view.allocated_cpus != 0 || view.completing,
      .is_down = record.down,
      .is_drained = record.drain,
      .needs_resume = (record.future && !view.registered) || (record.down && record.reason == "ResumeTimeout reached")};
  for (const auto& setting : record.definition) {
    if (setting.key == "Features") facts.is_ours = split_once(setting.value, ',').before == feature;
    if (setting.key == "Topology") facts.topology = setting.value;
    if (!config::has_name("NodeName|NodeHostname|NodeAddr|Topology", setting.key)) facts.keys.push_back(setting);
  }
  if (!facts.is_ours) facts.keys.clear();
  return facts;
}

// Page by page, so that no listing is held whole.
template <class Page>
Result<> read_pages(wire::Client& client, wire::RequestBody request, const std::function<void(const Page&)>& take) {
  auto page = client.ask<Page>(std::move(request));
  for (; page; page = wire::Client::as<Page>(client.receive_page())) {
    take(*page);
    if (!page->more) return {};
  }
  return fail(page.error());
}

Result<> read_care(wire::Client& client, std::string nodes,
                   const std::function<void(const wire::HealthListing&)>& take) {
  return read_pages<wire::HealthPage>(client, wire::ListHealth{std::make_shared<wire::HealthQuery>(std::move(nodes))},
                                      [&](const wire::HealthPage& page) { take(*page.listing); });
}

}  // namespace

Census::Census(ControllerLink& link, Bell& bell)
    : listener_([this, &link, &bell](const std::stop_token& stop) { listen(stop, link.client(), bell); }) {}

void Census::listen(const std::stop_token& stop, wire::Client client, Bell& bell) {
  using enum wire::NoticeKind;
  wire::NoticeQuery query{.filter = {.kinds = {NodeState, ClusterChanged}}};
  while (!stop.stop_requested()) {
    query.wait_ms = query.after ? kListenMs : 0;
    const auto page = client.ask<wire::NoticePage>(wire::ReadNotices{std::make_shared<wire::NoticeQuery>(query)});
    const bool has_gap = page ? !query.after || page->notices->gap != wire::StreamGap::None : query.after.has_value();
    query.after = page ? std::optional(page->notices->reached) : std::nullopt;
    if (has_gap) doubt_all();
    if (page) {
      for (const auto& notice : page->notices->all) notice.node ? doubt({notice.node->name}) : doubt_all();
    }
    if (has_gap || (page && !page->notices->all.empty())) bell.ring();
    if (!page) std::this_thread::sleep_for(kRelistenPause);
  }
}

void Census::doubt(const Texts& nodes) {
  const std::scoped_lock lock(mutex_);
  doubted_.insert(nodes.begin(), nodes.end());
}

void Census::doubt_all() {
  const std::scoped_lock lock(mutex_);
  doubts_all_ = true;
}

bool Census::has_doubts() {
  const std::scoped_lock lock(mutex_);
  return doubts_all_ || !doubted_.empty();
}

Result<> Census::refresh(wire::Client& client, const Blueprint& blueprint) {
  std::unique_lock lock(mutex_);
  const bool is_new_link = !std::exchange(is_known_, false);
  const bool reads_all = std::exchange(doubts_all_, false) || is_new_link;
  const auto doubted = std::exchange(doubted_, {});
  lock.unlock();
  const bool has_news = reads_all || !doubted.empty();
  const auto was_due = std::exchange(next_health_, kNever);
  if (has_news)
    SLUICE_TRY(read_nodes(client, blueprint, reads_all ? Texts() : Texts(doubted.begin(), doubted.end()), is_new_link));
  const bool is_due = has_news || now_ms() >= was_due;
  if (is_due) SLUICE_TRY(read_health(client));
  if (!is_due) next_health_ = was_due;
  is_known_ = true;
  return {};
}

Result<> Census::read_nodes(wire::Client& client, const Blueprint& blueprint, const Texts& names, bool is_new_link) {
  const auto now = now_ms();
  const auto feature = blueprint.feature();
  Nodes found;
  const wire::ListNodes request{.nodes = fold_hostlist(names), .with_hidden = true, .needs_states = true};
  SLUICE_TRY(read_pages<wire::NodePage>(client, request, [&](const wire::NodePage& page) {
    for (const auto& view : page.nodes) {
      auto& facts = found[view.record.name] = facts_of(view, feature);
      const auto* former = is_new_link ? nullptr : find_in(nodes_, view.record.name);
      facts.idle_since = former == nullptr || former->is_busy ? now : former->idle_since;
      facts.silent_since = former == nullptr || former->is_responding ? now : former->silent_since;
    }
  }));
  if (names.empty()) nodes_.clear();
  for (const auto& name : names) nodes_.erase(name);
  nodes_.merge(found);
  return {};
}

Result<> Census::read_health(wire::Client& client) {
  bool has_drained = false;
  for (auto& [name, node] : nodes_) {
    has_drained = has_drained || node.is_drained;
    node.own_hold.clear();
    node.is_gated = false;
    node.cure = 0;
  }
  checks_.clear();
  const auto gates = [&](const NodeHold& hold) {
    return std::ranges::any_of(checks_, [&](const CheckView& view) {
      return view.check.gates && split_once(hold.owner, ':').after == view.check.name();
    });
  };
  SLUICE_TRY(read_care(client, "", [&](const wire::HealthListing& page) {
    checks_.insert(checks_.end(), page.checks.begin(), page.checks.end());
    for (const auto& view : page.nodes) {
      const auto node = nodes_.find(view.standing.name);
      if (node == nodes_.end()) continue;
      const auto& treatment = view.care.treatment;
      const bool is_replaced = treatment && treatment->cure == Cure::Replace && treatment->stage == CureStage::Acting;
      if (is_replaced) node->second.cure = treatment->since;
      for (const auto& hold : view.care.holds) {
        if (hold.owner == kHoldOwner) node->second.own_hold = hold.reason;
        if (is_replaced && hold.owner == treatment->owner) node->second.cure_reason = hold.reason;
        if (gates(hold)) node->second.is_gated = true;
      }
    }
  }));
  next_health_ = has_drained || !checks_.empty() ? now_ms() + kHealthInterval : kNever;
  return {};
}

Result<std::set<std::string>> nodes_with_jobs(wire::Client& client, Texts nodes) {
  using enum JobState;
  std::ranges::sort(nodes);
  std::set<std::string> busy;
  const wire::ListJobs request{.filter = {.nodes = nodes, .states = {Running, Suspended, Completing, Configuring}},
                               .with_hidden = true,
                               .view = wire::FederationView::Local};
  SLUICE_TRY(read_pages<wire::JobPage>(client, request, [&](const wire::JobPage& page) {
    for (const auto& view : page.jobs) {
      for (const auto& share : view.job->allocation.shares) busy.insert(share.node);
    }
  }));
  std::erase_if(busy, [&](const std::string& node) { return !std::ranges::binary_search(nodes, node); });
  return busy;
}

Result<Texts> confirm_vacant(wire::Client& client, const Texts& nodes) {
  std::set vacant(nodes.begin(), nodes.end());
  const wire::ListNodes request{.nodes = fold_hostlist(nodes), .with_hidden = true, .needs_states = true};
  SLUICE_TRY(read_pages<wire::NodePage>(client, request, [&](const wire::NodePage& page) {
    for (const auto& view : page.nodes) {
      if (!view.record.drain && view.record.power.stage != PowerStage::Stopping) vacant.erase(view.record.name);
    }
  }));
  const auto busy = nodes_with_jobs(client, nodes);
  if (!busy) return fail(busy.error());
  std::erase_if(vacant, [&](const std::string& node) { return busy->contains(node); });
  return Texts(vacant.begin(), vacant.end());
}

}  // namespace sluice::kube
