// sluice clusters: the links with other clusters.
#include "cli/query/clusters.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/endpoint.h"
#include "base/random.h"
#include "base/time.h"
#include "cli/command.h"
#include "wire/join_token.h"

namespace sluice::cli {
namespace {

constexpr std::string_view kTokenLifetime = "1:00:00";
constexpr std::size_t kMaxTokenFileBytes = 4096;
constexpr std::size_t kLinkSecretBytes = 32;

constexpr OptionSyntax kOptions[] = {
    {"external", 0, "", "", "token: the other cluster keeps its own accounts"},
    {"lifetime", 0, "TIME", "", "token: how long it is valid; else an hour"},
    {"quiet", 'q', "", "", "token: print only the token"},
    {"replace-accounts", 0, "", "", "join: give up this cluster's accounts for the other's"},
    {"trust-root", 0, "", "", "token, join: the other cluster's root is root here, and may run jobs"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

std::string verbs_help() {
  return "  sluice clusters                      list the clusters that this one is linked with\n"
         "  sluice clusters token                make a token with which one other cluster can join\n"
         "  sluice clusters join ADDRESS TOKEN   use one; with - for TOKEN, it is read from standard input\n"
         "  sluice clusters remove CLUSTER       end the link, and the trust, both ways\n"
         "  sluice clusters revoke-tokens        make all unused tokens useless\n";
}

Result<> make_token(Client& client, const Arguments& arguments) {
  const auto lifetime = parse_duration(arguments.value("lifetime", kTokenLifetime));
  if (!lifetime) return fail("--lifetime takes a time such as 30, 12:00:00 or 7-0");
  const auto secret = random_bytes(wire::kJoinSecretBytes);
  const auto made = Client::as<JoinTokenMade>(ask_clusters(
      client, wire::MakeClusterToken{secret, !arguments.has("external"), arguments.has("trust-root"), *lifetime}));
  if (!made) return fail(made.error());
  const auto token = wire::join_token_text({made->authority_key, secret});
  print(arguments.has("quiet")
            ? token + "\n"
            : format("The token is valid until {}. On the other cluster, run:\n  sluice clusters join {} {}\n",
                     format_instant(made->expires), made->address, token));
  if (made->loopback_only && !arguments.has("quiet"))
    print_stderr("The controller listens on loopback only, so only a cluster on this host can join.");
  return {};
}

Result<> join_cluster(Client& client, const Arguments& arguments) {
  const auto endpoint = parse_endpoint(arguments.operands[1]);
  if (!endpoint) return fail(endpoint.error());
  const auto& word = arguments.operands[2];
  const auto text = word == "-" ? read_all(STDIN_FILENO, kMaxTokenFileBytes) : word;
  if (!text) return fail(text.error());
  const auto token = wire::parse_join_token(*text);
  if (!token) return fail("that is not a whole token; 'sluice clusters token' makes one");
  SLUICE_TRY(ask_clusters(client, wire::JoinCluster{endpoint->host, endpoint->port, token->authority_key, token->secret,
                                                    random_bytes(kLinkSecretBytes), arguments.has("trust-root"),
                                                    arguments.has("replace-accounts")}));
  return {};
}

Result<> remove_cluster(Client& client, const Arguments& arguments) {
  SLUICE_TRY(ask_clusters(client, wire::RemoveCluster{arguments.operands[1]}));
  return {};
}

Result<> revoke_tokens(Client& client, const Arguments& /*arguments*/) {
  SLUICE_TRY(ask_clusters(client, wire::RevokeClusterTokens{}));
  return {};
}

Result<> print_clusters(Client& client, const Arguments& /*arguments*/) {
  constexpr std::array kRelations{"self", "home", "member", "external", "unlinked"};
  constexpr std::array kRights{"reads", "administers", "is-root"};
  const auto list = list_clusters(client);
  if (!list) return fail(list.error());
  std::size_t width = std::string_view("CLUSTER").size();
  for (const auto& one : list->clusters) width = std::max(width, one.name.size());
  const auto row = [&](const auto& name, const auto&... cells) {
    print(format("{0:{1}} {2:8} {3:11} {4:>6} {5:5} {6}\n", name, width, cells...));
  };
  row("CLUSTER", "RELATION", "ITS_ROOT", "UNSENT", "STATE", "ADDRESS");
  for (const auto& one : list->clusters) {
    const auto address = one.address.empty() ? "-" : format("{}:{}", one.address, one.port);
    row(one.name, kRelations[std::to_underlying(one.relation) % kRelations.size()],
        one.relation == wire::Relation::Unlinked ? "-" : kRights[std::to_underlying(one.root_rights) % kRights.size()],
        one.unsent_jobs, one.is_up ? "up" : "down",
        one.trouble.empty() ? address : format("{} ({})", address, one.trouble));
  }
  return {};
}

struct Verb {
  std::string_view name;
  std::size_t operands;
  std::string_view options;
  Result<> (*run)(Client&, const Arguments&);
};

constexpr Verb kVerbs[] = {
    {"list", 0, "", print_clusters},
    {"token", 0, "external,lifetime,quiet,trust-root", make_token},
    {"join", 2, "replace-accounts,trust-root", join_cluster},
    {"remove", 1, "", remove_cluster},
    {"revoke-tokens", 0, "", revoke_tokens},
};

Result<int> run(const Arguments& arguments) {
  const auto& words = arguments.operands;
  const auto* verb = std::ranges::find(kVerbs, words.empty() ? "list" : to_lower(words.front()), &Verb::name);
  if (verb == std::end(kVerbs) || (!words.empty() && words.size() != verb->operands + 1))
    return fail("that is none of its verbs, with the words that they take; see --help");
  for (const auto& given : arguments.given) {
    if (std::ranges::count(split(verb->options), given.option->flag()) == 0)
      return fail(format("'sluice clusters {}' does not take --{}", verb->name, given.option->flag()));
  }
  Client client;
  SLUICE_TRY(verb->run(client, arguments));
  return 0;
}

constexpr QueryCommand kClusters{"sluice clusters [VERB] [OPTIONS]", kOptions, verbs_help, run};
const Command kCommand{"clusters", [](int argc, char** argv) { return run_query_command(kClusters, argc, argv); },
                       "link this cluster with others; list and remove the links"};

}  // namespace
}  // namespace sluice::cli
