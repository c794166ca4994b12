#include <memory>

#include "cli/scontrol/shell.h"
#include "wire/care.h"

namespace sluice::cli::scontrol {

int reboot(Shell& shell, Words words) {
  RebootNodes request;
  for (const auto& word : words) {
    const auto [key, value] = split_once(word, '=');
    if (iequals(word, "ASAP")) {
      request.asap = true;
    } else if (iequals(word, "FORCE")) {
      request.force = true;
    } else if (value && iequals(key, "reason")) {
      request.reason = *value;
    } else if (value && iequals(key, "action")) {
      request.action = *value;
    } else if (value && iequals(key, "nextstate")) {
      if (value->empty() || !(istarts_with("RESUME", *value) || istarts_with("DOWN", *value))) {
        shell.complain(format("Invalid state: {}", *value));
        return shell.complain("Valid states: DOWN, RESUME");
      }
      request.next_state = istarts_with("DOWN", *value) ? NextState::Down : NextState::Resume;
    } else if (request.nodes.empty() && !value) {
      request.nodes = word;
    } else {
      return shell.complain("too many arguments for keyword:reboot");
    }
  }
  if (request.nodes.empty()) return shell.complain("Missing node list. Specify ALL|<NodeList>");
  const auto done =
      shell.client.ask<wire::Done>(wire::CareForNodes{std::make_shared<wire::CareVerb>(std::move(request))});
  return done ? 0 : shell.complain("scontrol_reboot_nodes error", done.error());
}

int cancel_reboot(Shell& shell, Words words) {
  const auto done = shell.client.ask<wire::Done>(UpdateNodes{std::string(words[0]), {{"State", "CANCEL_REBOOT"}}});
  return done ? 0 : shell.complain("slurm_update error", done.error());
}

}  // namespace sluice::cli::scontrol
