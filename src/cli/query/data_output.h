// --json and --yaml, for the commands that have kJsonOption and kYamlOption.
#pragma once

#include <optional>

#include "cli/query/arguments.h"
#include "render/reply.h"
#include "wire/client.h"

namespace sluice::cli {

struct DataOutput {
  render::Syntax syntax = render::Syntax::PrettyJson;
  render::ApiVersion version = render::kNewestApi;
  render::Meta meta;

  // One that goes to standard output.
  render::Reply reply() const;
};

// Nothing, and no question to the controller, if neither option was given.
Result<std::optional<DataOutput>> read_data_output(wire::Client& client, const Arguments& arguments);

}  // namespace sluice::cli
