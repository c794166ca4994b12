#include "lua/site_script.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "lua/job_flags.h"
#include "render/error_numbers.h"

namespace sluice::lua {
namespace {

constexpr Constant kConstants[] = {
    {"SUCCESS", 0},
    {"ERROR", -1},
    {"FAILURE", -1},
    {"NO_VAL", kNoValue},
    {"NO_VAL16", kNoValue16},
    {"NO_VAL8", 0xfe},
    {"INFINITE", kInfinite},
    {"INFINITE16", 0xffff},
    {"NICE_OFFSET", kNiceOffset},
    {"SHARED_FORCE", kSharedForce},
    {"ALLOC_SID_ADMIN_HOLD", 1},
    {"ALLOC_SID_USER_HOLD", 2},
    {"MAIL_JOB_TIME890", 32},  // Slurm's own spelling.
};

using enum ErrorCode;
constexpr std::pair<const char*, ErrorCode> kErrors[] = {
    {"ESLURM_ACCESS_DENIED", AccessDenied},
    {"ESLURM_ACCOUNTING_POLICY", AccountingPolicy},
    {"ESLURM_BAD_TASK_COUNT", BadTaskCount},
    {"ESLURM_BURST_BUFFER_LIMIT", BurstBufferLimit},
    {"ESLURM_BURST_BUFFER_PERMISSION", BurstBufferPermission},
    {"ESLURM_DEFAULT_PARTITION_NOT_SET", NoDefaultPartition},
    {"ESLURM_DEPENDENCY", ErrorCode::Dependency},
    {"ESLURM_DISABLED", Disabled},
    {"ESLURM_INVALID_ACCOUNT", InvalidAccount},
    {"ESLURM_INVALID_ARRAY", InvalidArray},
    {"ESLURM_INVALID_BURST_BUFFER_REQUEST", InvalidBurstBuffer},
    {"ESLURM_INVALID_CPU_COUNT", InvalidCpuCount},
    {"ESLURM_INVALID_FEATURE", InvalidFeature},
    {"ESLURM_INVALID_GRES", InvalidGres},
    {"ESLURM_INVALID_LICENSES", InvalidLicense},
    {"ESLURM_INVALID_NODE_COUNT", InvalidNodeCount},
    {"ESLURM_INVALID_NODE_NAME", InvalidNodeName},
    {"ESLURM_INVALID_PARTITION_NAME", InvalidPartition},
    {"ESLURM_INVALID_QOS", InvalidQos},
    {"ESLURM_INVALID_TASK_MEMORY", InvalidMemory},
    {"ESLURM_INVALID_TIME_LIMIT", InvalidTimeLimit},
    {"ESLURM_INVALID_TIME_VALUE", InvalidTime},
    {"ESLURM_INVALID_WCKEY", InvalidWckey},
    {"ESLURM_JOB_MISSING_REQUIRED_PARTITION_GROUP", GroupNotPermitted},
    {"ESLURM_JOB_MISSING_SIZE_SPECIFICATION", MissingSize},
    {"ESLURM_MISSING_TIME_LIMIT", MissingTimeLimit},
    {"ESLURM_NOT_SUPPORTED", NotSupported},
    {"ESLURM_PARTITION_NOT_AVAIL", PartitionNotAvailable},
    {"ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE", NodeConfigUnavailable},
    {"ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE", PartitionConfigUnavailable},
    {"ESLURM_RESERVATION_ACCESS", ReservationAccess},
    {"ESLURM_RESERVATION_INVALID", InvalidReservation},
    {"ESLURM_TOO_MANY_REQUESTED_CPUS", TooManyCpus},
    {"ESLURM_USER_ID_MISSING", InvalidUser},
};

// Any other ESLURM_ name must refuse too: as nil it would let the job in.
constexpr std::string_view kPrelude = R"(
local log, format, match = slurm.log, string.format, string.match
for name, level in pairs{user = -2, error = -1, info = 0, verbose = 1, debug = 2, debug2 = 3, debug3 = 4, debug4 = 5} do
  slurm["log_" .. name] = function(...) log(level, format(...)) end
end
slurm.user_msg = function(text) log(-2, text) end
slurm.error = function(text) log(-1, text) end
setmetatable(slurm, {__index = function(_, name) return match(tostring(name), "^ESLURM_") and -1 or nil end})
unpack = table.unpack
)";

Result<Value> minutes_of(std::span<const Value> arguments) {
  const auto limit = parse_time_limit(text_of(argument(arguments, 0)).value_or(""));
  return !limit ? kNoValue : *limit == kForever ? kInfinite : *limit / 60;
}

void define_constants(Interpreter& lua) {
  for (const auto group : {std::span<const Constant>(kConstants), std::span<const Constant>(kSharings),
                           std::span<const Constant>(kJobFlags)}) {
    for (const auto& [name, value] : group) lua.define(name, value);
  }
  for (const auto& mail : kMailTypes) lua.define(mail.constant, mail.bit);
  for (const auto& [name, code] : kErrors) lua.define(name, whole(render::slurm_error_number(code)));
  lua.define("NO_VAL64", kNoValue64);
  lua.define("INFINITE64", kNoValue64);
  lua.define("MEM_PER_CPU", kMemoryPerCpu);
}

}  // namespace

Result<std::unique_ptr<Interpreter>> load_script(const ScriptHost& host, std::string_view text) {
  auto made = Interpreter::create();
  SLUICE_TRY(made);
  Interpreter& lua = **made;
  define_constants(lua);
  lua.define("CLUSTER_NAME", host.cluster_name);
  lua.define_function("time_str2mins", minutes_of);
  lua.define_function("log", [log = host.log](std::span<const Value> arguments) -> Result<Value> {
    const double level = std::clamp(number_of(argument(arguments, 0)).value_or(0), -2.0, 9.0);
    log(static_cast<Level>(static_cast<int>(level)), text_of(argument(arguments, 1)).value_or(""));
    return {};
  });
  host.extend(lua);
  SLUICE_TRY(lua.run(kPrelude, "slurm"));
  SLUICE_TRY(lua.run(text, host.name));
  for (const auto& function : host.functions) {
    if (!lua.has_function(function)) return fail(format("{} has no function {}", host.name, function));
  }
  return made;
}

std::optional<ErrorCode> refusal_of(std::span<const Value> results) {
  const Value& first = argument(results, 0);
  const double status = std::holds_alternative<bool>(first) ? 0 : number_of(first).value_or(0);
  if (status == 0) return std::nullopt;
  const auto code = render::error_code_of(static_cast<int>(std::clamp(status, -1.0, 1e6)));
  // A command would try these again and again.
  return !code || code == Unreachable || code == RateLimited ? Unspecified : *code;
}

}  // namespace sluice::lua
