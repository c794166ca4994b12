#include "accounting/edit.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr std::size_t kMaxLinesTold = 1000;
constexpr std::size_t kMaxNameBytes = 255;

template <class Record>
Shared<Record> held(const ById<Record>& table, const Record& record) {
  return record.id < table.size() ? table[record.id] : nullptr;
}

template <class Record>
Shared<Record> held(const ByName<Record>& table, const Record& record) {
  const auto found = table.find(record.name);
  return found == table.end() ? nullptr : found->second;
}

template <class Record>
Shared<Record> held(const Directory& all, const Record& record) {
  if constexpr (std::is_same_v<Record, ClusterRecord>) return held(all.clusters(), record);
  if constexpr (std::is_same_v<Record, Qos>) return held(all.all_qos(), record);
  if constexpr (std::is_same_v<Record, Account>) return held(all.accounts(), record);
  if constexpr (std::is_same_v<Record, User>) return held(all.users(), record);
  if constexpr (std::is_same_v<Record, Association>) return held(all.associations(), record);
  if constexpr (std::is_same_v<Record, Wckey>) return held(all.wckeys(), record);
  if constexpr (std::is_same_v<Record, LicenseResource>) return held(all.resources(), record);
}

// "C = test A = phys", without the padding that lines it up.
std::string squeezed(std::string_view line) { return join(split_copy(line, " "), " "); }

}  // namespace

Edit::~Edit() {
  for (const auto& step : std::views::reverse(undo_)) step();
}

template <class Record>
bool Edit::save(Record record) {
  auto before = held(directory, record);
  if (before && *before == record) return false;
  auto after = std::make_shared<const Record>(std::move(record));
  own_.put(after);
  applied.records.add(after);
  undo_.push_back([this, before = std::move(before), after] { before ? own_.put(before) : own_.erase(*after); });
  return true;
}

template bool Edit::save(ClusterRecord);
template bool Edit::save(Qos);
template bool Edit::save(Account);
template bool Edit::save(User);
template bool Edit::save(Association);
template bool Edit::save(Wckey);
template bool Edit::save(LicenseResource);

void Edit::tell(const Action& action, const Subject& subject, bool differs) {
  if (!differs && updates()) return;
  auto section = std::ranges::find(sections_, &action, &Section::action);
  if (section == sections_.end()) section = sections_.insert(section, {&action});
  if (++section->count <= kMaxLinesTold) section->lines.push_back(subject.text);
  if (subject.cluster != 0) section->clusters.insert(directory.cluster(subject.cluster)->name);
  if (!subject.account.empty()) section->accounts.emplace(subject.account);
  if (!subject.user.empty()) section->users.emplace(subject.user);
}

Applied& Edit::conclude(const std::vector<std::string>& settings) {
  const auto listed = [](const std::set<std::string>& names) { return std::vector(names.begin(), names.end()); };
  for (auto& [action, lines, count, clusters, accounts, users] : sections_) {
    if (count > lines.size()) lines.push_back(format("and {} more", count - lines.size()));
    applied.answer.deeds.push_back({std::string(action->transaction), lines});
    applied.answer.report.push_back(format(" {}", action->heading));
    for (auto& line : lines) {
      applied.answer.report.push_back("  " + line);
      line = squeezed(line);
    }
    applied.transactions.push_back({0, context.now, std::string(action->transaction), context.user, join(lines, ", "),
                                    join(settings, ", "), listed(clusters), listed(accounts), listed(users)});
  }
  return applied;
}

Result<> Edit::require(AdminLevel level) const {
  if (context.level >= level) return {};
  return fail(ErrorCode::AccessDenied,
              format("only an {} may do that", level == AdminLevel::Operator ? "operator" : "administrator"));
}

Result<> Edit::require_account(std::string_view account, ClusterId cluster) const {
  if (context.level >= AdminLevel::Operator || directory.coordinates(context.user, account, cluster)) return {};
  return fail(ErrorCode::AccessDenied, format("you are no coordinator of account {}", account));
}

Terms::Terms(const AccountChange& change) {
  for (const auto& term : change.set) left_.push_back(&term);
}

const Term* Terms::take(std::string_view spellings) {
  const Term* last = nullptr;
  std::erase_if(left_, [&](const Term* term) {
    if (!spells(spellings, term->key) || term->op != Term::Operator::Set) return false;
    last = term;
    return true;
  });
  return last;
}

Result<> Terms::refuse_rest() const {
  if (left_.empty()) return {};
  return fail(format("Unknown option: {}", to_string(*left_.front())));
}

Result<std::string> checked_name(std::string_view kind, std::string_view name) {
  if (name.size() > kMaxNameBytes) return fail(format("The name of {} exceeds {} bytes", kind, kMaxNameBytes));
  if (name.empty() || name != trim(name) || name != printable(name) || name.find_first_of("+-*") == 0 ||
      name.find_first_of(",|'\"") != std::string_view::npos) {
    return fail(format("'{}' cannot be the name of {}", printable(name), kind));
  }
  return to_lower(name);
}

Result<std::vector<ClusterId>> clusters_named(const Directory& directory, const std::vector<std::string>& names) {
  std::vector<ClusterId> ids;
  for (const auto& name : names) {
    const auto* cluster = directory.find_cluster(name);
    if (cluster == nullptr) return fail(format("This cluster '{}' doesn't exist.", printable(name)));
    ids.push_back(cluster->id);
  }
  for (const auto& cluster : directory.clusters()) {
    if (names.empty() && cluster && !cluster->deleted) ids.push_back(cluster->id);
  }
  return ids;
}

}  // namespace sluice::accounting
