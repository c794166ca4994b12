#include "accounting/usage_sums.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.h"
#include "model/job_tres.h"

namespace sluice::accounting {
namespace {

using enum UsageQuery::Subject;

bool is_named(const std::vector<std::string>& names, std::string_view name, std::uint32_t number) {
  return names.empty() || is_among(names, name) || is_among(names, std::to_string(number));
}

bool passes(const JobFilter& filter, const Payer& payer) {
  const auto& owner = payer.owner;
  return is_named(filter.users, owner.user, owner.uid) && is_named(filter.groups, owner.group, owner.gid) &&
         is_among(filter.wckeys, payer.wckey);
}

UsageRow row_for(UsageQuery::Subject subject, const Payer& payer) {
  if (subject == Associations) return {payer.account, to_lower(payer.owner.user)};
  if (subject == Wckeys) return {"", to_lower(payer.owner.user), payer.wckey};
  return {payer.account, "", subject == WckeySizes ? payer.wckey : ""};
}

std::uint64_t size_class(const std::vector<std::uint64_t>& classes, std::uint64_t cpus) {
  if (classes.empty()) return cpus;
  const auto above = std::ranges::upper_bound(classes, cpus);
  return above == classes.begin() ? 0 : *std::prev(above);
}

}  // namespace

ChargeAmounts::ChargeAmounts(const std::vector<Charge>& charges, const std::vector<Tres>& tres) : width_(tres.size()) {
  amounts_.reserve(charges.size() * width_);
  for (const auto& charge : charges) {
    for (const auto& one : tres) amounts_.push_back(amount_in(charge.tres, one));
  }
}

bool is_among(const std::vector<std::string>& names, std::string_view name) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& wanted) {
           return iequals(wanted, name) || (name.starts_with('*') && iequals(wanted, name.substr(1)));
         });
}

UsageSums::UsageSums(const UsageQuery& query, const UsageTerms& terms, const Admits& admits)
    : query_(query), charges_(terms.charges), amounts_(terms.charges, query.tres) {
  sort_payers(terms, admits);
  sort_charges(terms);
  sums_.resize(rows_.size() * columns_.size() * query.tres.size());
}

void UsageSums::sort_payers(const UsageTerms& terms, const Admits& admits) {
  // Rows by user are about as many as payers, so there is nothing to gain from merging them here.
  const bool merges = query_.subject != Associations && query_.subject != Wckeys;
  std::unordered_map<std::string, std::uint32_t> known;
  for (const auto& payer : terms.payers) {
    auto& row = row_of_.emplace_back(kLeftOut);
    if (!passes(query_.filter, payer) || !admits(payer)) continue;
    row = rows_.size();
    if (merges) {
      const auto names = row_for(query_.subject, payer);
      row = known.try_emplace(names.account + '\0' + names.label, row).first->second;
    }
    if (row == rows_.size()) rows_.push_back(&payer);
  }
}

void UsageSums::sort_charges(const UsageTerms& terms) {
  std::map<std::pair<std::string, std::uint64_t>, std::uint32_t> known;
  for (const auto& charge : terms.charges) {
    auto& column = column_of_.emplace_back(kLeftOut);
    const auto& filter = query_.filter;
    if (charge.part == Charge::Part::Unstarted || !is_among(filter.partitions, charge.partition) ||
        !is_among(filter.qos, charge.qos)) {
      continue;
    }
    UsageRow names;
    if (query_.subject == Qos) names.label = charge.qos;
    if (query_.subject == Sizes || query_.subject == WckeySizes) {
      names.size = size_class(query_.size_classes, amount_in(charge.tres, {TresType::Cpu}));
    }
    column = known.try_emplace({names.label, names.size}, columns_.size()).first->second;
    if (column == columns_.size()) columns_.push_back(std::move(names));
  }
}

// A job counts once: with the first of its stretches that touches the period.
bool UsageSums::is_counted(const Stretch& stretch) const {
  if (stretch.start >= query_.until) return false;
  if (stretch.end() <= query_.since && stretch.start < query_.since) return false;
  return charges_[stretch.charge].part == Charge::Part::First || stretch.start - stretch.wait <= query_.since;
}

void UsageSums::add(std::span<const Stretch> stretches) {
  const Period period{query_.since, query_.until};
  const std::size_t width = query_.tres.size();
  const std::size_t columns = columns_.size();
  const bool counts_jobs = query_.counts_jobs;
  for (const auto& stretch : stretches) {
    const auto row = row_of_[stretch.payer];
    const auto column = column_of_[stretch.charge];
    if (row == kLeftOut || column == kLeftOut) continue;
    auto* sums = &sums_[(row * columns + column) * width];
    if (counts_jobs) {
      *sums += is_counted(stretch) ? 1 : 0;
      continue;
    }
    const auto seconds = std::max<Seconds>(overlap({stretch.start, stretch.end()}, period), 0);
    const auto* amounts = amounts_.of(stretch.charge);
    for (std::size_t tres = 0; tres < width; ++tres) sums[tres] += seconds * amounts[tres];
  }
}

std::vector<UsageRow> UsageSums::rows() const {
  std::vector<UsageRow> rows;
  const std::size_t width = query_.tres.size();
  for (std::size_t cell = 0; cell * width < sums_.size(); ++cell) {
    const auto sums = std::span(sums_).subspan(cell * width, width);
    if (std::ranges::all_of(sums, [](std::uint64_t sum) { return sum == 0; })) continue;
    auto& row = rows.emplace_back(row_for(query_.subject, *rows_[cell / columns_.size()]));
    const auto& column = columns_[cell % columns_.size()];
    if (query_.subject == Qos) row.label = column.label;
    row.size = column.size;
    row.amounts.assign(sums.begin(), sums.end());
  }
  return rows;
}

}  // namespace sluice::accounting
