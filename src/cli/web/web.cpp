#include <algorithm>

#include "cli/command.h"
#include "cli/query/common.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"address", 0, "", "", "print only where REST and the dashboard are served"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

Result<std::string> address_of(Client& client) {
  const auto config = client.ask<wire::ConfigText>(wire::ShowConfig{});
  SLUICE_TRY(config);
  const auto found = std::ranges::find(config->settings, "REST_URL", &Setting::key);
  return found == config->settings.end() ? "" : found->value;
}

Result<std::string> link_of(Client& client) {
  const auto code = client.ask<wire::Token>(wire::IssueToken{.for_sign_in = true});
  SLUICE_TRY(code);
  return code->url.empty() ? "" : format("{}/#{}", code->url, code->text);
}

Result<int> run(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail(format("unexpected argument: {}", printable(arguments.operands[0])));
  Client client;
  const auto url = arguments.has("address") ? address_of(client) : link_of(client);
  SLUICE_TRY(url);
  if (url->empty()) return fail("the controller listens on no port, since the site sets RestParameters=only_socket");
  print(*url + "\n");
  return 0;
}

std::string link_help() {
  return "The link signs you in once, within five minutes. If its address is 127.0.0.1, open it on the controller's\n"
         "host, or forward its port first: ssh -L PORT:127.0.0.1:PORT HOST\n";
}

constexpr QueryCommand kWeb{"sluice web [OPTIONS]", kOptions, link_help, run};
const Command kCommand{"web", [](int argc, char** argv) { return run_query_command(kWeb, argc, argv); },
                       "print a link to the dashboard that signs you in"};

}  // namespace
}  // namespace sluice::cli
