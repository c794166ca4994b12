#include "lua/burst_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "config/yaml.h"
#include "lua/records.h"
#include "lua/site_script.h"
#include "model/limits.h"
#include "wire/codec.h"

namespace sluice::lua {
namespace {

using wire::BufferFunction;

// A file that the script's own children can open too, and that no crash leaves behind.
class MemoryFile {
 public:
  Result<> create(std::string_view content) {
    fd_.reset(::memfd_create("burst_buffer", MFD_CLOEXEC));
    return fd_ ? write_all(fd_.get(), content) : fail_errno("memfd_create");
  }
  std::string path() const { return format("/proc/{}/fd/{}", ::getpid(), fd_.get()); }

 private:
  UniqueFd fd_;
};

// All but job_info are texts, as in Slurm.
Values arguments_of(BufferFunction function, const JobPtr& job, const std::string& script, const std::string& paths) {
  const auto id = std::to_string(job->id);
  const auto uid = std::to_string(job->owner.uid);
  const auto gid = std::to_string(job->owner.gid);
  const auto info = job_record(job);
  const JobBuffer buffer = job->buffer ? **job->buffer : JobBuffer{};
  switch (function) {
    case BufferFunction::JobProcess: return {script, uid, gid, info};
    case BufferFunction::Setup:
      return {id, uid, gid, buffer.pool.empty() ? "(null)" : buffer.pool, std::to_string(buffer.size), script, info};
    case BufferFunction::RealSize: return {id, uid, gid, info};
    case BufferFunction::Paths: return {id, script, paths, uid, gid, info};
    case BufferFunction::JobTeardown: return {id, script, std::string(buffer.hurry ? "true" : "false"), uid, gid};
    default: return {id, script, uid, gid, info};
  }
}

Result<std::vector<BufferPool>> parse_pools(std::string_view json) {
  std::vector<BufferPool> pools;
  if (trim(json).empty()) return pools;
  const auto document = config::parse_yaml(trim(json));
  const auto* list = document ? document->find("pools") : nullptr;
  if (list == nullptr) return fail("slurm_bb_pools must give a JSON object with a list of pools");
  for (const auto& entry : list->children) {
    const auto quantity = parse_number<std::uint64_t>(config::text_of(entry, "quantity"));
    const auto granularity =
        std::max<std::uint64_t>(parse_number<std::uint64_t>(config::text_of(entry, "granularity")).value_or(1), 1);
    if (entry.find("id") == nullptr || !quantity || *quantity > (1ULL << 62) / granularity) {
      return fail("each pool needs an id, and a quantity that is a whole number");
    }
    pools.push_back({config::text_of(entry, "id"), granularity, *quantity * granularity});
  }
  return pools;
}

Result<Value> describe_job(std::span<const Value> arguments) {
  const auto* job = std::get_if<std::shared_ptr<Object>>(&argument(arguments, 0));
  auto keys = job != nullptr ? (*job)->keys() : fail("job_info_to_string takes job_info");
  if (!keys) return fail(keys.error());
  std::ranges::sort(*keys);
  std::string text;
  for (const auto& key : *keys) {
    if (const auto value = text_of((*job)->get(key).value_or(Value())))
      text += format("{}={}\n", key, printable(*value));
  }
  return text;
}

}  // namespace

void define_buffer_members(Interpreter& lua) {
  lua.define("SLURM_BB_BUSY", std::string(wire::kBufferBusy));
  lua.define_function("job_info_text", describe_job);
  std::ignore =
      lua.run("function slurm.job_info_to_string(job) return slurm.SUCCESS, slurm.job_info_text(job) end", "slurm");
}

Result<> call_buffer(Interpreter& lua, const wire::BufferCall& call, wire::ScriptAnswer& answer) {
  const auto name = wire::function_name(call.function);
  // Scripts from before Slurm 24.11 lack these.
  const bool is_test = call.function == BufferFunction::TestDataIn || call.function == BufferFunction::TestDataOut;
  if (is_test && !lua.has_function(name)) return {};
  MemoryFile script;
  MemoryFile paths;
  Values arguments;
  if (call.function == BufferFunction::GetStatus) {
    arguments = {std::to_string(call.caller.uid), std::to_string(call.caller.gid)};
    arguments.insert(arguments.end(), call.words.begin(), call.words.end());
  } else if (call.function != BufferFunction::Pools) {
    auto job = wire::decode<JobRecord>(call.job);
    SLUICE_TRY(job);
    SLUICE_TRY(script.create(call.script));
    SLUICE_TRY(paths.create(""));
    arguments =
        arguments_of(call.function, std::make_shared<const JobRecord>(std::move(*job)), script.path(), paths.path());
  }
  const auto results = lua.call(name, arguments);
  SLUICE_TRY(results);
  answer.text = text_of(argument(*results, 1)).value_or("").substr(0, kMaxListBytes);
  if (refusal_of(*results)) {
    answer.refusal = Error{ErrorCode::InvalidBurstBuffer, answer.text.substr(0, kMaxTextBytes)};
  } else if (call.function == BufferFunction::Pools) {
    auto pools = parse_pools(answer.text);
    SLUICE_TRY(pools);
    answer.pools = std::move(*pools);
  } else if (call.function == BufferFunction::Paths) {
    const auto lines = read_file(paths.path(), kMaxListBytes);
    SLUICE_TRY(lines);
    answer.variables = split_copy(*lines, "\r\n");
    std::erase_if(answer.variables, [](const std::string& line) { return !line.contains('=') || line[0] == '='; });
  }
  return {};
}

}  // namespace sluice::lua
