#include "core/reservation_edit.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/time.h"
#include "base/time_units.h"
#include "config/value.h"
#include "core/reservation_access.h"
#include "core/reservations.h"
#include "core/reserved_devices.h"
#include "core/reserved_nodes.h"
#include "model/limits.h"

namespace sluice::core {
namespace {

using enum ReservationFlag;
using Names = std::vector<std::string>;

constexpr std::string_view kGres = "gres/";
// What Duration=UNLIMITED stands for, as in Slurm.
constexpr Seconds kYear = 365 * kDay;
constexpr Instant kEndOfCalendar = 253'402'300'800;  // The year 10000.
// So far may a start lie in the past.
constexpr Seconds kStartSlack = 10 * 60;

struct AccessList {
  std::string_view key;
  Names Reservation::* names;
};

constexpr auto kAccessLists = std::to_array<AccessList>({{"Users", &Reservation::users},
                                                         {"Groups", &Reservation::groups},
                                                         {"Accounts", &Reservation::accounts},
                                                         {"QOS", &Reservation::qos},
                                                         {"AllowedPartitions", &Reservation::allowed_partitions}});

// "+" lets a name in, and "-" shuts it out: by taking it off a list of those allowed, or else by listing it as denied.
Result<> edit_list(Names& list, std::string_view key, char sign, std::string_view text) {
  const auto words = split(text);
  const auto is_signed = [](std::string_view word) { return word.starts_with('+') || word.starts_with('-'); };
  if (sign == '=' && (words.empty() || !std::ranges::all_of(words, is_signed))) list.clear();
  const bool allowing = !list.empty() && !list.front().starts_with('-');
  const bool denying = !list.empty() && !allowing;
  std::set<std::string> listed(list.begin(), list.end());
  for (const auto word : words) {
    const bool out = word.starts_with('-') || (sign == '-' && !word.starts_with('+'));
    const std::string name(word.substr(is_signed(word) ? 1 : 0));
    if (name.empty()) return fail(format("{} has an empty name", key));
    if (out ? allowing : denying) {
      if (listed.erase(out ? name : "-" + name) == 0) return fail(format("{} does not list {}", key, printable(name)));
    } else if (const auto entry = out ? "-" + name : name; listed.insert(entry).second) {
      list.push_back(entry);
    }
  }
  std::erase_if(list, [&](const auto& entry) { return !listed.contains(entry); });
  const std::size_t denied = std::ranges::count_if(list, [](const auto& entry) { return entry.starts_with('-'); });
  if (denied > 0 && key == "Groups") return fail("Groups cannot deny access");
  if (denied > 0 && denied < list.size()) return fail(format("{} either allows or denies, not both", key));
  return {};
}

// "4" or "2k"
std::optional<std::uint32_t> read_count(std::string_view text) {
  const std::uint64_t unit = text.ends_with('k') || text.ends_with('K') ? 1024 : 1;
  const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - (unit > 1 ? 1 : 0)));
  if (!count || *count == 0 || *count * unit >= kUnlimited) return std::nullopt;
  return *count * unit;
}

std::string without_zeros(Names amounts) {
  std::erase_if(amounts, [](const auto& amount) { return amount.ends_with("=0") || amount.ends_with(":0"); });
  return join(amounts);
}

// A reservation as the changes would leave it.
class Draft {
 public:
  Draft(State& state, const EditReservation& edit, const Reservation* before)
      : state_(state), config_(*state.config), edit_(edit), before_(before) {
    if (before != nullptr) record_ = *before;
    record_.period = present_period(record_, edit.asked_at);
    nodes_ = nodes_of(config_, record_);
  }

  Result<Reservation> declare(const std::vector<Membership>& members) && {
    declared_ = true;
    return std::move(*this).make(members);
  }

