#include "cli/sreport/table.h"

#include <algorithm>
#include <optional>

#include "base/time.h"
#include "cli/command.h"
#include "cli/sreport/proper_names.h"
#include "model/job_tres.h"

namespace sluice::cli::sreport {
namespace {

constexpr int kAmount = 0;  // As a width: that of the table's amounts.
constexpr int kPercentageWidth = 9;
constexpr int kTreeWidth = -20;

// What a field is worked out from.
struct Place {
  const Shell& shell;
  const Request& request;
  const UsagePage& page;
  const Line* line = nullptr;
  ProperNames proper_names;

  ClusterUsage cluster() const { return page.cluster.empty() ? ClusterUsage{} : page.cluster[line->tres]; }
  const Event& period() const { return line->reservation->period; }
  Instant end() const { return std::min(period().end, period().planned_end); }
  std::uint64_t count() const {
    return line->reservation == nullptr ? cluster().count : amount_in(period().tres, page.tres[line->tres]);
  }
  std::uint64_t whole() const {
    return line->reservation == nullptr ? cluster().reported : count() * (end() - period().start);
  }
  std::string amount(std::uint64_t seconds) const { return spell(*shell.time_format, {seconds, whole()}); }
};

std::string account(Place& place) {
  return std::string(place.request.tree ? place.line->depth : 0, ' ') += place.line->account;
}
std::string label(Place& place) { return std::string(place.line->label); }

std::string allocated(Place& place) {
  const auto* reservation = place.line->reservation;
  return place.amount(reservation == nullptr ? place.cluster().allocated : reservation->allocated[place.line->tres]);
}

std::string idle(Place& place) {
  const auto* reservation = place.line->reservation;
  if (reservation == nullptr) return place.amount(place.cluster().idle);
  return place.amount(place.whole() - std::min(place.whole(), reservation->allocated[place.line->tres]));
}

template <std::uint64_t ClusterUsage::* Member>
std::string of_cluster(Place& place) {
  return place.amount(place.cluster().*Member);
}

std::string reported(Place& place) {
  const auto& query = place.request.query;
  return spell(*place.shell.time_format, {place.whole(), place.count() * (query.until - query.since)});
}

std::string associations(Place& place) {
  std::vector<std::string> ids;
  for (const auto& one : place.period().beneficiaries) ids.push_back(std::to_string(one.association));
  return join(ids);
}

struct Field {
  render::FieldInfo info;
  std::string (*get)(Place&);
};

constexpr Field field(std::string_view name, std::string_view header, int width, std::string (*get)(Place&)) {
  return {{.name = name, .header = header, .width = width}, get};
}

// An abbreviation means the first that it starts.
constexpr Field kFields[] = {
    field("Accounts", "Account", 15, account),
    field("Allocated", "Allocated", kAmount, allocated),
    field("Associations", "Associations", 15, associations),
    field("Cluster", "Cluster", 9, [](Place& at) { return at.page.cluster_name; }),
    field("Down", "Down", kAmount, of_cluster<&ClusterUsage::down>),
    field("End", "End", 19, [](Place& at) { return format_instant(at.end()); }),
    field("Energy", "Energy", kAmount, [](Place& at) { return spell(*at.shell.time_format, {}); }),
    field("Flags", "Flags", 20, [](Place& at) { return at.period().state; }),
    field("Idle", "Idle", kAmount, idle),
    field("Login", "Login", 9, [](Place& at) { return std::string(at.line->login); }),
    field("Name", "Name", 9, [](Place& at) { return at.period().name; }),
    field("Nodes", "Nodes", 15, [](Place& at) { return at.period().nodes; }),
    field("OverCommitted", "Over Comm", kAmount, of_cluster<&ClusterUsage::overcommitted>),
    field("Planned", "Planned", kAmount, of_cluster<&ClusterUsage::planned>),
    field("PlannedDown", "PLND Down", kAmount, of_cluster<&ClusterUsage::planned_down>),
    field("Proper", "Proper Name", 15, [](Place& at) { return at.proper_names.of(at.line->login); }),
    field("QOS", "QOS", 15, label),
    field("Reported", "Reported", kAmount, reported),
    field("ReservationId", "Id", 8, [](Place& at) { return std::to_string(at.period().id); }),
    field("Reserved", "Planned", kAmount, of_cluster<&ClusterUsage::planned>),
    field("Start", "Start", 19, [](Place& at) { return format_instant(at.period().start); }),
    field("TotalTime", "TotalTime", 9, [](Place& at) { return format_duration_padded(at.end() - at.period().start); }),
    field("TresCount", "TRES Count", 10, [](Place& at) { return std::to_string(at.count()); }),
    field("TresName", "TRES Name", 14, [](Place& at) { return to_string(at.page.tres[at.line->tres]); }),
    field("TresTime", "TRES Time", 9,
          [](Place& at) { return format_duration_padded(static_cast<Seconds>(at.whole())); }),
    field("Used", "Used", kAmount, [](Place& at) { return at.amount(at.line->used); }),
    field("WCKey", "WCKey", 15, label),
};

struct Column {
  const Field* field;
  std::optional<int> width;  // As asked.
};

Result<std::vector<Column>> read_format(std::string_view text, std::string_view fields) {
  const auto known = split(fields, " ");
  std::vector<Column> columns;
  for (const auto item : split(text, ", ")) {
    const auto [name, width] = split_once(item, '%');
    const auto* found = std::ranges::find_if(kFields, [&](const Field& one) {
      return istarts_with(one.info.name, name) && std::ranges::count(known, one.info.name) != 0;
    });
    const auto number = width ? parse_number<std::int16_t>(*width) : std::nullopt;
    if (name.empty() || found == std::end(kFields) || (width && !number)) {
      return fail(format(" Unknown field '{}'", printable(item)));
    }
    columns.push_back({found, number});
  }
  return columns;
}

void print_heading(const Shell& shell, const Request& request, const Table& table) {
  const auto& query = request.query;
  const std::string rule(80, '-');
  const auto usual = format("Usage reported in {}{}",
                            shell.time_format->unit == 0 ? ""
                            : shell.names_tres           ? "TRES "
                                                         : "CPU ",
                            shell.time_format->title);
  print(format("{0}\n{1} {2} - {3}{4}\n{5}\n{0}\n", rule, table.title,
               format_instant(query.since, "1970-01-01T00:00:00"), format_instant(query.until - 1),
               table.shows_length ? format(" ({} secs)", query.until - query.since) : "",
               table.units.empty() ? usual : table.units));
}

}  // namespace

std::string percentage(Amount amount) {
  const auto share = amount.whole == 0 ? 0 : static_cast<double>(amount.seconds) / static_cast<double>(amount.whole);
  return format("{:.2f}%", 100 * share);
}

std::string spell(const TimeFormat& time_format, Amount amount) {
  const std::uint64_t unit = time_format.unit;
  if (unit == 0) return percentage(amount);
  // A half goes to the even side, as printf has it.
  auto whole_units = amount.seconds / unit;
  if (const auto twice = 2 * (amount.seconds % unit); twice + whole_units % 2 > unit) ++whole_units;
  if (!time_format.with_percentage) return std::to_string(whole_units);
  return format("{}({})", whole_units, percentage(amount));
}

struct Sheet {
  Table table;  // Without its lines.
  std::string format;
  std::vector<std::string> cells;
};

Result<> add_table(Shell& shell, const Request& request, const UsagePage& page, const Table& table) {
  const auto& asked = request.format.empty() ? table.format : request.format;
  const auto chosen = read_format(asked, table.fields);
  if (!chosen) return fail(chosen.error());
  if (shell.sheet && shell.sheet->table.more != table.more) print_sheet(shell, request);
  if (!shell.sheet) shell.sheet = std::make_shared<Sheet>(table, asked);
  shell.sheet->table.lines.clear();
  auto& cells = shell.sheet->cells;
  Place place{shell, request, page};
  for (const auto& line : table.lines) {
    place.line = &line;
    for (const auto& column : *chosen) cells.push_back(column.field->get(place));
    cells.insert(cells.end(), line.more.begin(), line.more.end());
  }
  return {};
}

void print_sheet(Shell& shell, const Request& request) {
  const auto sheet = std::exchange(shell.sheet, nullptr);
  if (!sheet) return;
  const auto& table = sheet->table;
  auto& cells = sheet->cells;
  const auto chosen = read_format(sheet->format, table.fields).value();
  const std::size_t count = chosen.size() + table.more.size();
  // An amount is never cut short, unless the format says so.
  std::vector<render::Report::Column> columns;
  const auto wide_enough = [&](int width) {
    for (auto cell = columns.size(); cell < cells.size(); cell += count) {
      width = std::max(width, static_cast<int>(cells[cell].size()));
    }
    return width;
  };
  const bool shows_both = shell.time_format->unit != 0 && shell.time_format->with_percentage;
  for (const auto& [field, asked] : chosen) {
    int width = field->get == account && request.tree ? kTreeWidth : field->info.width;
    if (width == kAmount) width = wide_enough(table.amount_width + (shows_both ? kPercentageWidth : 0));
    columns.push_back({&field->info, asked.value_or(width)});
  }
  std::vector<render::FieldInfo> more(table.more.size());
  for (std::size_t index = 0; index < more.size(); ++index) {
    more[index].header = table.more[index];
    columns.push_back({&more[index], wide_enough(table.more_widths[index])});
  }
  const render::Report report(std::move(columns), shell.style);
  if (shell.with_header) {
    print_heading(shell, request, table);
    print(report.header());
  }
  std::string text;
  for (std::size_t first = 0; first < cells.size(); first += count) {
    report.write_texts(std::span(cells).subspan(first, count), text);
    print(text);
  }
}

}  // namespace sluice::cli::sreport
