// scontrol's commands for reservations and licenses.
#include "render/reservations.h"

#include <algorithm>

#include "base/time.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {
namespace {

// The reason comes first, so that the line is Slurm's where Slurm has one.
int report(const Shell& shell, std::string_view lead, const Error& error) {
  if (error.code == ErrorCode::Other || error.detail.empty()) return shell.complain(lead, error);
  shell.complain(lead, {error.code});
  return shell.complain(format("scontrol: error: {}", error.detail));
}

}  // namespace

int edit_reservation(Shell& shell, ReservationVerb verb, std::span<const Setting> settings) {
  const bool creates = verb == ReservationVerb::Create;
  EditReservation request{.verb = verb, .asked_at = wall_clock()};
  const auto refuse = [&](const Error& error) {
    return shell.complain(
        format("scontrol: error: {}.  No reservation {}.", error.detail, creates ? "created" : "update"));
  };
  for (const auto& typed : settings) {
    auto setting = read_reservation_setting(typed, request.asked_at);
    if (!setting) return refuse(setting.error());
    if (setting->key == "ReservationName") {
      request.name = setting->value;
    } else {
      request.changes.push_back(std::move(*setting));
    }
  }
  if (verb == ReservationVerb::Update && request.changes.empty()) return shell.complain("No changes specified");
  const auto made = shell.client.ask<wire::ReservationEdited>(request);
  if (verb == ReservationVerb::Delete) {
    return made ? 0
                : report(shell, format("delete_reservation ReservationName={}", printable(request.name)), made.error());
  }
  if (!made && made.error().code == ErrorCode::Other) return refuse(made.error());
  if (!made) return report(shell, format("Error {} the reservation", creates ? "creating" : "updating"), made.error());
  print(creates ? format("Reservation created: {}\n", made->name) : "Reservation updated.\n");
  return 0;
}

int show_reservations(Shell& shell, Words words) {
  auto list = shell.client.ask<wire::ReservationList>(wire::ListReservations{});
  if (!list) return shell.complain("slurm_load_reservations error", list.error());
  std::erase_if(list->all, [&](const auto& view) { return !words.empty() && view.reservation.name != words[0]; });
  for (const auto& view : list->all) print(render::reservation_details(view, shell.style));
  if (!list->all.empty()) return 0;
  return words.empty() ? say_none(shell, "reservations") : shell.not_found("Reservation", words[0]);
}

int show_licenses(Shell& shell, Words words) {
  const auto list = shell.client.ask<wire::LicenseList>(wire::ListLicenses{});
  if (!list) return shell.complain("slurm_load_licenses error", list.error());
  if (list->all.empty()) print("No licenses configured in Slurm.\n");
  for (const auto& license : list->all) {
    if (words.empty() || license.name == words[0]) print(render::license_details(license, shell.style));
  }
  return 0;
}

}  // namespace sluice::cli::scontrol
