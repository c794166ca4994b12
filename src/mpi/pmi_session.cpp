#include "mpi/pmi_session.h"

#include "base/text.h"

namespace sluice::mpi {
namespace {

// A client awaits each answer, so only its threads can make these grow.
constexpr std::size_t kMaxUnreadBytes = 1 << 20;
constexpr std::size_t kMaxWaitingRequests = 256;

std::unexpected<Error> fail_as_malformed(std::string_view text) {
  return fail(format("malformed command '{}'", printable(text.substr(0, 80))));
}

}  // namespace

PmiSession::PmiSession(Poller& poller, PmiWorld& world, Rank rank)
    : world_(world), rank_(rank), stream_(poller, kMaxUnreadBytes) {}

Result<UniqueFd> PmiSession::open() {
  return stream_.open([this](std::string_view bytes) { on_input(bytes); });
}

void PmiSession::on_input(std::string_view bytes) {
  inbox_ += bytes;
  std::string_view rest = inbox_;
  while (!rest.empty() && stream_.descriptor() >= 0) {
    // A program that died without a finalize leaves the session in PMI-2, which never begins with a letter.
    if (version_ == Version::Two && rest.starts_with('c')) version_ = Version::None;
    const auto used = version_ == Version::Two ? take_counted(rest) : take_line(rest);
    if (!used) return refuse(describe(used.error()));
    if (*used == 0) break;
    rest.remove_prefix(*used);
  }
  inbox_.erase(0, inbox_.size() - rest.size());
}

Result<std::size_t> PmiSession::take_line(std::string_view input) {
  const auto line = input.substr(0, input.find('\n'));
  if (line.size() > kMaxPmiCommandBytes) return fail(format("a line exceeds {} bytes", kMaxPmiCommandBytes));
  if (line.size() == input.size()) return 0;
  if (spawn_ || (version_ == Version::One && line == "mcmd=spawn")) {
    skip_spawn_line(line);
  } else if (const auto request = parse_pmi1(line)) {
    SLUICE_TRY(request->text("cmd") == "init" ? serve_init(*request) : serve_pmi1(*request));
  } else {
    return fail_as_malformed(line);
  }
  return line.size() + 1;
}

Result<std::size_t> PmiSession::take_counted(std::string_view input) {
  if (input.size() < kPmi2LengthBytes) return 0;
  const auto length = parse_pmi2_length(input.substr(0, kPmi2LengthBytes));
  if (!length) return fail(format("a command must begin with a length of 1 to {} bytes", kMaxPmiCommandBytes));
  const auto body = input.substr(kPmi2LengthBytes, *length);
  if (body.size() < *length) return 0;
  const auto request = parse_pmi2(body);
  if (!request) return fail_as_malformed(body);
  SLUICE_TRY(serve_pmi2(*request));
  return kPmi2LengthBytes + *length;
}

void PmiSession::respond(const PmiCommand& response) {
  const bool sent = stream_.send(version_ == Version::Two ? write_pmi2(response) : write_pmi1(response));
  if (!sent) refuse("it does not read its answers");
}

Result<PmiSession::Respond> PmiSession::respond_later() {
  if (waiting_requests_ == kMaxWaitingRequests) return fail(format("over {} requests wait", kMaxWaitingRequests));
  ++waiting_requests_;
  return [this](const PmiCommand& response) {
    --waiting_requests_;
    respond(response);
  };
}

void PmiSession::refuse(std::string_view why) {
  stream_.close();
  world_.abort({.reason = format("task {} broke the PMI protocol: {}", rank_, why)});
}

Result<> PmiSession::serve_name(NameVerb verb, std::string_view service, std::string_view port, PmiCommand response) {
  if (service.empty() || service.size() > kMaxPmiValueBytes || port.size() > kMaxPmiValueBytes) {
    respond(response.add("rc", 1));
    return {};
  }
  const auto later = respond_later();
  if (!later) return fail(later.error());
  NameRequest request{.verb = verb, .service = std::string(service), .port = std::string(port)};
  world_.ask_name_service(std::move(request), [=, this](const NameReply& reply) mutable {
    response.add("rc", reply.done ? 0 : 1);
    if (version_ == Version::One) response.add("info", reply.done ? "ok" : "failed");
    if (verb == NameVerb::Lookup && reply.done) {
      response.add("port", reply.port);
      // Clients differ on the names of these.
      if (version_ == Version::Two) response.add("value", reply.port).add("found", "TRUE").add("flag", "TRUE");
    }
    (*later)(response);
  });
  return {};
}

}  // namespace sluice::mpi
