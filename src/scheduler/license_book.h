// Who holds which licenses and until when: running jobs, promises and reservations.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/job.h"
#include "scheduler/bookings.h"
#include "scheduler/rank.h"

namespace sluice::scheduler {

// Into ClusterConfig::licenses.
using LicenseIndex = std::uint32_t;

// One layer of one license.
struct Pool {
  LicenseIndex license = 0;
  std::uint32_t layer = 0;
  auto operator<=>(const Pool&) const = default;
};

struct Charge {
  Pool pool;
  std::uint32_t count = 0;
};

// How many of a pool's licenses one job could take, from some time on.
class Supply {
 public:
  explicit Supply(std::int64_t free) : steps_{{0, free}} {}

  // Times ascend.
  void set_from(Instant time, std::int64_t free);
  // The least in a period, or else some figure below `needed`.
  std::int64_t least(Instant begin, Instant end, std::int64_t needed) const;
  // To `needed` or more; kNever if it does not.
  Instant next_rise(Instant after, std::int64_t needed) const;

 private:
  struct Step {
    Instant from = 0;
    std::int64_t free = 0;
  };
  std::vector<Step> steps_;
};

class LicenseBook {
 public:
  LicenseBook(const Inventory& inventory, const Bookings& bookings);

  // The layer's nodes, ascending.
  const std::vector<Position>& nodes(Pool pool) const { return account(pool).nodes; }
  std::uint64_t used(Pool pool) const;
  // Whether running jobs alone leave less than `count` of a plain license.
  bool is_used_up(LicenseIndex license, std::uint32_t count) const;

  void add_running(const JobRecord& job);
  void add_promise(std::span<const Charge> charges, std::string_view reservation, JobKey job, const Period& period,
                   const Rank& rank);
  // Both return the licenses that come free.
  std::vector<LicenseIndex> remove_running(JobKey job);
  std::vector<LicenseIndex> remove_promises(const Rank* rank);

  // For a view of the present it speaks only of the view's own period. With `at_a_glance`, it heeds no promise.
  Supply supply(Pool pool, const View& view, bool at_a_glance) const;

 private:
  // By the jobs of one reservation, or of none.
  struct Use {
    std::int64_t count = 0;
    std::map<Instant, std::int64_t> returns;
  };
  struct Promised {
    JobKey job = JobKey::None;
    const Rank* rank = nullptr;
    std::string reservation;
    Period period;
    std::uint32_t count = 0;
  };
  struct Account {
    std::vector<Position> nodes;
    std::map<std::string, Use, std::less<>> running;
    std::vector<Promised> promised;
  };
  struct Holder {
    std::vector<Charge> charges;
    std::string reservation;
    Instant end = 0;
  };
  class Tally;

  const Account& account(Pool pool) const { return accounts_[pool.license][pool.layer]; }
  void count(const Holder& holder, std::int64_t sign);

  const std::vector<LicenseConfig>& licenses_;
  const Bookings& bookings_;
  std::vector<std::vector<Account>> accounts_;
  std::unordered_map<JobKey, Holder> holders_;
  std::multimap<const Rank*, Pool> promised_;
};

}  // namespace sluice::scheduler