  Result<Reservation> make(const std::vector<Membership>& members) && {
    for (const auto& [key, value] : edit_.changes) {
      if (value.size() > kMaxListBytes) return fail(ErrorCode::TooLarge, printable(key));
      const char sign = key.ends_with('+') || key.ends_with('-') ? key.back() : '=';
      SLUICE_TRY(add(std::string_view(key).substr(0, key.size() - (sign == '=' ? 0 : 1)), sign, value));
    }
    SLUICE_TRY(settle_access(members));
    SLUICE_TRY(check_flags());
    SLUICE_TRY(settle_period());
    SLUICE_TRY(settle_name());
    if (declared_ && !record_.has(Floating) && record_.period.end <= state_.now) return std::move(record_);
    if (moved_ || resized_) SLUICE_TRY(settle_nodes());
    if (moved_ || resized_) SLUICE_TRY(check_licenses());
    return std::move(record_);
  }

 private:
  Result<> add(std::string_view key, char sign, std::string_view value) {
    const auto invalid = [&] { return fail(format("Invalid value in {}={}", key, printable(value))); };
    if (const auto* list = std::ranges::find(kAccessLists, key, &AccessList::key); list != kAccessLists.end()) {
      return edit_list(record_.*list->names, key, sign, value);
    }
    if (key == "Flags") return edit_flags(record_, value, sign == '-');
    if (key == "Skip") {
      skip_ = true;
    } else if (key == "Comment") {
      if (value.size() > kMaxTextBytes) return fail(ErrorCode::TooLarge, "Comment");
      record_.comment = value;
    } else if (key == "StartTime" || key == "EndTime") {
      const auto time = parse_number<Instant>(value);
      if (!time || *time <= 0 || *time >= kEndOfCalendar) return invalid();
      (key == "StartTime" ? begin_ : end_) = time;
    } else if (key == "Duration") {
      const auto length = parse_time_limit(value);
      if (!length) return invalid();
      length_ = (sign == '=' ? 0 : record_.period.end - record_.period.begin) +
                (sign == '-' ? -1 : 1) * (*length >= kForever ? kYear : *length);
    } else if (key == "MaxStartDelay") {
      const auto delay = value.empty() ? 0 : parse_time_limit(value);
      if (!delay || *delay >= kForever) return invalid();
      record_.max_start_delay = *delay;
    } else {
      resized_ = true;
      return add_resource(key, sign, value);
    }
    return {};
  }

  Result<> add_resource(std::string_view key, char sign, std::string_view value) {
    if (key == "Nodes") return edit_nodes(sign, value);
    if (key == "TRES") return add_tres(value);
    if (key == "TRESPerNode") return add_tres_per_node(value);
    if (key == "Licenses") return set_licenses(value);
    if (key == "NodeCnt") {
      node_count_ = read_count(value);
      if (!node_count_) return fail(ErrorCode::InvalidNodeCount);
    } else if (key == "CoreCnt") {
      record_.core_counts.clear();
      record_.cores_per_node = 0;
      for (const auto piece : split(value)) {
        const auto count = read_count(piece);
        if (!count) return fail(ErrorCode::InvalidCpuCount);
        record_.core_counts.push_back(*count);
      }
    } else if (key == "Features") {
      record_.features = value;
    } else if (key == "PartitionName") {
      if (!value.empty() && find_partition(config_, value) == nullptr) return fail(ErrorCode::InvalidPartition);
      if (before_ != nullptr && value != before_->partition && !record_.has(NamedNodes)) nodes_.clear();
      record_.partition = value;
    } else {
      return fail(format("{} is not a supported key of reservations", printable(key)));
    }
    return {};
  }

