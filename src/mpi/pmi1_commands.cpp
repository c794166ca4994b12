// PMI-1's commands, as Flux's RFC 13 describes them.
#include <algorithm>

#include "base/text.h"
#include "mpi/pmi_session.h"

namespace sluice::mpi {
namespace {

constexpr int kMaxKeySpaceNameBytes = 256;

PmiCommand success(std::string_view name) { return PmiCommand(name).add("rc", 0); }

// Clients split a line at its blanks.
PmiCommand failure(std::string_view name, std::string why) {
  std::ranges::replace(why, ' ', '_');
  return PmiCommand(name).add("rc", -1).add("msg", why);
}

PmiCommand put(PmiWorld& world, const PmiCommand& request) {
  if (request.text("kvsname") != world.name()) return failure("put_result", "no such kvsname");
  if (request.find("value") == nullptr) return failure("put_result", "no value given");
  const auto stored = world.put(request.text("key"), request.text("value"));
  return stored ? success("put_result") : failure("put_result", describe(stored.error()));
}

PmiCommand get(PmiWorld& world, const PmiCommand& request) {
  if (request.text("kvsname") != world.name()) return failure("get_result", "no such kvsname");
  const auto value = world.get(request.text("key"));
  if (!value) return failure("get_result", "key not found");
  if (value->contains('\n')) return failure("get_result", "the value holds a newline");
  return success("get_result").add("value", *value);
}

std::optional<PmiCommand> answer_at_once(PmiWorld& world, const PmiCommand& request) {
  const auto name = request.text("cmd");
  if (name == "put") return put(world, request);
  if (name == "get") return get(world, request);
  if (name == "get_my_kvsname") return success("my_kvsname").add("kvsname", world.name());
  if (name == "get_universe_size") return success("universe_size").add("size", world.size());
  if (name == "get_appnum") return success("appnum").add("appnum", 0);
  if (name == "finalize") return success("finalize_ack");
  if (name != "get_maxes") return std::nullopt;
  return success("maxes")
      .add("kvsname_max", kMaxKeySpaceNameBytes)
      .add("keylen_max", kMaxPmiKeyBytes)
      .add("vallen_max", kMaxPmiValueBytes);
}

}  // namespace

Result<> PmiSession::serve_init(const PmiCommand& request) {
  const auto wanted = request.number("pmi_version");
  if (!wanted || *wanted < 1) return fail("init names no version");
  const bool second = *wanted >= 2;
  version_ = Version::One;
  respond(success("response_to_init").add("pmi_version", second ? 2 : 1).add("pmi_subversion", second ? 0 : 1));
  if (second) version_ = Version::Two;
  return {};
}

Result<> PmiSession::serve_pmi1(const PmiCommand& request) {
  const auto name = request.text("cmd");
  if (name == "abort") {
    const auto text = request.text(request.find("message") != nullptr ? "message" : "error_msg");
    world_.abort(abort_called_by(rank_, request.number("exitcode").value_or(1), text));
    return {};
  }
  if (version_ == Version::None) return fail(format("'{}' came before init", printable(name.substr(0, 80))));
  if (const auto response = answer_at_once(world_, request)) {
    respond(*response);
    return {};
  }
  if (name == "barrier_in") return world_.enter_fence(rank_, [this] { respond(success("barrier_out")); });

  const auto service = request.text("service");
  if (name == "publish_name") {
    return serve_name(NameVerb::Publish, service, request.text("port"), PmiCommand("publish_result"));
  }
  if (name == "lookup_name") return serve_name(NameVerb::Lookup, service, "", PmiCommand("lookup_result"));
  if (name == "unpublish_name") return serve_name(NameVerb::Unpublish, service, "", PmiCommand("unpublish_result"));
  return fail(format("unknown command '{}'", printable(name.substr(0, 80))));
}

void PmiSession::skip_spawn_line(std::string_view line) {
  if (!spawn_) spawn_.emplace();
  const auto [key, value] = split_once(line, '=');
  if (key == "totspawns") spawn_->sections = value.value_or("");
  if (key == "spawnssofar") spawn_->section = value.value_or("");
  if (line != "endcmd") return;
  if (spawn_->section == spawn_->sections) respond(failure("spawn_result", "spawning is not supported"));
  spawn_.reset();
}

}  // namespace sluice::mpi
