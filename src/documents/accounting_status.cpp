#include "documents/accounting_status.h"

#include <array>
#include <chrono>

#include "documents/diagnosis.h"

namespace sluice::documents {
namespace {

using namespace render;

struct Answer {
  std::string host;
  std::int64_t microseconds = 0;
};

const Object<Answer>& ping_schema() {
  using A = const Answer&;
  static const Object<Answer> ping{
      "slurmdbd_ping",
      {
          {"hostname", "The controller's host", [](A a) -> auto& { return a.host; }, kRequired},
          {"responding", "Whether it answered", [] { return true; }, kRequired},
          {"latency", "Microseconds until it did", [](A a) { return a.microseconds; }, kRequired},
          {"primary", "Whether it is the one in charge", [] { return true; }, kRequired},
          {"status", "Its answer, in words", [] { return "No error"; }, since(45)},
      }};
  static const Object<Answer> schema{"openapi_slurmdbd_ping_resp",
                                     {{"pings", "The one answer", ping, [](A a) { return std::array{a}; }, kRequired}}};
  return schema;
}

using Tally = wire::RequestTally;

Object<Tally> tally_schema(std::string_view slurm_name, std::string_view member, std::string_view about) {
  return {slurm_name,
          {
              {member, about, [](const Tally& t) -> auto& { return t.name; }},
              {"count", "How many requests there were", [](const Tally& t) { return t.count; }},
              {"time.average", "Microseconds that one took", [](const Tally& t) { return mean_duration(t); }},
              {"time.total", "Microseconds that all took", [](const Tally& t) { return t.duration; }},
          }};
}

const Object<wire::Period>& dbd_statistics_schema() {
  using P = const wire::Period&;
  constexpr std::string_view kNone = "Always 0: usage is never rolled up";
  static const Object<> rollup{"",
                               {{"count", kNone, types::integer()},
                                {"last_run", kNone, types::integer()},
                                {"duration.last", kNone, types::integer()},
                                {"duration.max", kNone, types::integer()},
                                {"duration.time", kNone, types::integer()}}};
  static const auto kind = tally_schema("stats_rpc", "rpc", "The kind of request");
  static const auto caller = tally_schema("stats_user", "user", "Who asked");
  static const Object<wire::Period> statistics{
      "stats_rec",
      {
          {"time_start", "Since when requests were counted", [](P p) { return p.since; }},
          {"rollups.hourly", kNone, rollup},
          {"rollups.daily", kNone, rollup},
          {"rollups.monthly", kNone, rollup},
          {"RPCs", "All of the controller's requests, by kind", kind, [](P p) -> auto& { return p.kinds; }},
          {"users", "The same by user", caller, [](P p) -> auto& { return p.callers; }},
      }};
  static const Object<wire::Period> schema{
      "openapi_slurmdbd_stats_resp",
      {{"statistics", "What was counted", statistics, [](P p) -> auto& { return p; }, kRequired}}};
  return schema;
}

}  // namespace

const Schema& accounting_ping_reply() { return ping_schema(); }

Result<> write_accounting_ping(wire::Client& client, Reply& reply) {
  const auto start = std::chrono::steady_clock::now();
  auto pong = client.ping();
  SLUICE_TRY(pong);
  const auto took = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
  return reply.write(ping_schema(), {std::move(pong->controller_host), took.count()});
}

const Schema& accounting_statistics_reply() { return dbd_statistics_schema(); }

Result<> write_accounting_statistics(wire::Client& client, Reply& reply) {
  const auto diagnosis = read_diagnosis(client);
  return diagnosis ? reply.write(dbd_statistics_schema(), diagnosis->since_reset) : fail(diagnosis.error());
}

}  // namespace sluice::documents
