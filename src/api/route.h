// A row of the table of routes. The table drives the router, the checks of a request and the OpenAPI document.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::render {
struct Schema;
}

namespace sluice::api {

class Call;

// One that the route's path names in braces is part of the path. The others belong in the query.
struct Parameter {
  enum class Type : std::uint8_t { Text, Integer, Flag };

  std::string_view name;
  std::string_view description;
  Type type = Type::Text;
};

using Describe = const render::Schema& (*)();

struct Route {
  std::string_view method;
  std::string_view path;       // "/slurm/{version}/job/{job_id}", where {version} stands for each of Slurm's.
  std::string_view operation;  // "get_job"; its id is then "slurm_v0045_get_job".
  std::string_view summary;
  // An Error is answered in Slurm's shape, with the status that its code implies, unless the handler has set one.
  Result<> (*handle)(Call&) = nullptr;
  Describe reply = nullptr;
  std::span<const Parameter> parameters;
  Describe body = nullptr;          // The request's, which is checked against it before the handler runs.
  std::string_view media_type;      // Of the reply, unless it is JSON or YAML.
  bool serves_strangers = false;    // The handler also runs for callers who bring no token.
  std::uint32_t first_version = 0;  // The N of v0.0.N, for a route that not all versions have.
  bool is_unsafe_get = false;       // Slurm has two that change things.

  bool only_reads() const { return method == "GET" && !is_unsafe_get; }
};

// Of all the tables that routes.cpp lists.
const std::vector<const Route*>& all_routes();

}  // namespace sluice::api
