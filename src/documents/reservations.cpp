#include "documents/reservations.h"

#include "base/text.h"
#include "documents/listing.h"
#include "render/reservations.h"

namespace sluice::documents {
namespace {

using namespace render;
using View = const ReservationView&;

constexpr Names kFlags{
    "MAINT,DAILY,WEEKLY,IGNORE_JOBS,ANY_NODES,STATIC,PART_NODES,OVERLAP,SPEC_NODES,TIME_FLOAT,REPLACE,ALL_NODES,"
    "PURGE_COMP,WEEKDAY,WEEKEND,FLEX,NO_HOLD_JOBS_AFTER_END,REPLACE_DOWN,MAGNETIC,HOURLY,USER_DELETE,FORCE_START"};
// What Slurm shows without PURGE_COMP.
constexpr Seconds kUsualPurgeTime = 300;

const Object<Listing<ReservationView>>& reservations_reply_schema() {
  static const Object<> nothing{"", {}};
  static const Object<ReservedCores> cores{
      "reservation_core_spec",
      {
          {"node", "The node", [](const ReservedCores& c) -> auto& { return c.node; }},
          {"core", "The numbers of its reserved CPUs", [](const ReservedCores& c) { return c.cpu_ids.to_string(); }},
      }};
  static const Object<ReservationView> reservation{
      "reservation_info",
      {
          {"accounts", "The accounts that may use it", [](View v) { return join(v.reservation.accounts); }},
          {"burst_buffer", "Unused", types::text()},
          {"core_count", "How many cores it has", [](View v) { return v.cores; }},
          {"core_specializations", "Its cores, unless it has whole nodes", cores,
           [](View v) -> auto& { return v.reservation.cores; }},
          {"end_time", "When it ends", [](View v) { return instant(v.reservation.period.end); }},
          {"features", "What its nodes must have", [](View v) -> auto& { return v.reservation.features; }},
          {"flags", "Its flags", kFlags,
           [](View v) { return in_order(kFlags, split(flag_names(v.reservation), ",=")); }},
          {"groups", "The groups that may use it", [](View v) { return join(v.reservation.groups); }},
          {"licenses", "Its licenses", [](View v) { return to_string(v.reservation.licenses); }},
          {"max_start_delay", "The seconds that other jobs may delay its own",
           [](View v) { return v.reservation.max_start_delay; }},
          {"name", "Its name", [](View v) -> auto& { return v.reservation.name; }},
          {"node_count", "How many nodes it has", [](View v) { return v.nodes; }},
          {"node_list", "Their names", [](View v) -> auto& { return v.reservation.nodes; }},
          {"partition", "The partition that they are from", [](View v) -> auto& { return v.reservation.partition; }},
          {"purge_completed.time", "Under PURGE_COMP, the idle seconds that end it",
           [](View v) {
             return Number(v.reservation.has(ReservationFlag::PurgeIdle) ? v.reservation.purge_after : kUsualPurgeTime);
           }},
          {"start_time", "When it starts", [](View v) { return instant(v.reservation.period.begin); }},
          {"watts", "Unused", nothing, until(44)},
          {"tres", "What it has", [](View v) { return reserved_tres(v); }},
          {"users", "The users who may use it", [](View v) { return join(v.reservation.users); }},
      }};
  static const auto schema = listing_reply("openapi_reservation_resp", "reservations", "The reservations", reservation);
  return schema;
}

}  // namespace

const Schema& reservations_reply() { return reservations_reply_schema(); }

Result<> write_reservations(wire::Client& client, std::string_view name, Reply& reply) {
  const Instant as_of = wall_clock();
  auto list = client.ask<wire::ReservationList>(wire::ListReservations{});
  SLUICE_TRY(list);
  if (!name.empty()) {
    std::erase_if(list->all, [&](View view) { return view.reservation.name != name; });
    if (list->all.empty()) return fail(ErrorCode::InvalidReservation, format("Reservation {} not found", name));
  }
  return reply.write(reservations_reply_schema(), {each_of(list->all), as_of});
}

}  // namespace sluice::documents
