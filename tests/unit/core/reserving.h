// Short ways to reserve, and to ask for licenses and reservations.
#pragma once

#include "core/listing.h"
#include "core/reservation_edit.h"
#include "core/reservations.h"
#include "core/test_cluster.h"

namespace sluice::core {

constexpr Seconds kMinute = 60;

struct Wish {
  Seconds minutes = 10;
  std::string licenses;
  std::string reservation;
  std::uint32_t nodes = 0;
};

class ReservingCluster : public TestCluster {
 public:
  using TestCluster::TestCluster;

  static JobSpec job(const Wish& wish) {
    auto spec = batch_job();
    spec.time_limit = wish.minutes * kMinute;
    spec.resources.licenses = wish.licenses;
    spec.resources.reservation = wish.reservation;
    spec.resources.min_nodes = spec.resources.max_nodes = wish.nodes;
    return spec;
  }

  // Where the job runs, why it waits, or why it was refused.
  std::string ask(const Wish& wish, const Actor& actor = kAlice) {
    const auto id = submit(job(wish), actor);
    return id ? status(*id) : describe(id.error());
  }

  JobView view(JobId id) {
    settle();
    return view_of(state(), records(std::to_string(id)).at(0));
  }

  std::string status(JobId id) {
    const auto shown = view(id);
    if (shown.job->state == JobState::Running) return shown.job->allocation.node_list;
    if (shown.job->state != JobState::Pending) return std::string(state_name(shown.job->state));
    return format("({}{})", reason_name(shown.reason), shown.reason_detail);
  }

  Seconds minutes_to_start(JobId id) { return (view(id).expected_start - state().now) / kMinute; }

  // With scontrol's words. Each returns the reservation's nodes, or the refusal.
  std::string create(const std::string& name, std::string_view words) {
    return edit(ReservationVerb::Create, name, format("StartTime=now Duration=60 {}", words), kRoot);
  }
  std::string update(const std::string& name, std::string_view words) {
    return edit(ReservationVerb::Update, name, words, kRoot);
  }
  std::string remove(const std::string& name, const Actor& actor = kRoot) {
    return edit(ReservationVerb::Delete, name, "", actor);
  }

  const Reservation* find(std::string_view name) {
    const auto* reserved = state().reservations.find(name);
    return reserved != nullptr ? &reserved->record : nullptr;
  }

 private:
  std::string edit(ReservationVerb verb, const std::string& name, std::string_view words, const Actor& actor) {
    EditReservation request{verb, name, {}, state().now};
    for (const auto word : split(words, " ")) {
      const auto [key, value] = split_once(word, '=');
      const auto setting = read_reservation_setting({std::string(key), std::string(value.value_or(""))}, state().now);
      if (!setting) return describe(setting.error());
      request.changes.push_back(*setting);
    }
    const auto edited = edit_reservation(state(), actor, request);
    settle();
    if (!edited)
      return edited.error().code == ErrorCode::Other ? edited.error().detail
                                                     : std::string(code_text(edited.error().code));
    return find(*edited) != nullptr ? find(*edited)->nodes : "gone";
  }
};

}  // namespace sluice::core
