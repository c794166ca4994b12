// scontrol token.
#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {

int make_token(Shell& shell, Words words) {
  wire::IssueToken request;
  for (const auto& word : words) {
    const auto [key, given] = split_once(word, '=');
    const auto value = given.value_or("");
    if (iequals(key, "username") && !value.empty()) {
      request.user = value;
    } else if (iequals(key, "lifespan")) {
      const bool is_endless = iequals(value, "infinite") || iequals(value, "unlimited");
      request.lifespan = is_endless ? kForever : parse_number<Seconds>(value).value_or(0);
      if (request.lifespan <= 0) return shell.complain(format("Invalid lifespan: {}", printable(value)));
    } else {
      return shell.complain(format("Invalid option: {}", printable(word)));
    }
  }
  const auto token = shell.client.ask<wire::Token>(request);
  if (!token) return shell.complain("scontrol: error: Error fetching token", token.error());
  print(format("SLURM_JWT={}\n", token->text));
  return 0;
}

}  // namespace sluice::cli::scontrol
