#include "controller/leader_programs.h"

#include <utility>

#include "controller/program_desk.h"
#include "log/log.h"
#include "model/hooks.h"

namespace sluice::controller {
namespace {

// Commands wait for 70 s, and a hand-over runs both programs.
constexpr Seconds kTimeout = 30;

}  // namespace

void LeaderPrograms::announce(bool leads, net::Callback then) {
  const HookSettings& hooks = hooks_of(host_.site.config);
  const auto& path = leads ? hooks.primary_on_program : hooks.primary_off_program;
  const bool is_news = std::exchange(leads_, leads) != leads;
  turns_.push_back(
      {leads ? "SlurmctldPrimaryOnProg" : "SlurmctldPrimaryOffProg", is_news ? path : "", std::move(then)});
  if (turns_.size() == 1) start_first();
}

void LeaderPrograms::announce_and_wait(bool leads) {
  bool has_ended = false;
  bool waits = false;
  announce(leads, [&] {
    has_ended = true;
    if (waits) host_.loop.stop();
  });
  for (waits = true; !has_ended;) host_.loop.run();
}

void LeaderPrograms::start_first() {
  const Turn& turn = turns_.front();
  if (turn.path.empty()) return end_first();
  run_on_host(host_, "", {.command = {turn.path}, .timeout = kTimeout}, [this](const ProgramResult& result) {
    if (!result.succeeded()) log::warning("{}: {}", turns_.front().key, result.explanation());
    end_first();
  });
}

// A turn that the callback adds finds this one still there, and waits.
void LeaderPrograms::end_first() {
  turns_.front().then();
  turns_.pop_front();
  if (!turns_.empty()) start_first();
}

}  // namespace sluice::controller
