#include "render/reservations.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "model/job_tres.h"

namespace sluice::render {
namespace {

std::string_view state_of(const ReservationView& view) { return view.active ? "ACTIVE" : "INACTIVE"; }
std::string length_of(const Period& period) { return format_duration_padded(period.end - period.begin); }

}  // namespace

std::string reserved_tres(const ReservationView& view) {
  std::vector<Gres> devices;
  for (const auto& held : view.reservation.devices) devices.insert(devices.end(), held.gres.begin(), held.gres.end());
  if (view.cpus == 0) return {};
  return format("cpu={}{}{}", view.cpus, devices.empty() ? "" : ",", to_string(tres_of(devices)));
}

std::string reservation_details(const ReservationView& view, DetailStyle style) {
  const auto& shown = view.reservation;
  DetailWriter out(style);
  out.add("ReservationName", shown.name).add("StartTime", format_instant(shown.period.begin));
  out.add("EndTime", format_instant(shown.period.end)).add("Duration", length_of(shown.period));
  out.line("Nodes", or_null(shown.nodes)).add("NodeCnt", view.nodes).add("CoreCnt", view.cores);
  out.add("Features", or_null(shown.features)).add("PartitionName", or_null(shown.partition));
  out.add("Flags", flag_names(shown));
  for (const auto& [node, cpu_ids] : shown.cores) out.line("  NodeName", node).add("CoreIDs", cpu_ids.to_string());
  out.line("TRES", or_null(reserved_tres(view)));
  out.line("AllowedPartitions", or_null(join(shown.allowed_partitions))).add("QOS", or_null(join(shown.qos)));
  out.line("Users", or_null(join(shown.users))).add("Groups", or_null(join(shown.groups)));
  out.add("Accounts", or_null(join(shown.accounts))).add("Licenses", or_null(to_string(shown.licenses)));
  out.add("State", state_of(view)).add("BurstBuffer", "(null)");
  out.line("MaxStartDelay", or_null(shown.max_start_delay == 0 ? "" : format_duration_padded(shown.max_start_delay)));
  return out.line_if_set("Comment", shown.comment).finish();
}

std::string license_details(const LicenseView& license, DetailStyle style) {
  const std::string_view gap = style.one_line ? " " : "\n    ";
  const auto count = [&](std::uint64_t value) {
    return license.total == kUnlimited ? "UNLIMITED" : std::to_string(value);
  };
  auto text = format("LicenseName={}{}Total={} Used={} Free={} Reserved={} Remote={}", printable(license.name), gap,
                     count(license.total), license.used,
                     count(license.total - std::min<std::uint64_t>(license.used, license.total)), license.reserved,
                     license.remote ? "yes" : "no");
  if (license.mode != LicenseMode::Plain) {
    text += format("{}LayerName={} Nodes={} Mode={}", gap, printable(license.layer), license.nodes,
                   static_cast<int>(license.mode));
  }
  return text + "\n";
}

std::string reservation_table(std::span<const ReservationView> views, bool with_header) {
  constexpr std::string_view kHeading = "RESV_NAME";
  std::size_t width = kHeading.size();
  for (const auto& view : views) width = std::max(width, view.reservation.name.size());
  std::string text;
  const auto add_row = [&](const auto& name, const auto&... cells) {
    text += format("{:{}}", name, width) + format("  {:>8}  {:>19}  {:>19}  {:>11}  {}\n", cells...);
  };
  if (with_header) add_row(kHeading, "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST");
  for (const auto& view : views) {
    const auto& shown = view.reservation;
    add_row(shown.name, state_of(view), format_instant(shown.period.begin), format_instant(shown.period.end),
            length_of(shown.period), shown.nodes.empty() ? "(null)" : shown.nodes);
  }
  return text;
}

}  // namespace sluice::render
