#include "oci/bundle.h"

#include <algorithm>
#include <array>
#include <boost/json.hpp>
#include <ctime>

#include "base/file.h"
#include "base/text.h"

namespace sluice::oci {
namespace {

namespace json = boost::json;

constexpr std::size_t kMaxConfigBytes = 16 << 20;
constexpr std::size_t kMaxDepth = 32;

Result<json::object> parse_object(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  json::error_code error;
  json::parse_options options;
  options.max_depth = kMaxDepth;
  options.allow_invalid_utf8 = true;
  json::value value = json::parse(text, error, {}, options);
  if (error) return fail(error.message());
  if (!value.is_object()) return fail("it is no JSON object");
  return std::move(value.as_object());
}

// These make what is missing or of another type.
json::object& object_at(json::object& parent, std::string_view key) {
  json::value& value = parent[key];
  return value.is_object() ? value.as_object() : value.emplace_object();
}

json::array& array_at(json::object& parent, std::string_view key) {
  json::value& value = parent[key];
  return value.is_array() ? value.as_array() : value.emplace_array();
}

std::string text_at(const json::object& parent, std::string_view key) {
  const json::value* value = parent.if_contains(key);
  return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
}

std::vector<std::string> texts_of(const json::array& list) {
  std::vector<std::string> texts;
  for (const json::value& value : list) {
    if (value.is_string()) texts.emplace_back(value.get_string());
  }
  return texts;
}

json::array array_of(const std::vector<std::string>& texts) {
  json::array list;
  for (const std::string& text : texts) list.emplace_back(text);
  return list;
}

std::map<std::string, std::string> annotations_of(json::object& parent) {
  std::map<std::string, std::string> found;
  const json::object& annotations = object_at(parent, "annotations");
  for (const auto& entry : annotations) found[std::string(entry.key())] = text_at(annotations, entry.key());
  return found;
}

// With root.path made absolute.
Result<json::object> read_config(const std::string& folder) {
  const std::string path = resolve_path(folder, kConfigFile);
  const auto text = read_file(path, kMaxConfigBytes);
  if (!text) return fail(text.error());
  auto config = parse_object(*text);
  if (!config) return fail(format("{}: {}", path, describe(config.error())));
  json::object& root = object_at(*config, "root");
  if (text_at(root, "path").empty()) return fail(format("{}: root.path is missing", path));
  root["path"] = resolve_path(folder, text_at(root, "path"));
  return config;
}

// The copy lies in another folder.
void anchor_bind_mounts(json::array& mounts, const std::string& folder) {
  for (json::value& each : mounts) {
    json::object* mount = each.if_object();
    if (mount == nullptr) continue;
    const auto options = texts_of(array_at(*mount, "options"));
    const auto binds = [](std::string_view word) { return word == "bind" || word == "rbind"; };
    if (binds(text_at(*mount, "type")) || std::ranges::any_of(options, binds))
      (*mount)["source"] = resolve_path(folder, text_at(*mount, "source"));
  }
}

}  // namespace

Result<Bundle> read_bundle(const std::string& folder) {
  auto config = read_config(folder);
  if (!config) return fail(config.error());
  Bundle bundle{text_at(*config, "ociVersion"), text_at(object_at(*config, "root"), "path")};
  json::object& process = object_at(*config, "process");
  bundle.command = texts_of(array_at(process, "args"));
  bundle.terminal = process["terminal"] == json::value(true);
  bundle.annotations = annotations_of(*config);
  return bundle;
}

Result<std::string> config_for_task(const std::string& folder, TaskChanges changes) {
  auto config = read_config(folder);
  if (!config) return fail(config.error());
  json::array& mounts = array_at(*config, "mounts");
  anchor_bind_mounts(mounts, folder);
  if (!changes.mounted_folder.empty()) {
    mounts.emplace_back(json::object{{"destination", changes.mount_point},
                                     {"type", "none"},
                                     {"source", changes.mounted_folder},
                                     {"options", array_of({"bind"})}});
  }
  for (const std::string& hook : changes.disabled_hooks) object_at(*config, "hooks").erase(hook);

  json::object& process = object_at(*config, "process");
  Variables variables = texts_of(array_at(process, "env"));
  set_variables(variables, std::move(changes.variables));
  process["env"] = array_of(variables);
  process["args"] = array_of(changes.command);
  process["terminal"] = changes.terminal;
  if (text_at(process, "cwd").empty()) process["cwd"] = "/";
  return json::serialize(*config);
}

std::optional<ContainerState> parse_state(std::string_view text) {
  auto object = parse_object(text);
  if (!object) return std::nullopt;
  const auto* pid = (*object)["pid"].if_int64();
  return ContainerState{text_at(*object, "id"), text_at(*object, "status"),
                        pid != nullptr ? static_cast<pid_t>(*pid) : 0, text_at(*object, "bundle"),
                        annotations_of(*object)};
}

std::string to_json(const ContainerState& state) {
  json::object annotations;
  for (const auto& [name, value] : state.annotations) annotations[name] = value;
  return json::serialize(json::object{{"ociVersion", kSpecificationVersion},
                                      {"id", state.id},
                                      {"status", state.status},
                                      {"pid", state.pid},
                                      {"bundle", state.bundle},
                                      {"annotations", std::move(annotations)}});
}

std::string log_line(std::string_view level, std::string_view message) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%FT%TZ", ::gmtime_r(&now, &parts));
  return json::serialize(json::object{{"level", level}, {"msg", message}, {"time", time.data()}});
}

}  // namespace sluice::oci
