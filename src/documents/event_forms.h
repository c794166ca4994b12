// An event as a line, without its end.
#pragma once

#include <string>

#include "documents/event_stream.h"
#include "render/writer.h"

namespace sluice::documents {

// `out` is a compact writer without a sink. It is worth keeping from one event to the next.
std::string event_json(const StreamEvent& event, render::Writer& out);
std::string event_text(const StreamEvent& event);

}  // namespace sluice::documents
