#include "store/lease.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/text.h"
#include "store/postgres/claim.h"
#include "store/postgres/driver.h"
#include "store/schema.h"

// Every statement here is a transaction by itself, so that a controller that is stopped holds no lock on a row.
namespace sluice::store {
namespace {

using namespace std::chrono_literals;

// For so many polls a free lease is left to the controller that has the first claim.
constexpr int kPollsOfCourtesy = 6;
// Longer than a controller counts as up, in case the name's last holder died with its host.
constexpr int kNameTries = 16;
constexpr auto kNamePause = 250ms;
constexpr Seconds kLeastPatience = 5;

#define SLUICE_CONNECTED(table) table ".backend IN (SELECT backend FROM sessions WHERE lock = 2)"
#define SLUICE_IS_UP "(controllers.seen > clock_timestamp() - interval '3 s' AND " SLUICE_CONNECTED("controllers") ")"
#define SLUICE_IS_HELD "(lease.expires > clock_timestamp() AND " SLUICE_CONNECTED("lease") ")"
#define SLUICE_IS_OURS "epoch = ?1 AND backend = pg_backend_pid()"
#define SLUICE_EXTEND "expires = clock_timestamp() + ?2 * interval '1 s'"

}  // namespace

std::expected<Lease, Lease::Failure> Lease::open(const Location& location, Candidate candidate) {
  const std::chrono::seconds patience{std::max(candidate.lease_time, kLeastPatience)};
  auto database = postgres::open_database(location, {.writes = true, .patience = patience});
  if (!database) return std::unexpected(Failure{database.error(), true});
  Lease lease(std::move(*database), std::move(candidate));
  const auto entered = lease.enter();
  if (!entered) return std::unexpected(Failure{entered.error(), postgres::is_cut_off(lease.database_)});
  return lease;
}

Result<> Lease::enter() {
  SLUICE_TRY(postgres::prepare_database(database_));
  // No lease outlasts the server, so none need reach a disk or a replica. A slow one then costs no leader its lease.
  SLUICE_TRY(database_.run("SET synchronous_commit = off"));
  const auto admitted = postgres::take_lock(database_, postgres::Lock::Controller, true);
  if (!admitted) return fail(admitted.error());
  if (!*admitted) return fail(format("{} is being imported to, restored or moved to", database_.name()));
  SLUICE_TRY(database_.run("SELECT cluster FROM controllers WHERE cluster != ? AND " SLUICE_IS_UP, {candidate_.cluster},
                           [&](const Row& row) -> Result<> {
                             return fail(
                                 format("{} is in use by cluster {}", database_.name(), printable(row.bytes(0))));
                           }));
  for (int tries = 0; tries < kNameTries; ++tries, std::this_thread::sleep_for(kNamePause)) {
    const auto shown = show_presence();
    if (shown != false) return shown ? Result<>() : fail(shown.error());
  }
  return fail(format("{} is in use by another controller that is also {}", database_.name(), candidate_.name));
}

Result<bool> Lease::show_presence() {
  const auto shown = database_.number(
      "INSERT INTO controllers VALUES (?1, ?2, pg_backend_pid(), clock_timestamp()) ON CONFLICT (name) DO UPDATE "
      "SET cluster = ?2, backend = excluded.backend, seen = excluded.seen "
      "WHERE controllers.backend = excluded.backend OR NOT " SLUICE_IS_UP " RETURNING 1",
      {candidate_.name, candidate_.cluster});
  if (!shown) return fail(shown.error());
  return *shown != 0;
}

// Returns the lease's epoch.
Result<std::int64_t> Lease::read(Standing& standing) {
  std::int64_t epoch = 0;
  SLUICE_TRY(database_.run("SELECT epoch, CASE WHEN " SLUICE_IS_HELD " THEN holder END, successor, name, version "
                           "FROM lease, store_version, controllers WHERE " SLUICE_IS_UP " OR name = ? ORDER BY name",
                           {candidate_.name}, [&](const Row& row) {
                             epoch = row.number(0);
                             standing.leader = row.bytes(1);
                             if (row.bytes(2) == row.bytes(3)) standing.successor = row.bytes(2);
                             standing.all_stop = !standing.leader.empty() && row.bytes(2) == kNoSuccessor;
                             standing.up.emplace_back(row.bytes(3));
                             return check_version(database_, row.number(4), migrations());
                           }));
  return epoch;
}

bool Lease::has_first_claim(const Standing& standing) const {
  if (!standing.successor.empty()) return standing.successor == candidate_.name;
  const auto first = std::ranges::find_first_of(candidate_.order, standing.up);
  return first == candidate_.order.end() || *first == candidate_.name;
}

Result<Standing> Lease::poll(bool may_take) {
  const auto shown = show_presence();
  if (!shown) return fail(shown.error());
  if (!*shown) return fail(format("{}: another controller is now {}", database_.name(), candidate_.name));
  if (term_) {
    const auto renewed = database_.number("UPDATE lease SET " SLUICE_EXTEND " WHERE " SLUICE_IS_OURS " RETURNING 1",
                                          {term_->epoch, candidate_.lease_time});
    if (!renewed) return fail(renewed.error());
    if (*renewed == 0) term_.reset();
  }
  Standing standing;
  const auto epoch = read(standing);
  if (!epoch) return fail(epoch.error());
  const bool is_free = !term_ && standing.leader.empty();
  polls_while_free_ = is_free ? polls_while_free_ + 1 : 0;
  if (is_free && may_take && (has_first_claim(standing) || polls_while_free_ > kPollsOfCourtesy)) {
    const auto taken = database_.number(
        "UPDATE lease SET epoch = epoch + 1, holder = ?3, backend = pg_backend_pid(), successor = '', " SLUICE_EXTEND
        " WHERE epoch = ?1 AND NOT " SLUICE_IS_HELD " RETURNING epoch",
        {*epoch, candidate_.lease_time, candidate_.name});
    if (!taken) return fail(taken.error());
    if (*taken != 0) term_ = {*taken, candidate_.name};
    standing.successor.clear();
  }
  standing.term = term_;
  if (term_) standing.leader = candidate_.name;
  if (standing.successor == standing.leader) standing.successor.clear();
  return standing;
}

Result<> Lease::name_successor(const std::string& name) {
  return database_.run("UPDATE lease SET successor = ?", {name});
}

Result<> Lease::release() {
  const auto term = std::exchange(term_, std::nullopt);
  if (!term) return {};
  return database_.run("UPDATE lease SET holder = '', backend = 0 WHERE " SLUICE_IS_OURS, {term->epoch});
}

}  // namespace sluice::store
