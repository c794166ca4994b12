// One seed's cluster: the real controller and node daemons on simulated machines, with users and faults.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/site_program.h"
#include "controller/site.h"
#include "database.h"
#include "judge.h"

namespace sluice::proof {

// Of each node.
constexpr std::uint32_t kCpus = 2;
constexpr Megabytes kMemory = 100;
constexpr std::uint32_t kLicenses = 2;

constexpr Nanos kStormTime = 16 * kSecond;
constexpr Nanos kLongestBoot = 3 * kSecond;
constexpr const char* kSocket = "/run/socket";
constexpr const char* kSpool = "/spool";

struct Host {
  Machine& machine;
  Process* daemon = nullptr;  // The latest.
  bool is_off = false;        // Until ResumeProgram runs for it.
};

struct ProgramRun {
  Nanos end = 0;
  ProgramResult result;
};

struct Cluster {
  Cluster();
  ~Cluster();

  // The storm, and then calm until all work has ended.
  void run();
  void start_daemon(Host& host);
  // Every process of it dies, and it boots again at that time.
  void crash(Host& host, Nanos until);
  void power_off(Host& node);
  void power_on(Host& node);
  bool is_calm() const { return world().now() > kStormTime; }

  std::vector<Host> controllers;
  std::vector<Host> nodes;
  controller::Site site;
  bool reboots = false;
  bool saves_power = false;
  Nanos look_up_time = 0;  // Of the user directory.
  Database database;
  Judge judge;
  std::vector<Process*> supervisors;
  std::map<std::string, ProgramRun> programs;  // Those whose results no daemon has had yet.
  int commands_under_way = 0;
};

Cluster& cluster();

// In workload.cpp.
void plan_commands();
// Resumes nodes and jobs, and lifts holds, as an operator would.
void tend_cluster();
// In faults.cpp.
void plan_faults();

}  // namespace sluice::proof
