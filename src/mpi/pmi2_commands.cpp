// PMI-2's commands, as MPICH's design notes describe them, and `ring`, which libpmi2's PMIX_Ring sends.
#include "base/text.h"
#include "mpi/pmi_session.h"

namespace sluice::mpi {
namespace {

PmiCommand& add_outcome(PmiCommand& response, const Result<>& outcome) {
  return outcome ? response.add("rc", 0) : response.add("rc", 1).add("errmsg", describe(outcome.error()));
}

PmiCommand& add_value(PmiCommand& response, const std::optional<std::string>& value) {
  // The notes say "flag", and clients read "found".
  response.add("rc", 0).add("found", value ? "TRUE" : "FALSE").add("flag", value ? "TRUE" : "FALSE");
  return value ? response.add("value", *value) : response;
}

std::string ring_key(std::string_view side, std::size_t rank) { return format("PMI_ring_{}_{}", side, rank); }

// False if the request has to wait.
bool answer_at_once(PmiWorld& world, Rank rank, const PmiCommand& request, PmiCommand& response) {
  const auto name = request.text("cmd");
  const auto key = request.text("key");
  if (name == "kvs-fence" || name == "ring" || name.starts_with("name-")) return false;
  if (name == "kvs-put") {
    add_outcome(response, world.put(key, request.text("value")));
  } else if (name == "kvs-get") {
    const auto job = request.text("jobid");
    add_value(response, job.empty() || job == world.name() ? world.get(key) : std::nullopt);
  } else if (name == "info-putnodeattr") {
    add_outcome(response, world.put_node_attribute(key, request.text("value")));
  } else if (name == "info-getnodeattr") {
    const auto value = world.node_attribute(key);
    if (!value && request.is_true("wait") && key.size() <= kMaxPmiKeyBytes) return false;
    add_value(response, value);
  } else if (name == "info-getjobattr") {
    add_value(response, world.job_attribute(key));
  } else if (name == "job-getid") {
    response.add("rc", 0).add("jobid", world.name());
  } else if (name == "fullinit") {
    response.add("rc", 0).add("pmi-version", 2).add("pmi-subversion", 0).add("rank", rank).add("size", world.size());
    response.add("appnum", 0).add("debugged", "FALSE").add("pmiverbose", "FALSE");
  } else if (name == "finalize") {
    response.add("rc", 0);
  } else {
    add_outcome(response, fail("this command is not supported"));
  }
  return true;
}

}  // namespace

Result<> PmiSession::serve_pmi2(const PmiCommand& request) {
  const auto name = request.text("cmd");
  const auto thread = request.text("thrid");
  if (name.size() > kMaxPmiKeyBytes || thread.size() > kMaxPmiKeyBytes) return fail("a name is too long");
  if (name == "abort") {
    world_.abort(abort_called_by(rank_, request.number("exitcode").value_or(1), request.text("msg")));
    return {};
  }
  PmiCommand response(format("{}-response", name));
  if (!thread.empty()) response.add("thrid", thread);
  if (!answer_at_once(world_, rank_, request, response)) return serve_pmi2_later(request, std::move(response));
  respond(response);
  return {};
}

Result<> PmiSession::serve_pmi2_later(const PmiCommand& request, PmiCommand response) {
  const auto name = request.text("cmd");
  const auto service = request.text("name");
  if (name == "name-publish") return serve_name(NameVerb::Publish, service, request.text("port"), response);
  if (name == "name-lookup") return serve_name(NameVerb::Lookup, service, "", response);
  if (name == "name-unpublish") return serve_name(NameVerb::Unpublish, service, "", response);
  if (name == "kvs-fence") return world_.enter_fence(rank_, [=, this]() mutable { respond(response.add("rc", 0)); });
  if (name == "ring") {
    SLUICE_TRY(world_.put(ring_key("left", rank_), request.text("ring-left")));
    SLUICE_TRY(world_.put(ring_key("right", rank_), request.text("ring-right")));
    return world_.enter_fence(rank_, [=, this]() mutable {
      const auto size = world_.size();
      response.add("rc", 0).add("ring-count", rank_);
      response.add("ring-left", world_.get(ring_key("right", (rank_ + size - 1) % size)).value_or(""));
      response.add("ring-right", world_.get(ring_key("left", (rank_ + 1) % size)).value_or(""));
      respond(response);
    });
  }
  if (name != "info-getnodeattr") return fail(format("unknown command '{}'", printable(name)));
  const auto later = respond_later();
  if (!later) return fail(later.error());
  world_.await_node_attribute(request.text("key"),
                              [=](const std::string& value) mutable { (*later)(add_value(response, value)); });
  return {};
}

}  // namespace sluice::mpi
