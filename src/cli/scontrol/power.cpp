// scontrol power
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {

int change_power(Shell& shell, Words words) {
  const bool rises = iequals(words[0], "up");
  if (!rises && !iequals(words[0], "down"))
    return shell.complain(format("unexpected argument: {}", printable(words[0])));
  UpdateNodes request{.changes = {{"State", rises ? "POWER_UP" : "POWER_DOWN"}}};
  for (const auto& word : words.subspan(1)) {
    const auto [key, value] = split_once(word, '=');
    const bool is_manner = request.nodes.empty() && (iequals(word, "asap") || iequals(word, "force"));
    if (rises && (is_manner || (value && iequals(key, "Reason"))))
      return shell.complain(format("{} is only for power down", printable(key)));
    if (is_manner) {
      request.changes.front().value = "POWER_DOWN_" + to_upper(word);
    } else if (value && (iequals(key, "Reason") || iequals(key, "Action"))) {
      request.changes.push_back({std::string(key), std::string(*value)});
    } else if (!value && request.nodes.empty()) {
      request.nodes = word;
    } else {
      return shell.complain(format("unexpected argument: {}", printable(word)));
    }
  }
  if (request.nodes.empty()) return shell.complain("too few arguments for keyword:power");
  const auto done = shell.client.ask<wire::Done>(std::move(request));
  return done ? 0 : shell.complain("scontrol_power_nodes error", done.error());
}

}  // namespace sluice::cli::scontrol
