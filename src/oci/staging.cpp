#include "oci/staging.h"

#include <unistd.h>

#include <boost/json.hpp>
#include <tuple>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "lua/site_script.h"
#include "oci/bundle.h"

namespace sluice::oci {
namespace {

namespace json = boost::json;
using Arguments = std::span<const lua::Value>;

constexpr const char* kStageIn = "slurm_scrun_stage_in";
constexpr const char* kStageOut = "slurm_scrun_stage_out";

// Lua cannot tell an empty object from an empty list, so objects are remembered. They arrive with the key `true`.
constexpr std::string_view kPrelude = R"(
local objects = setmetatable({}, {__mode = "k"})
local parse, quote = slurm.from_json, slurm.to_json
local function remember(value)
  if type(value) ~= "table" then return value end
  objects[value], value[true] = value[true], nil
  for _, inner in pairs(value) do remember(inner) end
  return value
end
local function encode(value)
  if type(value) ~= "table" then return quote(value) end
  local parts = {}
  if not objects[value] and (#value > 0 or next(value) == nil) then
    for index, inner in ipairs(value) do parts[index] = encode(inner) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, inner in pairs(value) do parts[#parts + 1] = quote(tostring(key)) .. ":" .. encode(inner) end
  return "{" .. table.concat(parts, ",") .. "}"
end
slurm.from_json = function(text) return remember(parse(text)) end
slurm.to_json = encode
for _, name in ipairs{"allocator_command", "remote_command"} do
  local run = slurm[name]
  slurm[name] = function(script) return table.unpack(run(script)) end
end
slurm.success = slurm.SUCCESS
SLURM = slurm
)";

lua::Value from_json(const json::value& value) {
  lua::Table table;
  switch (value.kind()) {
    case json::kind::null: return {};
    case json::kind::bool_: return value.get_bool();
    case json::kind::int64: return value.get_int64();
    case json::kind::uint64: return static_cast<double>(value.get_uint64());
    case json::kind::double_: return value.get_double();
    case json::kind::string: return std::string(value.get_string());
    case json::kind::array:
      for (const json::value& item : value.get_array())
        table.entries.emplace_back(lua::whole(table.entries.size() + 1), from_json(item));
      break;
    case json::kind::object:
      table.entries.emplace_back(true, true);
      for (const auto& entry : value.get_object())
        table.entries.emplace_back(std::string(entry.key()), from_json(entry.value()));
      break;
  }
  return lua::table_of(std::move(table));
}

Result<lua::Value> parse_json(Arguments arguments) {
  json::error_code error;
  const json::value value = json::parse(lua::text_of(lua::argument(arguments, 0)).value_or(""), error);
  if (error) return fail("from_json: " + error.message());
  return from_json(value);
}

Result<lua::Value> quote_scalar(Arguments arguments) {
  const lua::Value& value = lua::argument(arguments, 0);
  if (const auto* text = std::get_if<std::string>(&value)) return json::serialize(json::string(*text));
  if (const auto* truth = std::get_if<bool>(&value)) return std::string(*truth ? "true" : "false");
  return lua::text_of(value).value_or("null");
}

lua::Function runs_scripts(Words prefix) {
  return [prefix = std::move(prefix)](Arguments arguments) -> Result<lua::Value> {
    Words command = prefix;
    for (std::string& word : by_shell(lua::text_of(lua::argument(arguments, 0)).value_or("")))
      command.push_back(std::move(word));
    auto [status, output] = capture(std::move(command), own_variables(), true);
    return lua::table_of({{{lua::whole(1), lua::whole(status)}, {lua::whole(2), std::move(output)}}});
  };
}

lua::Function sets(std::string& path) {
  return [&path](Arguments arguments) -> Result<lua::Value> {
    path = lua::text_of(lua::argument(arguments, 0)).value_or(path);
    return lua::Value();
  };
}

// Standard error is the container's, so it gets only errors unless more is asked for.
void log_to_errors(lua::Level level, const std::string& message) {
  const auto wanted =
      environment_value("SCRUN_STDERR_DEBUG").value_or(environment_value("SCRUN_DEBUG").value_or("error"));
  const auto most = wanted.starts_with("debug") ? 5
                    : wanted == "verbose"       ? 1
                    : wanted == "info"          ? 0
                    : wanted == "error"         ? -1
                                                : -3;
  if (static_cast<int>(level) <= most) std::ignore = write_all(STDERR_FILENO, format("scrun: lua: {}\n", message));
}

Result<> call(lua::Interpreter& script, const char* function, const lua::Values& arguments) {
  const auto results = script.call(function, arguments);
  if (!results) return fail(format("{}: {}", function, describe(results.error())));
  if (lua::refusal_of(*results)) return fail(format("{} failed", function));
  return {};
}

}  // namespace

Result<int> with_staging(const std::string& script, Staged& staged, const std::function<Result<int>()>& run) {
  if (::access(script.c_str(), F_OK) != 0) return run();
  const auto text = read_file(script);
  if (!text) return fail(text.error());
  const auto extend = [&](lua::Interpreter& lua) {
    Words on_nodes = staged.srun;
    on_nodes.insert(on_nodes.end(), {"--quiet", "--overlap", "--ntasks-per-node=1", "--job-name=stage"});
    lua.define_function("allocator_command", runs_scripts({}));
    lua.define_function("remote_command", runs_scripts(std::move(on_nodes)));
    lua.define_function("set_bundle_path", sets(staged.bundle));
    lua.define_function("set_root_path", sets(staged.root));
    lua.define_function("from_json", parse_json);
    lua.define_function("to_json", quote_scalar);
    std::ignore = lua.run(kPrelude, "scrun");
  };
  const std::string cluster(environment_value("SLURM_CLUSTER_NAME").value_or(""));
  const auto lua = lua::load_script({"scrun.lua", cluster, {kStageIn, kStageOut}, log_to_errors, extend}, *text);
  if (!lua) return fail(lua.error());

  const Staged submitted = staged;
  const lua::Value job = lua::whole(staged.job);
  const lua::Value user = lua::whole(::getuid());
  const lua::Value group = lua::whole(::getgid());
  SLUICE_TRY(call(**lua, kStageIn,
                  {staged.id, staged.bundle, staged.spool_folder, resolve_path(staged.bundle, kConfigFile), job, user,
                   group, lua::list_of(own_variables())}));
  auto status = run();
  SLUICE_TRY(call(**lua, kStageOut,
                  {staged.id, staged.bundle, submitted.bundle, staged.root, submitted.root, staged.spool_folder,
                   resolve_path(staged.bundle, kConfigFile), job, user, group}));
  return status;
}

}  // namespace sluice::oci
