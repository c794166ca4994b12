#include "controller/service.h"

#include "base/time.h"
#include "controller/buffer_desk.h"
#include "controller/cloud_desk.h"
#include "controller/notice_desk.h"
#include "controller/program_desk.h"
#include "controller/session.h"
#include "controller/version_desk.h"
#include "log/log.h"

namespace sluice::controller {

Service::Service(Host& host, std::vector<Receipt> stored_receipts, std::optional<Error> fault,
                 std::function<void(const Error&)> on_store_failure)
    : host(host),
      receipts(std::move(stored_receipts), wall_clock()),
      engine(host, std::move(fault),
             {[this](core::Effects effects) { on_effects(std::move(effects)); }, std::move(on_store_failure),
              [this](std::uint64_t serial) { notices->on_durable(serial); }}),
      nodes(host, engine, [this](auto command, const Via& via) { accept_command(std::move(command), via); }),
      watchers(*this),
      notices(std::make_unique<NoticeDesk>(*this)),
      versions(std::make_shared<VersionDesk>(*this)) {
  nodes.registrar.vouch = [this](const wire::Enrol& request, Registrar::OnVouched then) {
    return cloud().vouch(request, std::move(then));
  };
}

Service::~Service() {
  for (const auto& [raw, session] : sessions_) session->sever();
}

CloudDesk& Service::cloud() {
  if (!cloud_) cloud_ = std::make_shared<CloudDesk>(host, engine, nodes.registrar);
  return *cloud_;
}

void Service::accept_command(net::ConnectionPtr connection, Via via) {
  auto session = std::make_shared<Session>(*this, std::move(connection), std::move(via));
  sessions_[session.get()] = session;
  session->start();
}

void Service::forget(Session& session) {
  notices->forget(session);
  sessions_.erase(&session);
}

void Service::reconfigure(std::function<void(Result<>)> then) { versions->reconfigure(std::move(then)); }

ProgramDesk& Service::programs() {
  if (!programs_) programs_ = std::make_shared<ProgramDesk>(host, engine);
  return *programs_;
}

void Service::on_effects(core::Effects effects) {
  for (auto& order : effects.orders) nodes.send(std::move(order));
  job_export.note(effects.transitions);
  if (!effects.programs.empty() && !engine.fault()) {
    engine.when_durable([this, calls = std::move(effects.programs)] {
      for (const auto& call : calls) programs().add(call);
    });
  }
  if (!effects.cloud_calls.empty() && !engine.fault()) {
    engine.when_durable([this, calls = std::move(effects.cloud_calls)] {
      for (const auto& call : calls) cloud().carry_out(call);
    });
  }
  if (!effects.buffer_orders.empty() && !engine.fault()) buffer_desk(*this).take(effects.buffer_orders);
  for (const auto& job : effects.transitions) watchers.on_transition(*job);
  if (effects.log.empty() || engine.fault() || !log::enabled(log::Level::Info)) return;
  // A turn later than the replies and orders of the same commit, which should not wait for the log.
  engine.sometime_durable([this, lines = std::move(effects.log)]() mutable {
    engine.soon([lines = std::move(lines)] {
      for (const auto& line : lines) log::write(log::Level::Info, line);
    });
  });
}

}  // namespace sluice::controller