  // "n[1,3],m2", "+n4,-n[1-2]", "ALL", or nothing, to have them chosen.
  Result<> edit_nodes(char sign, std::string_view list) {
    const bool relative = sign != '=' || list.starts_with('+') || list.starts_with('-');
    if (list.empty() && !relative && !node_count_ && !nodes_.empty()) node_count_ = nodes_.size();
    std::set<NodeIndex> nodes;
    if (relative) nodes.insert(nodes_.begin(), nodes_.end());
    record_.set(AllNodes, iequals(list, "ALL") && !relative);
    record_.set(NamedNodes, !list.empty());
    record_.node_count = 0;
    while (!list.empty()) {
      if (list.starts_with('+') || list.starts_with('-')) sign = std::exchange(list, list.substr(1)).front();
      auto end = list.find(',');
      while (end != std::string_view::npos && !list.substr(end).starts_with(",+") &&
             !list.substr(end).starts_with(",-")) {
        end = list.find(',', end + 1);
      }
      const auto named = resolve_nodes(config_, list.substr(0, end));
      if (!named) return fail(named.error());
      for (const auto node : *named) {
        if (sign == '-') {
          nodes.erase(node);
        } else {
          nodes.insert(node);
        }
      }
      list.remove_prefix(end == std::string_view::npos ? list.size() : end + 1);
    }
    nodes_.assign(nodes.begin(), nodes.end());
    return {};
  }

  // "node=2,license/a=1" or "cpu=2,2,1"
  Result<> add_tres(std::string_view list) {
    constexpr std::string_view kLicense = "license/";
    Names cores;
    Names licenses;
    Names devices;
    for (const auto item : split(list)) {
      const auto [type, count] = split_once(item, '=');
      if (count ? iequals(type, "cpu") : !cores.empty()) {
        cores.emplace_back(count.value_or(type));
      } else if (count && iequals(type, "node")) {
        SLUICE_TRY(add_resource("NodeCnt", '=', *count));
      } else if (istarts_with(item, kLicense)) {
        licenses.emplace_back(item.substr(kLicense.size()));
      } else if (item.starts_with(kGres)) {
        devices.emplace_back(item);
      } else {
        return fail(
            format("TRES {} cannot be reserved: only cpu, node, gres/NAME and license/NAME can", printable(type)));
      }
    }
    if (!devices.empty()) record_.gres_in_all = without_zeros(devices);
    if (!cores.empty()) SLUICE_TRY(add_resource("CoreCnt", '=', join(cores)));
    return licenses.empty() ? Result<>() : set_licenses(join(licenses));
  }

  // "cpu=4,gres/gpu=2"
  Result<> add_tres_per_node(std::string_view list) {
    Names devices;
    record_.cores_per_node = 0;
    for (const auto item : split(list)) {
      const auto [type, count] = split_once(item, '=');
      if (item.starts_with(kGres)) {
        devices.emplace_back(item);
      } else if (!iequals(type, "cpu")) {
        return fail(format("TRESPerNode {} cannot be reserved: only cpu and gres/NAME can", printable(type)));
      } else if (const auto cores = read_count(count.value_or(""))) {
        record_.cores_per_node = *cores;
        record_.core_counts.clear();
      } else {
        return fail(ErrorCode::InvalidCpuCount);
      }
    }
    record_.gres_per_node = without_zeros(devices);
    return {};
  }

  Result<> set_licenses(std::string_view list) {
    auto request = parse_licenses(list, config_.licenses);
    if (!request || request->any) return fail(ErrorCode::InvalidLicense);
    record_.licenses = std::move(request->items);
    return {};
  }

  // Where jobs need known accounts and QOS, a name that is new to the reservation must be known too.
  Result<> check_accounts() const {
    const auto has_unknown = [&](auto Reservation::* list, auto find) {
      return std::ranges::any_of(record_.*list, [&](std::string_view name) {
        return (before_ == nullptr || std::ranges::count(before_->*list, name) == 0) &&
               (state_.directory.*find)(name.substr(name.starts_with('-') ? 1 : 0)) == nullptr;
      });
    };
    using accounting::Directory;
    if (config_.accounting.enforce_associations && has_unknown(&Reservation::accounts, &Directory::find_account)) {
      return fail(ErrorCode::InvalidAccount);
    }
    const bool lacks_qos = config_.accounting.enforce_qos && has_unknown(&Reservation::qos, &Directory::find_qos);
    return lacks_qos ? fail(ErrorCode::InvalidQos) : Result<>();
  }

