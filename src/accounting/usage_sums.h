// Adds up stretches for the reports that list accounts, users, QOS, wckeys or sizes of jobs.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/reservation.h"
#include "model/usage_ledger.h"
#include "model/usage_report.h"

namespace sluice::accounting {

// The amount of each of some TRES in each charge, laid out for a quick loop.
class ChargeAmounts {
 public:
  ChargeAmounts(const std::vector<Charge>& charges, const std::vector<Tres>& tres);
  const std::uint64_t* of(std::uint32_t charge) const { return &amounts_[charge * width_]; }

 private:
  std::size_t width_;
  std::vector<std::uint64_t> amounts_;
};

inline Seconds overlap(Period a, Period b) { return std::min(a.end, b.end) - std::max(a.begin, b.begin); }
// "*name", a default wckey, is the wckey "name" too.
bool is_among(const std::vector<std::string>& names, std::string_view name);

class UsageSums {
 public:
  using Admits = std::function<bool(const Payer&)>;
  // Heeds the users, groups, partitions, QOS and wckeys of the query's filter, and its period and TRES as they are.
  UsageSums(const UsageQuery& query, const UsageTerms& terms, const Admits& admits);

  void add(std::span<const Stretch> stretches);
  // Those that have any usage, or with sizes, any job.
  std::vector<UsageRow> rows() const;

 private:
  static constexpr std::uint32_t kLeftOut = ~std::uint32_t{0};

  void sort_payers(const UsageTerms& terms, const Admits& admits);
  void sort_charges(const UsageTerms& terms);
  bool is_counted(const Stretch& stretch) const;

  const UsageQuery& query_;
  const std::vector<Charge>& charges_;
  ChargeAmounts amounts_;
  // The sums are a table. A payer decides the row, and a charge the column.
  std::vector<std::uint32_t> row_of_;
  std::vector<std::uint32_t> column_of_;
  std::vector<const Payer*> rows_;
  std::vector<UsageRow> columns_;
  std::vector<std::uint64_t> sums_;
};

}  // namespace sluice::accounting
