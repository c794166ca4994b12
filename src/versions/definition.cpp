#include "versions/definition.h"

#include <algorithm>
#include <set>

#include "accounting/changes.h"
#include "accounting/flat_file.h"
#include "accounting/record_keys.h"
#include "base/file.h"
#include "base/time.h"
#include "config/key.h"
#include "config/siblings.h"
#include "model/reservation.h"

namespace sluice::versions {
namespace {

using config::Place;

class DeclarationFiles {
 public:
  DeclarationFiles(const ClusterConfig& config, config::Reader& reader, config::Report& report)
      : config_(config), reader_(reader), report_(report) {}

  Declarations read() && {
    const auto folder = folder_of(config_.path);
    if (const auto path = config::find_sibling(folder, kAccountsFile, report_)) read_accounts(*path);
    if (const auto path = config::find_sibling(folder, kReservationsFile, report_)) read_reservations(*path);
    return std::move(declared_);
  }

 private:
  // Those of accounting start with "line 3: ".
  void report_at_line(std::uint32_t file, const Error& error) {
    const auto text = describe(error);
    const auto [head, rest] = split_once(text, ':');
    const auto line = head.starts_with("line ") && rest ? parse_number<std::uint32_t>(head.substr(5)) : std::nullopt;
    report_.error({file, line.value_or(0)}, line ? trim(*rest) : text);
  }

  void read_accounts(const std::string& path) {
    const auto file = report_.add_file(path);
    const auto text = reader_.fetch(path);
    report_.files().set_kind(path, SourceKind::Declaration);
    auto parsed = text ? accounting::parse_flat_file(*text) : fail(text.error());
    if (!parsed) return report_at_line(file, parsed.error());
    const auto& name = config_.node.cluster_name;
    if (!parsed->cluster.empty() && !iequals(parsed->cluster, name)) {
      const auto line = std::ranges::find(parsed->changes, Entity::Cluster, &AccountChange::entity)->line;
      return report_.error({file, line}, format("it is for cluster {}, but ClusterName is {}", parsed->cluster, name));
    }
    // On a new cluster, so that a version does not depend on what was done by hand.
    directory_.put_all(accounting::first_records(name));
    const accounting::ChangeContext context{.level = AdminLevel::Administrator, .tracked = &config_.accounting.tracked};
    const auto applied = accounting::apply(directory_, context, {parsed->changes});
    if (!applied) return report_at_line(file, applied.error());
    declared_.accounts = std::move(parsed->changes);
    for (const auto& partition : config_.partitions) check_partition(partition, {file, 0});
  }

  void check_partition(const PartitionConfig& partition, Place place) {
    const auto check = [&](std::string_view kind, const std::vector<std::string>& names, auto find) {
      for (const auto& name : names) {
        if (!name.empty() && (directory_.*find)(name) == nullptr)
          report_.warning(place, format("it lacks the {} {}, which partition {} names", kind, name, partition.name));
      }
    };
    for (const auto& names : {{partition.qos}, partition.allow_qos, partition.deny_qos})
      check("QOS", names, &accounting::Directory::find_qos);
    for (const auto& names : {partition.allow_accounts, partition.deny_accounts})
      check("account", names, &accounting::Directory::find_account);
  }

  void read_reservations(const std::string& path) {
    const auto first = static_cast<std::uint32_t>(report_.file_count());
    declared_.reservations.emplace();
    reader_.read(path, [&](config::Statement line) { add_reservation(line); });
    for (auto file = first; file < report_.file_count(); ++file)
      report_.files().set_kind(report_.path_of({file}), SourceKind::Declaration);
  }

