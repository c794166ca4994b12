#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"
#include "model/cluster.h"

namespace sluice::node {

struct Options {
  std::string name;
  std::string spool_folder;  // This node's alone. Jobs' users can pass through it.
  std::string credentials_path;
  std::string socket_path;
  // It always knows this controller by this address, and learns of any others from whichever leads.
  ControllerHost controller;
  std::uint16_t controller_port = 0;
  std::string listen_address;             // For other nodes; numeric.
  std::string supervisor_path;            // The sluice-supervisor program.
  bool is_login = false;                  // It only relays commands.
  std::optional<std::string> definition;  // As in wire::Register.
};

// Serves until SIGTERM or SIGINT. Jobs go on without it. The caller has opened the log.
Result<> run(const Options& options);

}  // namespace sluice::node
