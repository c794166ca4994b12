// What all of Slurm's JSON replies share: the version, the form of numbers and the closing members.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::render {

using JsonVersion = std::uint32_t;  // The N of v0.0.N.
constexpr JsonVersion kOldestJson = 44;
constexpr JsonVersion kNewestJson = 45;

// "v0.0.44". The empty text is the newest.
Result<JsonVersion> parse_json_version(std::string_view text);

// {"set":true,"infinite":false,"number":5}
std::string json_number(std::optional<std::uint64_t> number);
std::string json_infinite();
// Of values that are JSON already, and of texts.
std::string json_list(std::span<const std::string> values);
std::string json_strings(std::vector<std::string> texts);

struct JsonOrigin {
  JsonVersion version = kNewestJson;
  std::string user;
  std::string group;
  std::vector<std::string> command;
  std::string cluster;
};

// The members "meta", "errors" and "warnings", without braces.
std::string json_closing_members(const JsonOrigin& origin);

}  // namespace sluice::render