  void add_reservation(config::Statement line) {
    const auto& head = line.front();
    if (!iequals(head.key, "ReservationName")) return report_.error(head.place, "a line starts with ReservationName");
    if (!config::is_valid_name(head.value))
      return report_.error(head.place, format("'{}' cannot name a reservation", config::excerpt(head.value)));
    if (!reservation_names_.insert(head.value).second)
      return report_.error(head.place, format("reservation {} is defined twice", head.value));
    DeclaredReservation declared{
        head.value, {}, format("{}:{}", file_name_of(report_.path_of(head.place)), head.place.line)};
    std::set<std::string> keys;
    for (const auto& entry : line.subspan(1)) {
      declared.settings.push_back({entry.key, entry.value});
      const auto setting = read_reservation_setting(declared.settings.back(), wall_clock());
      const auto sound = setting ? check_setting(*setting) : fail(setting.error());
      if (!sound) return report_.error(entry.place, describe(sound.error()));
      keys.insert(setting->key);
    }
    if (!keys.contains("StartTime") || !(keys.contains("EndTime") || keys.contains("Duration")))
      return report_.error(head.place, "a reservation needs a StartTime, and an EndTime or a Duration");
    declared_.reservations->push_back(std::move(declared));
  }

  Result<> check_setting(const Setting& setting) const {
    const auto& [key, value] = setting;
    Reservation scratch;
    if (key.ends_with('+') || key.ends_with('-') || key == "Skip" || key == "ReservationName")
      return fail(format("{} has no place in a declaration", key));
    if (key == "Flags") return edit_flags(scratch, value, false);
    if (key == "Duration" && !parse_time_limit(value)) return fail(format("Duration={} is no time", value));
    if (key == "PartitionName" && find_partition(config_, value) == nullptr)
      return fail(format("there is no partition {}", value));
    if (key == "Nodes" && !resolve_nodes(config_, value))
      return fail(format("Nodes={} names a node that is not defined", config::excerpt(value)));
    return {};
  }

  const ClusterConfig& config_;
  config::Reader& reader_;
  config::Report& report_;
  accounting::Directory directory_;
  std::set<std::string> reservation_names_;
  Declarations declared_;
};

Definition read_all(const std::string& path, config::Files& files) {
  Definition definition;
  definition.loaded = config::load(path, files, [&](const auto& config, auto& reader, auto& report) {
    definition.declared = DeclarationFiles(config, reader, report).read();
  });
  return definition;
}

Definition with_scripts(Definition definition, config::Files& files) {
  definition.script_faults = config::gather_scripts(definition.loaded.config, files);
  definition.reading = files.take();
  return definition;
}

std::string meaning_of(const std::optional<std::vector<AccountChange>>& changes) {
  if (!changes) return "none";
  std::string text;
  for (const auto& [verb, entity, where, terms, line] : *changes) {
    text += format("\n{} {} {} {}", static_cast<int>(entity), join(where.names), join(where.accounts),
                   join(where.partitions));
    for (const auto& term : terms) text += ":" + accounting::to_string(term);
  }
  return to_lower(text);
}

std::string meaning_of(const std::optional<std::vector<DeclaredReservation>>& all) {
  if (!all) return "none";
  std::string text;
  for (const auto& one : *all) text += format("\n{} {}", one.name, canonical(one.settings));
  return text;
}

}  // namespace

Definition read_own_files(const std::string& path) {
  auto files = config::Files::keeping_copies(path);
  return with_scripts({config::load(path, files)}, files);
}

Definition read_files(const std::string& path, std::string_view home) {
  auto files = config::Files::keeping_copies(path, home);
  return with_scripts(read_all(path, files), files);
}

Definition read_copies(Sources sources, const std::string& path, const std::string& scripts_folder) {
  auto files = config::Files::from_copies(std::move(sources), path);
  auto definition = read_all(path, files);
  // Else the copies would mean something other than the files did.
  for (auto& name : files.unread())
    definition.loaded.problems.push_back(
        {std::move(name), 0, config::Severity::Error, "nothing includes it here; name it by a relative path"});
  config::relocate_scripts(definition.loaded.config, files, scripts_folder);
  definition.reading = files.take();
  return definition;
}

std::string canonical(const std::vector<Setting>& settings) {
  std::vector<std::string> pairs;
  pairs.reserve(settings.size());
  for (const auto& [key, value] : settings) pairs.push_back(format("{}={}", to_lower(key), value));
  return join(pairs, " ");
}

std::string_view differing_file(const Declarations& a, const Declarations& b) {
  if (meaning_of(a.accounts) != meaning_of(b.accounts)) return kAccountsFile;
  return meaning_of(a.reservations) != meaning_of(b.reservations) ? kReservationsFile : "";
}

}  // namespace sluice::versions