  Result<> settle_access(const std::vector<Membership>& members) {
    if (std::ranges::all_of(kAccessLists, [&](const auto& list) { return (record_.*list.names).empty(); })) {
      return fail("A reservation needs Users, Groups, Accounts, QOS or AllowedPartitions");
    }
    if (!record_.users.empty() && !record_.groups.empty()) return fail("Users and Groups are mutually exclusive");
    for (const std::string_view name : record_.allowed_partitions) {
      const bool is_new = before_ == nullptr || std::ranges::count(before_->allowed_partitions, name) == 0;
      if (is_new && find_partition(config_, name.substr(name.starts_with('-') ? 1 : 0)) == nullptr) {
        return fail(ErrorCode::InvalidPartition);
      }
    }
    SLUICE_TRY(check_accounts());
    auto& known = record_.members;
    known.insert(known.end(), members.begin(), members.end());
    std::erase_if(known, [&](const auto& member) { return std::ranges::count(record_.groups, member.group) == 0; });
    std::ranges::sort(known);
    known.erase(std::ranges::unique(known).begin(), known.end());
    return {};
  }

  Result<> check_flags() {
    const auto flipped = [&](ReservationFlag flag) {
      return before_ != nullptr && before_->has(flag) != record_.has(flag);
    };
    const auto repeats = recurrences(record_);
    if (flipped(Floating)) return fail("TIME_FLOAT cannot be added or removed");
    if (repeats + (record_.has(Floating) ? 1 : 0) > 1) {
      return fail("A reservation has at most one of HOURLY, DAILY, WEEKDAY, WEEKEND, WEEKLY and TIME_FLOAT");
    }
    if (record_.has(ForceStart) && repeats == 0) return fail("FORCE_START is only for reservations that recur");
    if ((record_.has(Replace) || record_.has(ReplaceDown)) &&
        (record_.has(NamedNodes) || record_.has(StaticNodes) || record_.has(Maintenance) || wants_devices(record_))) {
      return fail("REPLACE and REPLACE_DOWN cannot go with Nodes, devices, STATIC_ALLOC or MAINT");
    }
    if (record_.has(PartitionNodes) &&
        (record_.partition.empty() || !record_.has(AllNodes) || node_count_ || !record_.core_counts.empty() ||
         record_.cores_per_node > 0 || wants_devices(record_) || !record_.features.empty())) {
      return fail("PART_NODES needs PartitionName and Nodes=ALL, and takes no counts or features");
    }
    moved_ = before_ == nullptr || begin_ || end_ || length_ || skip_ ||
             std::ranges::any_of(std::array{Hourly, Daily, Weekday, Weekend, Weekly, Maintenance, Overlap, AnyNodes},
                                 flipped);
    return {};
  }

  Result<> settle_period() {
    if (!moved_) return {};
    auto& period = record_.period;
    if (before_ == nullptr && !begin_) return fail("A start time must be given");
    if (before_ == nullptr && !end_ && !length_) return fail("An end time or duration must be given");
    if (end_ && length_ && *end_ != begin_.value_or(period.begin) + *length_) {
      return fail("StartTime + Duration does not equal EndTime");
    }
    if (begin_ && before_ != nullptr && *begin_ != period.begin && !record_.has(Floating) &&
        is_in_force(*before_, state_.now)) {
      return fail(ErrorCode::ReservationStarted);
    }
    const bool too_early = !declared_ && begin_ && *begin_ != period.begin && *begin_ < state_.now - kStartSlack;
    const auto length = length_.value_or(period.end - period.begin);
    if (end_ || length_) record_.fixed_end = end_.has_value();
    period.begin = begin_.value_or(period.begin);
    period.end = end_.value_or(record_.has(Floating) && record_.fixed_end ? period.end : period.begin + length);
    if (period.end <= period.begin || period.end >= kEndOfCalendar || (too_early && !record_.has(ForceStart))) {
      return fail(ErrorCode::InvalidTime);
    }
    if (record_.has(Floating)) record_.lead = std::max<Seconds>(period.begin - edit_.asked_at, 0);
    return recurrences(record_) > 0 || skip_ ? settle_recurrence() : check_end();
  }

