// A command's connection to its cluster.
#pragma once

#include <string>

#include "wire/client.h"

namespace sluice::cli {

// By SLUICE_SOCKET, else beside SLURM_CONF, else in /run/sluice, else in the folder of the caller's own cluster.
std::string find_socket();

// The one that this process speaks to unless it names another. At first it is empty, for the caller's own.
std::string& working_cluster();
// Has the daemon pass this new connection on to that cluster.
Result<> visit_cluster(int fd, const std::string& cluster);

using wire::move_to_end;
using wire::RequestBody;

class Client : public wire::Client {
 public:
  // For the working cluster.
  Client();
  explicit Client(std::string socket) : wire::Client(std::move(socket)) {}
  // For a cluster that the caller's own is linked with. The empty name is its own.
  static Client of(std::string cluster);

 private:
  explicit Client(Dial dial) : wire::Client(std::move(dial)) {}
};

}  // namespace sluice::cli
