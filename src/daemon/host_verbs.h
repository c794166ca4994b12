// The verbs that prepare and examine this host. Each returns its exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/launch.h"
#include "daemon/verbs.h"

namespace sluice::daemon {

Result<int> set_up_host(const Arguments& arguments);
Result<int> print_facts(const Arguments& arguments);
Result<int> examine(const Arguments& arguments);

// "controller", "node" or "login", by what has been set up in the folder.
std::vector<std::string> roles_of(const ClusterFolder& folder, const Setup& setup);

// The first reply, with no wait for a controller that is away.
template <class Answer>
Result<Answer> ask_once(const Setup& setup, decltype(wire::Request::body) body) {
  Result<Answer> answer = fail(ErrorCode::Malformed);
  const wire::Request request{.body = std::move(body)};
  SLUICE_TRY(ask(setup.socket_path, request, [&](const wire::Reply& reply) {
    if (const auto* wanted = std::get_if<Answer>(&reply)) answer = *wanted;
    return false;
  }));
  return answer;
}
Result<std::vector<NodeView>> ask_for_nodes(const Setup& setup);

}  // namespace sluice::daemon
