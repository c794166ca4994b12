#include "cli/srun/step_session.h"

#include <sys/random.h>

#include <cstdlib>

#include "base/overloaded.h"
#include "cli/command.h"
#include "steps/mpi_layout.h"

namespace sluice::cli {
namespace {

constexpr std::size_t kTokenBytes = 16;

}  // namespace

StepSession::StepSession(JobAddress address, wire::ToJob request, Events events)
    : request_(std::move(request)),
      events_(std::move(events)),
      link_(std::move(address), {.greeting =
                                     [this] {
                                       in_step_ = false;
                                       return greeting();
                                     },
                                 .frame =
                                     [this](std::string_view frame) {
                                       auto message = wire::decode<wire::FromJob>(frame);
                                       if (!concluded_) take(message ? std::move(*message) : message.error());
                                     },
                                 .failed =
                                     [this](Error error) {
                                       if (!concluded_) take_error(std::move(error));
                                     }}) {
  if (auto* create = std::get_if<wire::CreateStep>(&request_)) {
    create->token.resize(kTokenBytes);
    if (::getrandom(create->token.data(), kTokenBytes, 0) < 0) std::abort();
  }
}

wire::ToJob StepSession::greeting() const {
  const auto* create = std::get_if<wire::CreateStep>(&request_);
  return create != nullptr && started() ? wire::CreateStep{.token = create->token, .resume = true} : request_;
}

void StepSession::watch(Poller& poller) {
  if (output_) output_->watch(poller);
  if (concluded_) return;
  if (in_step_ && link_.open()) {
    for (const auto& signal : std::exchange(unsent_signals_, {})) link_.send(signal);
    if (input_flows_) input_->watch(poller);
  }
  link_.watch(poller);
}

void StepSession::signal(wire::SignalStep signal) {
  unsent_signals_.push_back(signal);
  if (signal.end) last_end_signal_ = signal;
}

void StepSession::resize(wire::TerminalSize size) {
  size_ = size;
  if (started()) send(IndexSet::of(0), wire::Resize{size});
}

void StepSession::say(std::string_view line) { output_ ? output_->say(line) : print_notice(line); }

void StepSession::send(const IndexSet& places, const wire::TaskOrder& order) {
  if (in_step_) link_.send(wire::ToPlaces{places, wire::encode(order)});
}

void StepSession::take(wire::FromJob message) {
  const auto known = [&](std::uint32_t place) { return in_step_ && place < layout_.places.size(); };
  std::visit(Overloaded{
                 [&](Error& error) { error.code == ErrorCode::Unreachable ? link_.retry(error) : take_error(error); },
                 [&](const wire::StepStarted& start) { take_start(start); },
                 [&](const wire::StepNotice& notice) { say(printable(notice.message)); },
                 [&](const wire::StepUsages& /*unasked*/) {},
                 [&](const wire::StepWaiting& waiting) {
                   if (!waiting.site_prolog.empty()) return run_site_prolog(waiting);
                   if (events_.waiting) events_.waiting(waiting);
                 },
                 [&](const wire::FromPlace& from) {
                   auto report = wire::decode<wire::TaskReport>(from.report);
                   if (report && known(from.place)) take_report(from.place, std::move(*report));
                 },
                 [&](const wire::PlaceRestored& restored) {
                   if (known(restored.place)) restore(restored.place);
                 },
                 [&](const wire::PlaceFailed& failed) {
                   if (known(failed.place)) take_place_failure(failed);
                 },
                 [&](const wire::StepEnding& ending) {
                   if (events_.ending) events_.ending(ending);
                 },
                 [&](const wire::StepEnded& ended) {
                   reported_exit_ = ended.exit;
                   damaged_ |= ended.state != JobState::Completed && !roster_.all_ended();
                   conclude();
                 },
             },
             message);
}

void StepSession::run_site_prolog(const wire::StepWaiting& detour) {
  auto* create = std::get_if<wire::CreateStep>(&request_);
  if (create == nullptr || !std::exchange(create->takes_site_prolog, false)) return;
  const auto ran = events_.prolog(detour.site_prolog, detour.hook_timeout);
  ran ? link_.send(request_) : take_error(ran.error());
}

void StepSession::take_start(const wire::StepStarted& start) {
  const bool again = started();
  if (!again) {
    layout_ = start.layout;
    roster_ = TaskRoster(layout_.tasks);
    const auto styles = events_.started(start);
    const auto sender = [this](const IndexSet& places, const wire::TaskOrder& order) { send(places, order); };
    output_.emplace(layout_, styles.output, sender);
    input_.emplace(layout_, styles.input, sender);
  }
  in_step_ = true;
  // An earlier connection may have created the step, and lost its first reports.
  if (!again && link_.is_first() && std::holds_alternative<wire::CreateStep>(request_)) return;
  for (std::uint32_t place = 0; place < layout_.places.size(); ++place) restore(place);
  if (last_end_signal_ && unsent_signals_.empty()) unsent_signals_.push_back(*last_end_signal_);
}

void StepSession::restore(std::uint32_t place) {
  const auto places = IndexSet::of(place);
  output_->follow(place);
  input_->repeat(place);
  if (size_ && place == 0) send(places, wire::Resize{*size_});
  if (const auto channel = mpi_channels_.find(place); channel != mpi_channels_.end()) {
    for (const auto& message : channel->second.unconfirmed()) send(places, message);
  }
}

void StepSession::take_report(std::uint32_t place, wire::TaskReport report) {
  std::visit(Overloaded{
                 [&](wire::Output& output) { output_->take(place, std::move(output)); },
                 [&](const wire::InputCredit& credit) { input_->take(place, credit); },
                 [&](const wire::TaskNews& news) { take_news(place, news); },
                 [&](const wire::MpiReceived& received) { mpi_channels_[place].confirm(received); },
                 [&](const wire::MpiMessage& message) {
                   if (mpi_channels_[place].accept(message)) hub().receive(place, message.bytes);
                   send(IndexSet::of(place), mpi_channels_[place].received());
                 },
             },
             report);
}

void StepSession::take_news(std::uint32_t place, const wire::TaskNews& news) {
  for (const auto& start : news.started) roster_.start(start.rank);
  end_tasks(place, news.ended, true);
  if (!news.finished) return;
  output_->place_finished(place, news.output_end);
  input_->place_gone(place);
}

void StepSession::take_place_failure(const wire::PlaceFailed& failed) {
  const auto& place = layout_.places[failed.place];
  say(format("error: {}: {}", place.node, failed.why));
  damaged_ = true;
  input_->place_gone(failed.place);
  std::vector<wire::TaskEnd> lost;
  place.ranks.for_each([&](std::uint32_t rank) { lost.push_back({rank, {.code = 1}}); });
  end_tasks(failed.place, lost, false);
}

void StepSession::end_tasks(std::uint32_t place, std::span<const wire::TaskEnd> ends, bool tell) {
  std::vector<wire::TaskEnd> fresh;
  for (const auto& end : ends) {
    if (!roster_.end(end)) continue;
    fresh.push_back(end);
    if (!end.output_stalled) output_->task_ended(end.rank);
  }
  if (tell && !fresh.empty() && events_.tasks_ended) events_.tasks_ended(layout_.places[place], fresh);
  for (const auto& end : fresh) hub_ ? hub_->task_ended(end.rank) : ended_ranks_.push_back(end.rank);
}

mpi::Hub& StepSession::hub() {
  if (hub_) return *hub_;
  const auto deliver = [this](std::span<const mpi::NodeId> places, std::string_view bytes) {
    for (const auto place : places) send(IndexSet::of(place), mpi_channels_[place].post(std::string(bytes)));
  };
  const auto abort = [this](int status, const std::string& reason) {
    if (events_.aborted) events_.aborted(status, reason);
  };
  hub_ = mpi::Hub::create({steps::mpi_layout(layout_), deliver, abort});
  for (const auto rank : std::exchange(ended_ranks_, {})) hub_->task_ended(rank);
  return *hub_;
}

void StepSession::take_error(Error error) {
  // The job may have gone while the connection was down, with nothing left to tell.
  if (!started() || !roster_.all_ended()) failure_ = std::move(error);
  conclude();
}

void StepSession::conclude() {
  concluded_ = true;
  if (!output_ || output_->finish()) return;
  damaged_ = true;
  say("error: the step ended before all of its output had arrived");
}

ExitStatus StepSession::exit() const {
  return worse_of(worse_of(roster_.worst(), reported_exit_), {.code = damaged_ || failure_ ? 1U : 0U});
}

}  // namespace sluice::cli
