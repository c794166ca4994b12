// A command's connection to its cluster.
#pragma once

#include <string>

#include "wire/client.h"

namespace sluice::cli {

// By SLUICE_SOCKET, else beside SLURM_CONF, else in /run/sluice, else in the folder of the caller's own cluster.
std::string find_socket();

using wire::move_to_end;
using wire::RequestBody;

class Client : public wire::Client {
 public:
  explicit Client(std::string socket = find_socket()) : wire::Client(std::move(socket)) {}
};

}  // namespace sluice::cli
