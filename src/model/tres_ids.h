// The numbers by which Slurm's interfaces know TRES.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/tres.h"

namespace sluice {

constexpr std::uint32_t kFirstSiteTres = 1001;

struct NumberedTres {
  Tres tres;
  std::uint32_t id = 0;
  std::uint64_t count = 0;
};

// The standard ones, and then the `tracked` ones of the site.
inline std::vector<NumberedTres> number_tres(const std::vector<Tres>& tracked) {
  std::vector<NumberedTres> all;
  all.reserve(standard_tres().size() + tracked.size());
  std::uint32_t id = 1;
  for (const auto& tres : standard_tres()) all.push_back({tres, id++});
  id = kFirstSiteTres;
  for (const auto& tres : tracked) all.push_back({tres, id++});
  return all;
}

// One that is tracked no more has the id 0.
inline std::vector<NumberedTres> with_ids(const TresList& list, const std::vector<NumberedTres>& known) {
  std::vector<NumberedTres> numbered;
  numbered.reserve(list.size());
  for (const auto& [tres, count] : list) {
    const auto found = std::ranges::find(known, tres, &NumberedTres::tres);
    numbered.push_back({tres, found != known.end() ? found->id : 0, count});
  }
  return numbered;
}

}  // namespace sluice
