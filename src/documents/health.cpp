#include "documents/health.h"

#include <memory>
#include <utility>

#include "base/text.h"
#include "documents/node_standing.h"
#include "render/node_state.h"

namespace sluice::documents {
namespace {

using namespace render;

constexpr Names kOutcomes{"pending,passed,failed,error,skipped,cancelled"};

// Each page was decoded for us alone.
wire::HealthListing& listing_in(const wire::HealthPage& page) {
  return const_cast<wire::HealthListing&>(*page.listing);
}

const Object<CheckView>& check_schema() {
  using R = const CheckRun&;
  static const Object<CheckRun> run{
      "check_run",
      {
          {"job_id", "Its job, or 0 if none could be submitted", [](R r) { return r.job; }},
          {"nodes", "Its nodes", [](R r) -> auto& { return r.nodes; }},
          {"outcome", "How it ended", kOutcomes, [](R r) { return outcome_name(r.outcome); }},
          {"message", "Its last line", [](R r) -> auto& { return r.message; }},
          {"submit_time", "When it was submitted", [](R r) { return r.submit_time; }},
          {"end_time", "When it ended, or 0", [](R r) { return r.end_time; }},
      }};
  using C = const CheckView&;
  static const Object<CheckView> schema{
      "health_check",
      {
          {"name", "Its name", [](C c) -> auto& { return c.check.name(); }},
          {"active", "Whether it runs as a job", [](C c) { return c.check.kind == CheckKind::Active; }},
          {"when", "Its occasions", [](C c) { return occasions_of(c.check); }},
          {"cause", "The cause of its holds", [](C c) -> auto& { return c.check.cause; }},
          {"gates", "Whether a new node must pass it", [](C c) { return c.check.gates; }},
          {"condition", "Broken if it fails on too many nodes to be believed",
           Names{"ok,failing,erring,broken,suspended"}, [](C c) { return condition_of(c); }},
          {"nodes", "How many it is for", [](C c) { return c.nodes; }},
          {"passing", "Those that passed its last run", [](C c) { return c.passing; }},
          {"failing", "Those that failed it", [](C c) { return c.failing; }},
          {"erring", "Those that it could not judge", [](C c) { return c.erring; }},
          {"next_run", "By its schedule, or 0", [](C c) { return c.next_run; }},
          {"runs", "Its jobs, newest first", run, [](C c) { return runs_of(c); }},
      }};
  return schema;
}

const Object<CareView>& node_schema() {
  using H = const NodeHold&;
  static const Object<NodeHold> hold{
      "node_hold",
      {
          {"owner", "Who lifts it", [](H h) -> auto& { return h.owner; }},
          {"cause", "What picks its cure", [](H h) -> auto& { return h.cause; }},
          {"reason", "In words", [](H h) -> auto& { return h.reason; }},
          {"user", "Who put it", [](H h) -> auto& { return h.user; }},
          {"since", "When", [](H h) { return h.since; }},
          {"machine", "The one that had the fault, if it ends with that", [](H h) -> auto& { return h.machine; }},
      }};
  using F = const Finding&;
  static const Object<Finding> finding{
      "check_finding",
      {
          {"check", "The check", [](F f) -> auto& { return f.check; }},
          {"outcome", "Of its last run", kOutcomes, [](F f) { return outcome_name(f.outcome); }},
          {"message", "That run's last line", [](F f) -> auto& { return f.message; }},
          {"since", "The first run with this outcome, or 0", [](F f) { return f.since; }},
          {"due", "Whether a job is wanted or under way", [](F f) { return f.due != 0; }},
      }};
  using E = const CareEvent&;
  static const Object<CareEvent> event{"health_event",
                                       {
                                           {"time", "When", [](E e) { return e.time; }},
                                           {"kind", "What about", Names{"held,lifted,check,cure,reboot,machine"},
                                            [](E e) { return event_kind_name(e.kind); }},
                                           {"text", "What", [](E e) -> auto& { return e.text; }},
                                       }};
  using T = const Treatment&;
  static const Object<Treatment> treatment{
      "node_cure",
      {
          {"cause", "What it is for", [](T t) -> auto& { return t.cause; }},
          {"cure", "The present one", Names{"drain,check,reboot,replace,return"},
           [](T t) { return cure_name(t.cure); }},
          {"stage", "How far it is", Names{"waiting,emptying,acting,verifying,given-up"},
           [](T t) { return stage_name(t.stage); }},
          {"since", "When that stage began", [](T t) { return t.since; }},
      }};
  using N = const CareView&;
  static const Object<CareView> schema{
      "node_health",
      {
          {"name", "Its name", [](N n) -> auto& { return n.standing.name; }},
          {"state", "As sinfo shows it", [](N n) { return long_state(view_of(n.standing)); }},
          {"reason", "As sinfo shows it", [](N n) -> auto& { return n.standing.reason; }},
          {"machine", "The identity of its host", [](N n) -> auto& { return n.machine; }},
          {"outlook", "What happens next, in words", [](N n) -> auto& { return n.outlook; }},
          {"holds", "Oldest first", hold, [](N n) -> auto& { return n.care.holds; }},
          {"findings", "What each check last found", finding, [](N n) -> auto& { return n.care.findings; }},
          {"healing", "The cure that it gets", treatment, [](N n) -> auto& { return n.care.treatment; }},
          {"history", "Oldest first; only for nodes that were named", event,
           [](N n) -> auto& { return n.care.history; }},
      }};
  return schema;
}

}  // namespace

Result<wire::HealthListing> read_health(wire::Client& client, wire::HealthQuery query) {
  const auto page =
      client.gather<wire::HealthPage>(wire::ListHealth{std::make_shared<wire::HealthQuery>(std::move(query))},
                                      [](wire::HealthPage& all, wire::HealthPage& next) {
                                        wire::move_to_end(listing_in(all).nodes, listing_in(next).nodes);
                                      });
  if (!page) return fail(page.error());
  return std::move(listing_in(*page));
}

const Object<wire::HealthListing>& health_reply() {
  using L = const wire::HealthListing&;
  static const Object<wire::HealthListing> schema{
      "health_resp",
      {
          {"healing", "The nodes that are being cured", [](L l) { return l.healing; }},
          {"max_healing", "How many may be", [](L l) { return l.max_healing; }},
          {"checks", "The site's checks", check_schema(), [](L l) -> auto& { return l.checks; }},
          {"nodes", "Those that were named, or else those that need attention", node_schema(),
           [](L l) -> auto& { return l.nodes; }},
      }};
  return schema;
}

std::vector<std::string> occasions_of(const Check& check) {
  const auto& when = check.when;
  const std::pair<bool, std::string> all[] = {{when.periodic, format("{}s", check.interval)},
                                              {when.before_job, "before"},
                                              {when.after_job, "after"},
                                              {when.start, "start"},
                                              {when.boot, "boot"},
                                              {when.join, "join"},
                                              {!check.schedule.empty(), check.schedule}};
  std::vector<std::string> occasions;
  for (const auto& [holds, name] : all) {
    if (holds) occasions.push_back(name);
  }
  return occasions;
}

std::string_view condition_of(const CheckView& view) {
  if (view.check.suspended) return "suspended";
  if (view.distrusted) return "broken";
  return view.failing != 0 ? "failing" : view.erring != 0 ? "erring" : "ok";
}

std::vector<CheckRun> runs_of(const CheckView& view) {
  std::vector<CheckRun> runs(view.log.running.rbegin(), view.log.running.rend());
  runs.insert(runs.end(), view.log.ended.rbegin(), view.log.ended.rend());
  return runs;
}

}  // namespace sluice::documents
