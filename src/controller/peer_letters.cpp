// What linked controllers say on the link itself.
#include <algorithm>

#include "base/overloaded.h"
#include "controller/history.h"
#include "controller/offers.h"
#include "controller/peers.h"
#include "controller/visits.h"
#include "core/dependencies.h"
#include "core/far_dependencies.h"
#include "core/federation.h"
#include "core/shared_accounts.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

// Each may hold a script and an environment.
constexpr int kLettersPerCommit = 32;
// What a home holds for a member that does not read.
constexpr std::size_t kMaxBacklogBytes = 256 << 20;

}  // namespace

void Peers::send(const net::LinkPtr& link, const wire::Letter& letter) {
  service_.engine.when_durable([link, frame = wire::encode(letter)] { link->send(frame); });
}

std::string Peers::frame_for(const std::string& name, const wire::Letter& letter) {
  auto frame = wire::encode(letter);
  if (clusters_->find(name) != nullptr) return frame;
  return wire::encode(wire::Letter(wire::Envelope{.to = name, .letter = std::move(frame)}));
}

void Peers::send_to(const std::string& name, const wire::Letter& letter) {
  const auto link = route_to(name);
  if (link) service_.engine.when_durable([link, frame = frame_for(name, letter)] { link->send(frame); });
}

void Peers::flush() {
  flush_posted_ = false;
  if (auto changed = std::exchange(clusters_->unshared, {}); changed.size() != 0) {
    const wire::Letter letter(wire::SharedAccounts{false, std::move(changed)});
    for (const auto& [name, terms] : clusters_->linked) {
      if (terms.shares_accounts && !terms.was_joined) send_to(name, letter);
    }
  }
  // The rest waits until the core has acted on what it has heard.
  service_.engine.catch_up();
  for (const auto& [name, contact] : clusters_->contacts) send_letters(name);
}

void Peers::send_letters(const std::string& name) {
  const auto link = route_to(name);
  if (!link) return;
  const auto line_name = clusters_->link_to(name)->name;
  if (lines_.at(line_name).is_sending) return;
  auto& engine = service_.engine;
  for (int count = 0; count < kLettersPerCommit; ++count) {
    auto letter = core::next_letter(state(), name);
    if (!letter) return;
    if (const auto* word = std::get_if<wire::OriginWord>(&*letter)) {
      engine.fetch_blob(word->script_digest);
      engine.fetch_blob(word->environment_digest);
    }
    engine.when_durable([this, &engine, name, link, letter = std::move(*letter)]() mutable {
      if (auto* word = std::get_if<wire::OriginWord>(&letter); word != nullptr && !word->script_digest.empty()) {
        const auto* script = engine.blob(word->script_digest);
        const auto* environment = engine.blob(word->environment_digest);
        // The job has left the queue in the same commit.
        if (script == nullptr || environment == nullptr) return;
        word->script = *script;
        word->environment = *environment;
      }
      link->send(frame_for(name, letter));
    });
  }
  lines_.at(line_name).is_sending = true;
  engine.when_durable([this, link, line_name] {
    link->when_drained(service_.engine.while_alive([this, line_name] {
      if (const auto line = lines_.find(line_name); line != lines_.end()) line->second.is_sending = false;
      flush();
    }));
  });
}

void Peers::on_frame(const std::string& name, std::string_view frame) {
  Line& line = lines_.at(name);
  line.silent_ticks = 0;
  auto letter = wire::decode<wire::Letter>(frame);
  if (!letter) return lose(name, format("its message cannot be read: {}", describe(letter.error())));
  if (const auto* error = std::get_if<Error>(&*letter))
    return lose(name, format("it refuses: {}", printable(describe(*error))));
  if (line.serial == 0) {
    const auto* welcome = std::get_if<wire::ClusterWelcome>(&*letter);
    if (welcome != nullptr) welcomed(name, *welcome);
    return;
  }
  const auto& terms = clusters_->linked.at(name);
  std::visit(Overloaded{[](wire::ClusterBeat) {}, [&](wire::Farewell) { forget(name); },
                        [&](wire::Neighbours& neighbours) { meet_neighbours(name, neighbours); },
                        [&](wire::SharedAccounts& shared) {
                          if (terms.is_home()) core::adopt_accounts(state(), std::move(shared));
                        },
                        [&](wire::Envelope& envelope) { open_envelope(terms, std::move(envelope)); },
                        [&](wire::Delivery& delivery) { take_delivery(name, delivery); },
                        [&](wire::Delivered delivered) { note_delivered(name, delivered.batch); },
                        [&](auto& /*of_a_federation*/) {
                          if (terms.shares_accounts) take_letter(name, terms.root_rights, std::move(*letter));
                        }},
             *letter);
}

