// The parts of the controller's process that outlast a recovery from the store.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "controller/controller.h"
#include "controller/site.h"
#include "controller/worker.h"
#include "net/loop.h"
#include "net/user_directory.h"
#include "store/store.h"
#include "wire/requests.h"

namespace sluice::api {
class Rest;
}

namespace sluice::net {
class ProgramRunner;
}

namespace sluice::controller {

struct ReportDesk;

struct Host {
  const Options& options;
  store::Location location;
  Site site;
  std::string name;
  Instant start_time = 0;
  std::string boot_id;
  // Digests travel in job records. With this in them, they tell nothing of a script or an environment.
  std::string digest_salt;
  std::vector<wire::ControllerStatus> controllers;
  std::function<void(const std::string& successor)> hand_over;  // Only with a shared store.
  net::Loop loop;
  net::UserDirectory users{loop};
  std::unique_ptr<store::Store> store;            // Only for `writer`.
  std::unique_ptr<store::HistoryReader> history;  // Only for `reader`.
  Worker writer;
  Worker reader;
  std::uint64_t failed_commits = 0;
  std::shared_ptr<ReportDesk> reports;  // The first report makes it.
  std::shared_ptr<api::Rest> rest;
  std::shared_ptr<net::ProgramRunner> programs;  // The first of the site's programs makes it.
};

}  // namespace sluice::controller
