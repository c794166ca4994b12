#pragma once

#include "model/hooks.h"
#include "net/program_runner.h"
#include "net/user_directory.h"
#include "node/care_reports.h"
#include "node/controller_link.h"
#include "node/journal.h"
#include "node/node_daemon.h"
#include "node/peers.h"
#include "node/places.h"
#include "node/spawner.h"
#include "node/spool.h"
#include "node/stage.h"
#include "node/step_reports.h"

namespace sluice::node {

class DisplayExchange;

class Confinement;

// The parts of the daemon that all its jobs share.
struct Services {
  net::Loop& loop;
  const Options& options;
  net::CredentialsPtr credentials;
  Journal journal{loop, resolve_path(options.spool_folder, kJournalName)};
  net::UserDirectory users{loop};
  Spawner spawner{loop, options};
  Places places{loop, options, journal, spawner, users};
  Peers peers{loop, credentials};
  ControllerLink controller{loop, options, credentials};
  StepReports reports{loop, journal, controller};
  CareReports care{journal, controller};
  NodeSettings settings{};
  std::string config_path{};
  std::shared_ptr<const HookSettings> hooks = std::make_shared<HookSettings>();
  net::ProgramRunner programs{loop, options.supervisor_path, resolve_path(options.spool_folder, "programs")};
  std::shared_ptr<Confinement> confinement{};
  std::vector<std::unique_ptr<Stage>> stages{};
  DisplayExchange* displays = nullptr;  // One of the stages has it.

  // The `sluice` program.
  std::string command_path() const { return resolve_path(folder_of(options.supervisor_path), "sluice"); }
};

}  // namespace sluice::node
