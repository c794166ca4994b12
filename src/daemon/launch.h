// Starting daemons in the background, and asking the controller how they are.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/cluster_folder.h"
#include "wire/requests.h"

namespace sluice::daemon {

// Starts those that do not run, and returns once each answers on its socket. If one fails, so does this, with the end
// of its log. The result is how many it started.
Result<std::size_t> start_daemons(const ClusterFolder& folder, const Setup& setup, std::vector<Daemon> daemons);
// The same for one daemon, with a command line that runs it in the foreground.
Result<> start_command(const ClusterFolder& folder, const Setup& setup, const Daemon& daemon,
                       std::vector<std::string> command);
// On a host that has the authority's key. start_daemons() does it too.
Result<> provide_credentials(const ClusterFolder& folder, const std::vector<Daemon>& daemons);
// Stops the controller for `work`, and starts it again if it ran, with `setup` as it is by then.
Result<> without_controller(const ClusterFolder& folder, const Setup& setup, const std::function<Result<>()>& work);

// Returns once the controller has heard from each of them.
Result<> await_registration(const Setup& setup, const std::vector<Daemon>& nodes);
// The same, on a host that has joined.
Result<> await_welcome(const Setup& setup);

// One try, with no wait for a controller that is away. `on_reply` says whether more replies follow.
Result<> ask(const std::string& socket_path, const wire::Request& request,
             const std::function<bool(const wire::Reply&)>& on_reply);

}  // namespace sluice::daemon
