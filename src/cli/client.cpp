#include "cli/client.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "wire/socket_places.h"

namespace sluice::cli {
namespace {

// A link to the socket of a cluster that is down still counts, or its jobs would go to another cluster.
bool exists(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

// Commands send their environment, so the folder must not be one in which another user could plant a socket.
bool only_caller_can_write(const std::string& folder) {
  struct stat status{};
  return ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::string find_socket() {
  if (const char* named = std::getenv("SLUICE_SOCKET"); named != nullptr && *named != '\0') return named;
  if (const char* conf = std::getenv("SLURM_CONF"); conf != nullptr && *conf != '\0') {
    if (auto path = resolve_path(folder_of(conf), wire::kSocketName); exists(path)) return path;
  }
  auto system = resolve_path(wire::kSystemSocketFolder, wire::kSocketName);
  if (exists(system)) return system;
  const auto own = wire::own_cluster_folder();
  return only_caller_can_write(own) ? resolve_path(own, wire::kSocketName) : system;
}

std::string& working_cluster() {
  static std::string name;
  return name;
}

Client::Client() : Client(of(working_cluster())) {}

Client Client::of(std::string /*cluster*/) { return Client(find_socket()); }

}  // namespace sluice::cli
