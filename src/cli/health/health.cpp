// sluice health: checks, holds and cures.
#include "documents/health.h"

#include <algorithm>
#include <memory>

#include "cli/health/health_text.h"
#include "cli/query/common.h"
#include "cli/query/data_output.h"
#include "config/health_file.h"

namespace sluice::cli {
namespace {

using Words = std::span<const std::string>;

constexpr OptionSyntax kOptions[] = {
    {"owner", 0, "NAME", "", "for hold and lift: whose hold; else admin"},
    {"cause", 0, "NAME", "", "for hold: the fault, which picks its cure and ends with the machine"},
    {"reason", 0, "TEXT", "", "for hold: what sinfo shows"},
    kJsonOption,
    kYamlOption,
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

Result<> ask(decltype(wire::CareVerb::what) what) {
  Client client;
  SLUICE_TRY(client.ask<wire::Done>(wire::CareForNodes{std::make_shared<wire::CareVerb>(std::move(what))}));
  return {};
}

Result<> show(const Arguments& arguments, Words words) {
  Client client;
  const auto data = read_data_output(client, arguments);
  const auto listing = data ? documents::read_health(client, {join(words)}) : fail(data.error());
  if (!listing) return fail(listing.error());
  if (*data) return (*data)->reply().write(documents::health_reply(), *listing);
  print(words.empty() ? describe_cluster_health(*listing) : describe_node_health(*listing));
  return {};
}

Result<> show_runs(const Arguments& /*arguments*/, Words words) {
  Client client;
  const auto listing = documents::read_health(client, {});
  if (!listing) return fail(listing.error());
  const auto view =
      std::ranges::find_if(listing->checks, [&](const CheckView& one) { return iequals(one.check.name(), words[0]); });
  if (view == listing->checks.end() || view->check.kind != CheckKind::Active) {
    return fail(format("no active check is called {}", printable(words[0])));
  }
  print(describe_runs(*view));
  return {};
}

Result<> show_shipped(const Arguments& /*arguments*/, Words words) {
  for (const auto& [name, script] : config::shipped_checks()) {
    if (words.empty()) print(format("{}\n", name));
    if (words.empty() || !iequals(name, words[0])) continue;
    print(script);
    return {};
  }
  return words.empty() ? Result<>() : fail(format("no check called {} is shipped", printable(words[0])));
}

Result<> run_check(const Arguments& /*arguments*/, Words words) {
  return ask(RunCheck{join(words.subspan(1)), words[0]});
}

Result<> hold(const Arguments& arguments, Words words) {
  return ask(HoldNodes{words[0], std::string(arguments.value("owner", "admin")), std::string(arguments.value("cause")),
                       std::string(arguments.value("reason"))});
}

Result<> lift(const Arguments& arguments, Words words) {
  return ask(LiftHolds{words[0], std::string(arguments.value("owner", "admin"))});
}

struct Verb {
  std::string_view name;
  std::string_view operands;
  std::size_t fewest;
  std::size_t most;
  std::string_view options;
  Result<> (*run)(const Arguments&, Words);
  std::string_view help;
};

constexpr Verb kVerbs[] = {
    {"show", "[NODES]", 0, 1, "json,yaml", show,
     "the checks and the nodes that need attention, or those nodes' histories"},
    {"runs", "CHECK", 1, 1, "", show_runs, "the jobs of an active check"},
    {"run", "CHECK [NODES]", 1, 2, "", run_check, "run a check now"},
    {"hold", "NODES", 1, 1, "owner,cause,reason", hold, "drain those with a hold"},
    {"lift", "NODES", 1, 1, "owner", lift, "lift one owner's hold, and leave the others"},
    {"shipped", "[CHECK]", 0, 1, "", show_shipped, "the checks that come with Sluice, or the script of one"},
};

std::string verbs_help() {
  std::string text;
  for (const auto& verb : kVerbs) text += format("  {:20} {}\n", format("{} {}", verb.name, verb.operands), verb.help);
  return text;
}

Result<int> run(const Arguments& arguments) {
  const Words all = arguments.operands;
  const auto* verb = all.empty() ? kVerbs : std::ranges::find(kVerbs, to_lower(all.front()), &Verb::name);
  if (verb == std::end(kVerbs)) return fail(format("unknown verb '{}'; see --help", printable(all.front())));
  const Words words = all.subspan(all.empty() ? 0 : 1);
  if (words.size() < verb->fewest || words.size() > verb->most || std::ranges::count(words, "") != 0) {
    return fail(format("usage: sluice health {} {}", verb->name, verb->operands));
  }
  for (const auto& given : arguments.given) {
    if (std::ranges::count(split(verb->options), given.option->name) != 0) continue;
    return fail(format("'sluice health {}' does not take --{}", verb->name, given.option->name));
  }
  SLUICE_TRY(verb->run(arguments, words));
  return 0;
}

constexpr QueryCommand kHealth{"sluice health [VERB] [OPTIONS]", kOptions, verbs_help, run};
const Command kCommand{"health", [](int argc, char** argv) { return run_query_command(kHealth, argc, argv); },
                       "show checks, holds and cures; run a check; put or lift a hold"};

}  // namespace
}  // namespace sluice::cli