  Result<> check_end() const {
    if (declared_ || before_ != nullptr || record_.period.end > state_.now) return {};
    return fail(ErrorCode::InvalidTime, "the reservation would be over already");
  }

  Result<> settle_recurrence() {
    auto& period = record_.period;
    if (recurrences(record_) == 0) return fail("Only a reservation that recurs can skip a period");
    if (period.end - period.begin > (record_.has(Hourly) ? kHour : record_.has(Weekly) ? 7 * kDay : kDay)) {
      return fail(ErrorCode::InvalidTime, "each period must end before the next begins");
    }
    if (!suits_day(record_, period.begin))
      return fail(ErrorCode::InvalidTime, "its flags rule out the day of its start");
    const auto is_running = [&](JobKey key) { return state_.jobs.all().at(key).summary.holds_nodes; };
    if (skip_ && std::ranges::any_of(state_.jobs.in_reservation(record_.name), is_running)) {
      return fail(ErrorCode::ReservationInUse);
    }
    if (skip_ || before_ == nullptr) period = period_after(record_, skip_ ? period.end : state_.now).value_or(period);
    return {};
  }

  Result<> settle_name() {
    if (before_ != nullptr) return {};
    auto& name = record_.name = edit_.name;
    if (!name.empty()) {
      if (!declared_ && state_.reservations.find(name) != nullptr) return fail(ErrorCode::ReservationExists);
      return config::is_valid_name(name) ? Result<>() : fail(format("{} is not a valid name", printable(name)));
    }
    std::string stem = "resv";
    for (const auto* names : {&record_.groups, &record_.users, &record_.accounts}) {
      const auto first = names->empty() ? "" : names->front().substr(names->front().starts_with('-') ? 1 : 0);
      if (config::is_valid_name(first)) stem = first;
    }
    for (auto number = state_.reservations.made + 1; name.empty() || state_.reservations.find(name) != nullptr;
         ++number) {
      name = format("{}_{}", stem, number);
    }
    return {};
  }

  Result<> settle_nodes() {
    if (node_count_) {
      record_.node_count = *node_count_;
      record_.set(AllNodes, false);
    }
    const bool counted = record_.node_count > 0 ||
                         (!record_.has(NamedNodes) && (!record_.core_counts.empty() || wants_devices(record_))) ||
                         record_.features.contains('*');
    if (counted && record_.partition.empty()) {
      const auto fallback = std::ranges::find_if(config_.partitions, &PartitionConfig::is_default);
      if (fallback != config_.partitions.end()) record_.partition = fallback->name;
      if (record_.partition.empty() && nodes_.empty()) return fail(ErrorCode::NoDefaultPartition);
    }
    const auto* partition = find_partition(config_, record_.partition);
    if (partition != nullptr && !counted && (record_.has(AllNodes) || (nodes_.empty() && !record_.has(AnyNodes)))) {
      nodes_ = partition->nodes;
    }
    if (counted || !nodes_.empty()) {
      if (record_.node_count == 0 && !record_.has(NamedNodes) && counted) nodes_.clear();
      const Reserved* replaced = declared_ ? state_.reservations.find(record_.name) : nullptr;
      return choose_nodes(state_, record_, nodes_, replaced != nullptr ? &replaced->record : before_);
    }
    if (record_.licenses.empty())
      return fail("CoreCnt, Nodes, NodeCnt, PartitionName, TRES or Licenses must be specified");
    if (!record_.has(AnyNodes)) return fail("A reservation of licenses alone needs Flags=LICENSE_ONLY");
    record_.nodes.clear();
    record_.cores.clear();
    record_.devices.clear();
    return {};
  }

