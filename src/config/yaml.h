// A YAML file as a tree that knows its lines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/reader.h"
#include "config/report.h"

namespace sluice::config {

constexpr std::size_t kMaxYamlDepth = 16;

struct Yaml {
  enum class Kind : std::uint8_t { Scalar, List, Map };

  Kind kind = Kind::Scalar;
  Place place;
  std::string key;  // If it is a value in a map.
  std::string text;
  std::vector<Yaml> children;
  bool is_null = false;  // null, ~ or nothing, without quotes.

  const Yaml* find(std::string_view name) const;
};

// The file's one document. Nothing if it is empty, or after an error. Aliases are refused.
std::optional<Yaml> read_yaml(const std::string& path, Reader& reader, Report& report);

// The same for a text that is no file.
Result<Yaml> parse_yaml(std::string_view text);

// Whether it is a map. Reports that it is not, and any key that is not among `keys`, as in "name|value".
bool check_map(const Yaml& node, std::string_view what, std::string_view keys, Report& report);
// False if the key is absent.
bool is_true(const Yaml& map, std::string_view key, Report& report);
// Empty if the key is absent.
std::string text_of(const Yaml& map, std::string_view key);
// The items of the list under `key`. None if it is absent, or with an error, if it is not a list.
const std::vector<Yaml>& items_of(const Yaml& map, std::string_view key, Report& report);

}  // namespace sluice::config
