// sreport's questions and their answers. Time is in TRES-seconds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/event.h"
#include "model/queries.h"

namespace sluice {

// Answer: UsagePage, in pages.
struct UsageQuery {
  enum class Subject : std::uint8_t {
    Associations,  // By account and user, with the idle time of reservations.
    Qos,           // By account and QOS.
    Wckeys,        // By user and wckey.
    Sizes,         // By account and size.
    WckeySizes,    // By account, wckey and size.
    Cluster,
    Reservations,
  };
  Subject subject = Subject::Associations;
  Instant since = 0;
  Instant until = 0;
  std::vector<Tres> tres;  // Empty: all that the cluster tracks.
  JobFilter filter;
  // The least size of each class but the first, ascending. Without any, each size is a class.
  std::vector<std::uint64_t> size_classes;
  bool counts_jobs = false;  // In the place of time.
};

struct UsageRow {
  std::string account;
  std::string user;
  std::string label;                   // The QOS or wckey.
  std::uint64_t size = 0;              // The least of its class.
  std::vector<std::uint64_t> amounts;  // By UsagePage::tres.
};

// What became of one TRES.
struct ClusterUsage {
  std::uint64_t count = 0;
  std::uint64_t reported = 0;  // All that there was. The others are only for Subject::Cluster.
  std::uint64_t allocated = 0;
  std::uint64_t down = 0;
  std::uint64_t planned_down = 0;
  std::uint64_t planned = 0;
  std::uint64_t idle = 0;
  std::uint64_t overcommitted = 0;
};

struct ReservationUsage {
  Event period;
  std::vector<std::uint64_t> allocated;  // By UsagePage::tres.
};

struct AccountParent {
  std::string account;
  std::string parent;
};

// Each page adds to the lists of the one before.
struct UsagePage {
  std::string cluster_name;
  Instant now = 0;
  std::vector<Tres> tres;
  std::vector<ClusterUsage> cluster;  // By `tres`.
  std::vector<AccountParent> parents;
  std::vector<UsageRow> rows;
  std::vector<ReservationUsage> reservations;
  bool more = false;
};

}  // namespace sluice