void Peers::open_envelope(const wire::LinkedCluster& terms, wire::Envelope envelope) {
  if (terms.is_home()) {
    auto letter = wire::decode<wire::Letter>(envelope.letter);
    if (!letter || !neighbours_.contains(envelope.from)) return;
    return take_letter(envelope.from, std::min(envelope.most, terms.root_rights), std::move(*letter));
  }
  const auto link = may_relay(*clusters_, terms, envelope.to) ? route_to(envelope.to) : nullptr;
  if (!link) return;
  if (link->backlog() > kMaxBacklogBytes) return lose(envelope.to, "it does not keep up");
  envelope.from = terms.name;
  envelope.most = terms.root_rights;
  send(link, std::move(envelope));
}

void Peers::take_letter(const std::string& from, wire::RootRights rights, wire::Letter letter) {
  std::visit(Overloaded{[&](wire::OriginWord& word) {
                          if (word.stance == wire::OriginWord::Stance::Offered)
                            return take_offer(from, rights, std::move(word));
                          core::hear(state(), from, std::move(word), fail(ErrorCode::InvalidUser));
                        },
                        [&](wire::SiblingWord& word) { core::hear(state(), from, word); },
                        [&](wire::AskFates& asked) { answer_fates(from, std::move(asked)); },
                        [&](wire::Fates& fates) { core::learn_fates(state(), from, fates); },
                        [&](wire::Drained) {
                          const auto* record = state().directory.find_cluster(from);
                          if (clusters_->home() == nullptr && record != nullptr &&
                              record->federation_state == FederationState::DrainAndRemove)
                            core::remove_from_federation(state(), from);
                        },
                        [](auto& /*not_for_an_envelope*/) {}},
             letter);
}

// Later letters wait, since they may be about the same job.
void Peers::take_offer(const std::string& from, wire::RootRights rights, wire::OriginWord word) {
  const auto link = route_to(from);
  if (!link) return;
  link->pause(true);
  const auto offer = std::make_shared<wire::OriginWord>(std::move(word));
  consider_offer(service_, from, rights, offer, [this, link, from, offer](const Result<core::Sponsorship>& sponsored) {
    link->pause(false);
    if (route_to(from) == link) core::hear(state(), from, std::move(*offer), sponsored);
  });
}

void Peers::answer_fates(const std::string& from, wire::AskFates asked) {
  std::string expression = "afterany";
  for (const auto& job : asked.jobs) expression += format(":{}", job.id);
  HistoryQuery query;
  for (const JobId id : core::ids_to_recall(state(), expression)) query.filter.jobs.push_back({id});
  const auto answer = [this, from, asked = std::move(asked),
                       pause = state().forgetting](Result<std::vector<JobPtr>> past) {
    if (!past) return;
    std::erase_if(*past, [&](const JobPtr& job) { return state().jobs.find(job->key) != nullptr; });
    send_to(from, core::answer_fates(state(), asked, *past));
  };
  if (query.filter.jobs.empty()) return answer({});
  HistoryScan::start(service_.engine, {.admin = true}, std::move(query), [this, answer](const auto& scan) {
    service_.engine.in_background([&host = service_.host, scan] { return newest_records(*scan, *host.history); },
                                  answer);
  });
}

void Peers::tend_federation() {
  if (clusters_->own_index == 0 && !clusters_->claim && clusters_->fates.empty() && clusters_->singletons.empty())
    return;
  core::expire_claim(state());
  for (const auto& [name, question] : core::fates_to_ask(state())) send_to(name, question);
  if (!core::has_drained(state())) return;
  if (const auto* home = clusters_->home()) return send_to(home->name, wire::Drained{});
  core::remove_from_federation(state(), state().directory.cluster(kOwnCluster)->name);
}

}  // namespace sluice::controller