  Result<> check_licenses() const {
    for (const auto& [name, layer_name, count] : record_.licenses) {
      const auto* license = find_license(config_.licenses, name);
      const auto* layer = license != nullptr ? find_layer(*license, layer_name) : nullptr;
      if (layer == nullptr || count > layer->count) return fail(ErrorCode::InvalidLicense);
      if (record_.has(Maintenance) || record_.has(Overlap) || layer->count == kUnlimited) continue;
      std::uint64_t total = count;
      for (const auto& [other_name, other] : state_.reservations.all) {
        const auto held = other_name == record_.name ? 0 : reserved_count(other.record, name, layer_name);
        if (held > 0 && overlap_in_time(record_, other.record)) total += held;
      }
      if (total > layer->count)
        return fail(ErrorCode::ReservationOverlap, format("too few of license {} are left", name));
    }
    return {};
  }

  State& state_;
  const ClusterConfig& config_;
  const EditReservation& edit_;
  const Reservation* before_;
  Reservation record_;
  std::vector<NodeIndex> nodes_;
  std::optional<std::uint32_t> node_count_;
  std::optional<Instant> begin_;
  std::optional<Instant> end_;
  std::optional<Seconds> length_;
  bool declared_ = false;
  bool skip_ = false;
  bool moved_ = false;    // In time, or in what it may overlap.
  bool resized_ = false;  // In what it holds.
};

Result<> remove(State& state, const Actor& actor, Reserved* reserved) {
  const bool open_to_users =
      reserved != nullptr && (reserved->record.has(UserDelete) || state.config->users_delete_reservations);
  if (!actor.operates() && !(open_to_users && actor.confined_to_node.empty() && admits_user(reserved->record, actor))) {
    return fail(ErrorCode::InvalidUser);
  }
  if (reserved == nullptr) return fail(ErrorCode::InvalidReservation);
  const auto name = reserved->record.name;
  if (state.jobs.uses_reservation(name)) return fail(ErrorCode::ReservationInUse);
  reservation_changed(state, *reserved);
  state.reservations.all.erase(name);
  save_reservations(state);
  state.note("reservation {} deleted by {}", name, actor.identity.user);
  return {};
}

}  // namespace

Result<Reservation> draft_reservation(State& state, const EditReservation& edit,
                                      const std::vector<Membership>& members) {
  return Draft(state, edit, nullptr).declare(members);
}

Result<std::string> edit_reservation(State& state, const Actor& actor, const EditReservation& edit,
                                     const std::vector<Membership>& members) {
  auto& table = state.reservations;
  const bool creates = edit.verb == ReservationVerb::Create;
  Reserved* old = creates ? nullptr : table.find(edit.name);
  if (edit.verb == ReservationVerb::Delete) {
    SLUICE_TRY(remove(state, actor, old));
    return edit.name;
  }
  if (!actor.operates()) return fail(ErrorCode::InvalidUser);
  if (!creates && old == nullptr) return fail(ErrorCode::InvalidReservation);
  if (edit.asked_at <= 0 || edit.asked_at >= kEndOfCalendar) return fail(ErrorCode::Malformed, "its time is not valid");
  if (creates && table.all.size() >= kMaxReservations) {
    return fail(ErrorCode::TooLarge, format("there may be at most {} reservations", kMaxReservations));
  }
  auto record = Draft(state, edit, creates ? nullptr : &old->record).make(members);
  if (!record) return fail(record.error());
  if (!creates) reservation_changed(state, *old);
  table.made += creates ? 1 : 0;
  auto& reserved = table.all[record->name];
  reserved.record = std::move(*record);
  reservation_changed(state, reserved);
  save_reservations(state);
  const auto& made = reserved.record;
  state.note("reservation {} {} by {}: from {} to {}, nodes {}, licenses {}, flags {}", made.name,
             creates ? "created" : "updated", actor.identity.user, format_instant(made.period.begin),
             format_instant(made.period.end), made.nodes, to_string(made.licenses), flag_names(made));
  return made.name;
}

}  // namespace sluice::core
