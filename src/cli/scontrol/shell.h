// What scontrol's commands share. Each takes the words after its keyword, and returns its exit status.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"
#include "cli/client.h"
#include "cli/query/conversation.h"
#include "cli/query/data_output.h"
#include "render/details.h"

namespace sluice::cli::scontrol {

// The connection, and the modes that options and interactive commands set.
struct Shell {
  Client client;
  render::DetailStyle style;
  bool with_hidden = false;
  bool with_future = false;
  bool quiet = false;
  bool done = false;
  wire::FederationView view = wire::FederationView::Usual;
  std::optional<DataOutput> data;  // Without the cluster's name.

  // These return 1, and print nothing under --quiet.
  int complain(std::string_view line) const;
  int complain(std::string_view lead, const Error& error) const;
  int not_found(std::string_view kind, std::string_view name) const;
};

constexpr std::size_t kAnyNumber = static_cast<std::size_t>(-1);

// A command, or something that "show" shows.
struct Action {
  Keyword keyword;
  int (*run)(Shell&, Words) = nullptr;  // Null if it is Slurm's and unsupported.
  std::size_t fewest = 0;
  std::size_t most = 0;
  std::string_view arguments;
  std::string_view help;
};

// The first that `word` abbreviates.
const Action* find_action(std::span<const Action> actions, std::string_view word);
// Checks the number of words first. `typed` is the command as the messages name it.
int perform(Shell& shell, const Action& action, std::string_view typed, Words words);
std::string describe_actions(std::span<const Action> actions, std::string_view prefix);

// "Access/permission denied for job 1", for each job that failed.
int report_outcomes(const Shell& shell, const Result<wire::Outcomes>& outcomes, std::string_view jobs);

// show.cpp
std::span<const Action> entities();
int say_none(const Shell& shell, std::string_view what);
int show(Shell& shell, Words words);
int show_completing(Shell& shell, Words words);
int ping(Shell& shell, Words words);

// data.cpp: what runs for an action under --json or --yaml.
int perform_as_data(Shell& shell, const Action& action, Words words);

// federation.cpp
int show_federation(Shell& shell, Words words);

// buffers.cpp
int show_buffers(Shell& shell, Words words);
int show_buffer_status(Shell& shell, Words words);

// limits.cpp
int show_limits(Shell& shell, Words words);

// error_numbers.cpp
int describe_error_number(Shell& shell, Words words);

// power.cpp
int change_power(Shell& shell, Words words);

// reboot.cpp
int reboot(Shell& shell, Words words);
int cancel_reboot(Shell& shell, Words words);

// token.cpp
int make_token(Shell& shell, Words words);

// write_config.cpp
int write_config(Shell& shell, Words words);

// hosts.cpp
int show_host_names(Shell& shell, Words words);
int show_host_list(Shell& shell, Words words);
int show_sorted_host_list(Shell& shell, Words words);
int show_aliases(Shell& shell, Words words);
int show_daemons(Shell& shell, Words words);
int get_addresses(Shell& shell, Words words);

// jobs.cpp
int control_jobs(Shell& shell, JobVerb verb, Words words);
int notify(Shell& shell, Words words);
int wait_for_start(Shell& shell, Words words);
int write(Shell& shell, Words words);

// processes.cpp
int list_processes(Shell& shell, Words words);
int list_local_jobs(Shell& shell, Words words);
int list_local_steps(Shell& shell, Words words);
int describe_process(Shell& shell, Words words);
int show_node_daemon(Shell& shell, Words words);

// update.cpp
int update(Shell& shell, Words words);
int create(Shell& shell, Words words);
int remove(Shell& shell, Words words);

// reservations.cpp
int edit_reservation(Shell& shell, ReservationVerb verb, std::span<const Setting> settings);
int show_reservations(Shell& shell, Words words);
int show_licenses(Shell& shell, Words words);
int show_topology(Shell& shell, Words words);

// resize.cpp: the scripts that bring a job's variables up to date once it has fewer nodes.
int write_resize_scripts(Shell& shell, const JobFilter& filter);

}  // namespace sluice::cli::scontrol
