#include "api/call.h"
#include "api/routes.h"
#include "base/text.h"
#include "documents/event_forms.h"

namespace sluice::api {
namespace {

Result<> stream_events(Call& call) {
  const auto given = [&](std::string_view name) { return call.parameter(name).value_or(""); };
  // A browser that reconnects repeats its first URL, and adds the header.
  auto query = documents::read_event_options({call.request.header("Last-Event-ID").value_or(given("after")),
                                              given("kind"), given("job"), given("user"), given("node")});
  SLUICE_TRY(query);
  call.response.set_header("X-Accel-Buffering", "no");
  render::Writer writer;
  const auto take = [&](std::span<const documents::StreamEvent> events) -> Result<> {
    std::string frames;
    for (const auto& event : events) {
      frames += format("id: {}\nevent: {}\ndata: {}\n\n", event.id, event.kind, documents::event_json(event, writer));
    }
    if (call.response.write(frames) && call.response.flush()) return {};
    return fail("the client has gone");
  };
  return documents::follow_events(call.controller(), std::move(*query),
                                  {take, {call.response.socket(), POLLIN, 0}, call.caller_expires, call.flag("once")});
}

constexpr Parameter kEventParameters[] = {
    {"after", "The id of the last event seen. The header Last-Event-ID takes precedence"},
    {"kind", "Only these kinds, such as job.state or node"},
    {"job", "Only these jobs, arrays or tasks"},
    {"user", "Only these users' jobs"},
    {"node", "Only these nodes"},
    {"once", "Stop at the present", Parameter::Type::Flag},
};

constexpr Route kEventRoutes[] = {{.method = "GET",
                                   .path = "/sluice/v1/events",
                                   .operation = "get_events",
                                   .summary = "Follow what happens to jobs and nodes, as server-sent events",
                                   .handle = stream_events,
                                   .parameters = kEventParameters,
                                   .media_type = "text/event-stream"}};

}  // namespace

std::span<const Route> event_routes() { return kEventRoutes; }

}  // namespace sluice::api
