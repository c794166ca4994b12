#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"

namespace sluice::node {

struct Options {
  std::string name;
  std::string spool_folder;  // This node's alone. Jobs' users can pass through it.
  std::string credentials_path;
  std::string socket_path;
  std::string controller_address;
  std::uint16_t controller_port = 0;
  std::string listen_address;   // For other nodes; numeric.
  std::string supervisor_path;  // The sluice-supervisor program.
};

// Serves until SIGTERM or SIGINT. Jobs go on without it. The caller has opened the log.
Result<> run(const Options& options);

}  // namespace sluice::node
