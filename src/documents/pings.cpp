#include "documents/pings.h"

#include <chrono>

#include "base/text.h"

namespace sluice::documents {
namespace {

using namespace render;

struct Ping {
  wire::ControllerStatus controller;
  std::size_t position = 0;  // Among the SlurmctldHost lines.
  std::int64_t microseconds = 0;
};

const Object<Each<Ping>>& pings_reply_schema() {
  using P = const Ping&;
  static const Object<Ping> ping{
      "controller_ping",
      {
          {"hostname", "The controller's host", [](P p) -> auto& { return p.controller.host; }},
          {"pinged", "UP or DOWN", [](P p) { return p.controller.is_up ? "UP" : "DOWN"; }, until(44)},
          {"responding", "Whether it is up", [](P p) { return p.controller.is_up; }, kRequired},
          {"latency", "The microseconds that the answer took", [](P p) { return p.microseconds; }},
          {"mode", "primary, or backup and its number",
           [](P p) { return p.position == 0 ? "primary" : format("backup{}", p.position); }, until(44)},
          {"primary", "Whether it is the first SlurmctldHost", [](P p) { return p.position == 0; }, kRequired},
          {"status", "Why it is not up",
           [](P p) { return p.controller.is_up ? "No error" : code_text(ErrorCode::Unreachable); }, since(45)},
      }};
  static const auto schema = list_reply("openapi_ping_array_resp", "pings", "The controllers", ping);
  return schema;
}

}  // namespace

const Schema& pings_reply() { return pings_reply_schema(); }

Result<bool> write_pings(wire::Client& client, std::string_view own_host, Reply& reply) {
  using namespace std::chrono;
  const auto start = steady_clock::now();
  const auto pong = client.ping();
  const auto took = duration_cast<microseconds>(steady_clock::now() - start).count();
  std::vector<Ping> pings;
  if (pong) {
    reply.meta.cluster = pong->cluster_name;
    pings.reserve(pong->controllers.size());
    for (const auto& controller : pong->controllers) pings.push_back({controller, pings.size(), took});
  } else {
    pings.push_back({{std::string(own_host)}, 0, took});
  }
  SLUICE_TRY(reply.write(pings_reply_schema(), each_of(pings)));
  return pong.has_value();
}

}  // namespace sluice::documents
