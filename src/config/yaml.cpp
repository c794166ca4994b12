#include "config/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <new>

#include "base/text.h"
#include "config/spelling.h"
#include "config/value.h"

namespace sluice::config {
namespace {

class Parser {
 public:
  Parser(std::string_view text, std::uint32_t file, Report& report) : file_(file), report_(report) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::optional<Yaml> read() {
    Yaml root;
    if (!next() || !next() || event_.type == YAML_STREAM_END_EVENT) return std::nullopt;
    if (!next() || !read_node(root, 1) || !next() || !next()) return std::nullopt;
    if (event_.type != YAML_STREAM_END_EVENT) refuse("the file may hold only one document");
    return root.kind == Yaml::Kind::Scalar && root.text.empty() ? std::nullopt : std::optional(std::move(root));
  }

 private:
  Place place(const yaml_mark_t& mark) const { return {file_, static_cast<std::uint32_t>(mark.line + 1)}; }

  bool refuse(std::string_view message) {
    report_.error(place(event_.start_mark), message);
    return false;
  }

  bool next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return true;
    report_.error(place(parser_.problem_mark), parser_.problem != nullptr ? parser_.problem : "this is not YAML");
    return false;
  }

  std::string scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  bool read_node(Yaml& node, std::size_t depth) {
    node.place = place(event_.start_mark);
    if (!report_.reserve(node.place, sizeof(Yaml))) return false;
    if (event_.type == YAML_ALIAS_EVENT) return refuse("aliases are not supported");
    if (event_.type == YAML_SCALAR_EVENT) {
      node.text = scalar();
      node.is_null =
          event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && (node.text.empty() || has_name("null|~", node.text));
      return true;
    }
    if (depth > kMaxYamlDepth) return refuse(format("lists and maps may nest at most {} deep", kMaxYamlDepth));
    node.kind = event_.type == YAML_MAPPING_START_EVENT ? Yaml::Kind::Map : Yaml::Kind::List;
    while (next()) {
      if (event_.type == YAML_MAPPING_END_EVENT || event_.type == YAML_SEQUENCE_END_EVENT) return true;
      auto& child = node.children.emplace_back();
      if (node.kind == Yaml::Kind::Map) {
        if (event_.type != YAML_SCALAR_EVENT) return refuse("a key must be a word");
        child.key = scalar();
        if (!next()) break;
      }
      if (!read_node(child, depth + 1)) break;
    }
    return false;
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::uint32_t file_;
  Report& report_;
};

}  // namespace

const Yaml* Yaml::find(std::string_view name) const {
  const auto found = std::ranges::find_if(children, [&](const Yaml& child) { return iequals(child.key, name); });
  return found == children.end() ? nullptr : &*found;
}

std::optional<Yaml> read_yaml(const std::string& path, Reader& reader, Report& report) {
  const std::uint32_t file = report.add_file(path);
  const auto text = reader.fetch(path);
  if (text) return Parser(*text, file, report).read();
  report.error({file, 0}, text.error().detail);
  return std::nullopt;
}

Result<Yaml> parse_yaml(std::string_view text) {
  Report report;
  if (auto root = Parser(text, report.add_file(""), report).read()) return std::move(*root);
  const auto problems = report.take_problems();
  return fail(problems.empty() ? "it is empty" : format("line {}: {}", problems[0].line, problems[0].message));
}

bool check_map(const Yaml& node, std::string_view what, std::string_view keys, Report& report) {
  if (node.kind != Yaml::Kind::Map) {
    report.error(node.place, format("{} must be a map of keys and values", what));
    return false;
  }
  for (const auto& child : node.children) {
    if (!has_name(keys, child.key)) {
      report.error(child.place,
                   format("{} has no key {}{}", what, excerpt(child.key), suggest(child.key, split(keys, "|"))));
    } else if (node.find(child.key) != &child) {
      report.error(child.place, format("{} is given twice", child.key));
    }
  }
  return true;
}

std::string text_of(const Yaml& map, std::string_view key) {
  const auto* value = map.find(key);
  return value != nullptr ? value->text : "";
}

const std::vector<Yaml>& items_of(const Yaml& map, std::string_view key, Report& report) {
  static const std::vector<Yaml> none;
  const auto* list = map.find(key);
  if (list == nullptr || list->kind == Yaml::Kind::List) return list == nullptr ? none : list->children;
  report.error(list->place, format("{} must be a list", key));
  return none;
}

bool is_true(const Yaml& map, std::string_view key, Report& report) {
  const auto* value = map.find(key);
  if (value == nullptr || has_name("false|no|off", value->text)) return false;
  if (!has_name("true|yes|on", value->text)) report.error(value->place, format("{} must be true or false", key));
  return true;
}

}  // namespace sluice::config
