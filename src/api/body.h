// A request's body: parsed, checked against its schema, and brought into one form for handlers.
#pragma once

#include <boost/json/fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "render/schema.h"

namespace sluice::api {

Result<boost::json::value> parse_json(std::string_view text);
Result<boost::json::value> parse_yaml(std::string_view text);

// As in Slurm, 4 passes for "4" and the reverse, and one value for a list of it. Afterwards no member is null or
// unknown, an Integer is an int64, a Real a double, a name is spelt as in the schema, and a Number has all its three
// members, of which at most one of `set` and `infinite` is true. Unknown members get warnings,
// except where one may have been meant to select a record.
Result<> conform(boost::json::value& body, const render::Schema& schema, render::ApiVersion version,
                 std::vector<std::string>& warnings);

// Of a conformed object, by a path with dots. Null if it is absent.
const boost::json::value* find_member(const boost::json::value& object, std::string_view path);

// A conformed value as a setting's text: a list with commas, a boolean as yes or no, an infinite number as INFINITE.
// Nothing for a number that is not set.
std::optional<std::string> setting_text(const boost::json::value& value);

}  // namespace sluice::api
