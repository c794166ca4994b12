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

// Nothing if neither option was given. It asks the controller nothing, so it lacks the cluster's name.
Result<std::optional<DataOutput>> read_data_output(const Arguments& arguments);
// With that name.
Result<std::optional<DataOutput>> read_data_output(wire::Client& client, const Arguments& arguments);

}  // namespace sluice::cli
