// sluice hosts: join tokens, and the hosts that have joined.

#include <algorithm>

#include "base/random.h"
#include "base/time.h"
#include "cli/query/common.h"
#include "wire/join_token.h"

namespace sluice::cli {
namespace {

constexpr std::string_view kTokenLifetime = "1:00:00";
constexpr std::string_view kCertificateLifetime = "90-0";

constexpr OptionSyntax kOptions[] = {
    {"login", 0, "", "", "the host only runs commands, and vouches for every user"},
    {"trusted", 0, "", "", "a compute host that vouches for every user too"},
    {"name", 0, "HOST", "", "the one host that it is for, which takes the place of any of that name"},
    {"uses", 0, "COUNT", "", "how many hosts may join with it, or UNLIMITED; else one"},
    {"lifetime", 0, "TIME", "", "how long it is valid; else an hour"},
    {"certificate-lifetime", 0, "TIME", "",
     "how long its hosts may stay away before they must join again; else 90 days"},
    {"quiet", 'q', "", "", "print only the token"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

constexpr std::pair<std::string_view, RosterVerb> kChanges[] = {{"revoke", RosterVerb::Revoke},
                                                                {"revoke-token", RosterVerb::RevokeToken},
                                                                {"trust", RosterVerb::Trust},
                                                                {"distrust", RosterVerb::Distrust}};

std::string verbs_help() {
  return "  sluice hosts                      list the hosts that have joined\n"
         "  sluice hosts token [OPTIONS]      make a token for 'sluice join'\n"
         "  sluice hosts tokens               list the tokens that can still be used\n"
         "  sluice hosts revoke-token IDS     make those unusable\n"
         "  sluice hosts revoke HOSTS         cut those off; their jobs fail or are requeued\n"
         "  sluice hosts trust HOSTS          let those vouch for every user\n"
         "  sluice hosts distrust HOSTS       only for users with a job on them\n"
         "A TIME is written as for sbatch --time.\n";
}

Result<Seconds> read_lifetime(const Arguments& arguments, std::string_view flag, std::string_view fallback) {
  const auto lifetime = parse_duration(arguments.value(flag, fallback));
  if (!lifetime) return fail(format("--{} takes a time such as 30, 12:00:00 or 7-0", flag));
  return *lifetime;
}

Result<> make_token(Client& client, const Arguments& arguments) {
  const auto uses_text = arguments.value("uses", "1");
  const auto uses = iequals(uses_text, "unlimited") ? kUnlimited : parse_number<std::uint32_t>(uses_text);
  if (!uses) return fail("--uses takes a number or UNLIMITED");
  if (arguments.has("name") && arguments.value("name").empty()) return fail("--name cannot be empty");
  const auto lifetime = read_lifetime(arguments, "lifetime", kTokenLifetime);
  const auto stay = lifetime ? read_lifetime(arguments, "certificate-lifetime", kCertificateLifetime) : lifetime;
  if (!stay) return fail(stay.error());
  auto secret = random_bytes(wire::kJoinSecretBytes);
  const bool login = arguments.has("login");
  const JoinTerms terms{login ? HostRole::Login : HostRole::Compute, login || arguments.has("trusted"), *stay};
  const auto made =
      client.ask<JoinTokenMade>(MakeJoinToken{secret, terms, std::string(arguments.value("name")), *uses, *lifetime});
  if (!made) return fail(made.error());
  const auto token = wire::join_token_text({made->authority_key, secret});
  if (arguments.has("quiet")) {
    print(token + "\n");
    return {};
  }
  print(format("Token {} is valid until {}. On the new host, run:\n  sluice join {} {}\n", made->id,
               format_instant(made->expires), made->address, token));
  if (made->loopback_only) {
    print_stderr(
        "The controller listens on loopback only. For other hosts, root must start it with a SlurmctldHost that they "
        "can reach.");
  }
  return {};
}

std::string_view role_of(const JoinTerms& terms) { return terms.role == HostRole::Login ? "login" : "compute"; }
std::string_view trust_of(const JoinTerms& terms) { return terms.trusted ? "everyone" : "its-jobs"; }

void print_hosts(const RosterList& list) {
  std::size_t width = std::string_view("HOST").size();
  for (const auto& view : list.hosts) width = std::max(width, view.host.name.size());
  const auto row = [&](const auto& name, const auto&... cells) {
    print(format("{0:{1}} {2:7} {3:11} {4:9} {5:19} {6}\n", name, width, cells...));
  };
  row("HOST", "ROLE", "VOUCHES_FOR", "STATE", "CERTIFICATE_ENDS", "ADDRESS");
  for (const auto& [host, address] : list.hosts) {
    const auto* state = host.revoked              ? "revoked"
                        : !address.empty()        ? "connected"
                        : host.expires < list.now ? "expired"
                                                  : "away";
    row(host.name, role_of(host.terms), trust_of(host.terms), state, format_instant(host.expires),
        address.empty() ? "-" : address);
  }
}

void print_tokens(const RosterList& list) {
  const auto row = [](const auto&... cells) { print(format("{:12} {:7} {:11} {:9} {:19} {}\n", cells...)); };
  row("TOKEN", "ROLE", "VOUCHES_FOR", "USES_LEFT", "EXPIRES", "HOST");
  for (const auto& token : list.tokens) {
    row(token.id, role_of(token.terms), trust_of(token.terms),
        token.uses_left == kUnlimited ? "UNLIMITED" : std::to_string(token.uses_left), format_instant(token.expires),
        token.host.empty() ? "any" : token.host);
  }
}

Result<> serve(const Arguments& arguments) {
  const auto& words = arguments.operands;
  const auto verb = words.empty() ? "list" : to_lower(words.front());
  if (verb != "token" && !arguments.given.empty()) return fail("only 'sluice hosts token' takes options");
  Client client;
  if (const auto* change = std::ranges::find(kChanges, verb, [](const auto& row) { return row.first; });
      change != std::end(kChanges)) {
    if (words.size() == 1) return fail(format("name what to {}", split_once(verb, '-').before));
    SLUICE_TRY(client.ask<wire::Done>(ChangeRoster{change->second, join(std::span(words).subspan(1))}));
    return {};
  }
  if (words.size() > 1 || (verb != "token" && verb != "tokens" && verb != "list")) {
    return fail(format("unknown arguments '{}'; see --help", printable(join(words, " "))));
  }
  if (verb == "token") return make_token(client, arguments);
  const auto list = client.ask<RosterList>(ListRoster{});
  if (!list) return fail(list.error());
  verb == "tokens" ? print_tokens(*list) : print_hosts(*list);
  return {};
}

Result<int> run(const Arguments& arguments) {
  SLUICE_TRY(serve(arguments));
  return 0;
}

constexpr QueryCommand kHosts{"sluice hosts [VERB] [OPTIONS]", kOptions, verbs_help, run};
const Command kCommand{"hosts", [](int argc, char** argv) { return run_query_command(kHosts, argc, argv); },
                       "make join tokens; list, trust and revoke the hosts that have joined"};

}  // namespace
}  // namespace sluice::cli
