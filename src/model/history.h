// Attempts on their way from the store to sacct.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice {

// Where an attempt comes in a listing: an array's tasks together and by index, and all else by key.
struct ListingPlace {
  JobKey first_key = JobKey::None;
  std::uint32_t task = 0;
  auto operator<=>(const ListingPlace&) const = default;
};

inline ListingPlace listing_place_of(const JobRecord& job) {
  if (!job.array || job.array->tasks.empty()) return {job.key};
  return {job.array->first_key, job.array->tasks.front() + 1};
}

// Records travel as the store has them, so that a long listing decodes each only once, in the command.
struct HistoryRow {
  AttemptId attempt;
  ListingPlace place;
  std::string record;      // A JobRecord without its spec.
  std::uint32_t spec = 0;  // An index into HistoryPage::specs.
  std::vector<std::string> steps;
};

// The answer to a HistoryQuery. A page may be empty although more follow.
struct HistoryPage {
  std::vector<HistoryRow> rows;  // By key and attempt.
  std::vector<std::string> specs;
  bool with_steps = false;  // They were asked for, and the site records them.
  bool more_steps = false;  // The next page has only more steps of the last row.
  bool more = false;
};

}  // namespace sluice
