// All that a version is made of: slurm.conf with its siblings and scripts, and the accounts and reservations beside it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/sources.h"
#include "model/account_requests.h"

namespace sluice::versions {

constexpr std::string_view kAccountsFile = "accounts.cfg";
constexpr std::string_view kReservationsFile = "reservations.conf";

struct DeclaredReservation {
  std::string name;
  std::vector<Setting> settings;  // As typed.
  std::string place;              // "reservations.conf:3"
};

// Each is unset without its file, and then none of that kind is ever pruned.
struct Declarations {
  std::optional<std::vector<AccountChange>> accounts;
  std::optional<std::vector<DeclaredReservation>> reservations;
};

struct Definition {
  config::Loaded loaded;
  config::Reading reading;
  Declarations declared;
  std::vector<std::string> script_faults;  // Only an apply minds them.
};

// As a controller without a version reads its own: it declares nothing.
Definition read_own_files(const std::string& path);
// Paths beneath `home`, if that is given, mean files beside slurm.conf.
Definition read_files(const std::string& path, std::string_view home);
// As if `sources` lay at `path`, and their scripts in `scripts_folder`. It reads nothing of this host's.
Definition read_copies(Sources sources, const std::string& path, const std::string& scripts_folder);

// "Key=value Key=value", with the keys in lower case.
std::string canonical(const std::vector<Setting>& settings);
// The name of a file whose declarations differ in meaning; else nothing.
std::string_view differing_file(const Declarations& a, const Declarations& b);

}  // namespace sluice::versions
