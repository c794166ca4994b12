#include "cli/client.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "wire/clusters.h"
#include "wire/codec.h"
#include "wire/socket_places.h"

namespace sluice::cli {
namespace {

// Longer than a controller takes to give up on a silent link.
constexpr int kVisitPatienceMs = 30'000;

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

Result<> visit_cluster(int fd, const std::string& cluster) {
  const wire::AskClusters visit{wire::encode(wire::ClusterQuestion(wire::VisitCluster{cluster}))};
  SLUICE_TRY(wire::send_frame(fd, wire::encode(wire::Request{.body = visit})));
  // Nothing follows the answer until the next request, so no other frame is read with it.
  wire::FrameBuffer buffer;
  const auto frame = wire::receive_frame(fd, buffer, kVisitPatienceMs);
  const auto reply = frame ? wire::decode<wire::Reply>(*frame) : fail(frame.error());
  if (!reply) return fail(reply.error());
  const auto* error = std::get_if<Error>(&*reply);
  return error != nullptr ? fail(*error) : Result<>();
}

Client Client::of(std::string cluster) {
  if (cluster.empty()) return Client(find_socket());
  return Client(Dial([socket = find_socket(), cluster = std::move(cluster), has_answered = false]() mutable {
    auto fd = wire::dial_socket(socket);
    const auto visited = fd ? visit_cluster(fd->get(), cluster) : Result<>();
    // One that was there a moment ago is waited for, like the caller's own.
    if (!visited)
      fd = has_answered && visited.error().code == ErrorCode::Other ? fail(ErrorCode::Unreachable)
                                                                    : fail(visited.error());
    has_answered = has_answered || fd.has_value();
    return fd;
  }));
}

}  // namespace sluice::cli
