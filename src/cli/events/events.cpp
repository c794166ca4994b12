#include <unistd.h>

#include "cli/command.h"
#include "cli/query/common.h"
#include "documents/event_forms.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"after", 'a', "ID", "", "go on after this event"},
    {"jobs job", 'j', "JOBS", "", "only these jobs, arrays or tasks"},
    {"json", 0, "", "", "print a JSON object to a line"},
    {"kinds kind", 'k', "KINDS", "", "only these kinds"},
    {"me", 0, "", "", "only the caller's jobs"},
    {"nodes", 'w', "NODES", "", "only these nodes"},
    {"once", 0, "", "", "stop at the present"},
    {"users user", 'u', "USERS", "", "only these users' jobs"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

Result<int> run(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail(format("Unrecognized option: {}", printable(arguments.operands[0])));
  auto query = documents::read_event_options({arguments.value("after"), arguments.all_values("kinds"),
                                              arguments.all_values("jobs"), arguments.all_values("users"),
                                              arguments.all_values("nodes"), arguments.has("me")});
  if (!query) return fail(query.error().detail);
  render::Writer writer;
  const auto take = [&, json = arguments.has("json")](std::span<const documents::StreamEvent> events) -> Result<> {
    for (const auto& event : events) {
      if (event.kind == documents::kHeartbeat) continue;
      print((json ? documents::event_json(event, writer) : documents::event_text(event)) + '\n');
    }
    flush_output();
    if (output_has_failed()) return fail("the output cannot be written");
    return {};
  };
  Client client;
  // A pipe whose reader has left is in error at once, so `sluice events | head -1` ends.
  SLUICE_TRY(documents::follow_events(client, std::move(*query),
                                      {.take = take, .gone = {STDOUT_FILENO, 0, 0}, .once = arguments.has("once")}));
  return 0;
}

std::string kinds_help() { return format("Kinds: {}\n", documents::event_kinds()); }

constexpr QueryCommand kEvents{"sluice events [OPTIONS]", kOptions, kinds_help, run};
const Command kCommand{"events", [](int argc, char** argv) { return run_query_command(kEvents, argc, argv); },
                       "print what happens to jobs and nodes, as it happens"};

}  // namespace
}  // namespace sluice::cli
