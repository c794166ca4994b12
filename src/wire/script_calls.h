// What the controller and `sluice serve-lua` say to each other. Records travel encoded, so that the script's process
// decodes only those that the script looks at.
//
// The socket is its standard input. A byte on kYieldDescriptor asks for the answers so far, and for the calls that
// have not begun; the end of that stream means that the controller has gone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/burst_buffer.h"
#include "model/cluster.h"
#include "model/job.h"
#include "model/plugins.h"

namespace sluice::wire {

constexpr int kYieldDescriptor = 3;
// From a test of staging that is not yet done.
constexpr std::string_view kBufferBusy = "BUSY";

// Comes before the first calls, and again when the configuration has changed.
struct ScriptSetup {
  SiteFile script;                     // The text stands in for a file that is gone or broken.
  std::vector<std::string> functions;  // That it must define.
  std::string cluster_name;
  std::string partitions;  // An encoded Reply: a NodePage.
  std::optional<UserId> user;
};

// Whom a call of job_submit.lua is about.
struct Applicant {
  Owner owner;
  UserId caller = 0;
  std::string default_account;
  std::string default_qos;
  std::vector<std::string> barred_partitions;
};

struct SubmitCall {
  Applicant applicant;
  std::vector<std::string> specs;
  std::string script;
  std::string environment;
  bool immediate = false;
};

struct ModifyCall {
  Applicant applicant;
  std::string job;
  std::vector<Setting> changes;
};

enum class BufferFunction : std::uint8_t {
  JobProcess,
  Pools,
  Setup,
  DataIn,
  TestDataIn,
  RealSize,
  Paths,
  PreRun,
  PostRun,
  DataOut,
  TestDataOut,
  JobTeardown,
  GetStatus,
};

struct BufferCall {
  BufferFunction function = BufferFunction::Pools;
  std::string job;
  std::string script;
  Owner caller;  // These two for GetStatus.
  std::vector<std::string> words;
};

using ScriptCall = std::variant<SubmitCall, ModifyCall, BufferCall>;

struct ScriptBatch {
  std::optional<ScriptSetup> setup;
  std::vector<std::string> calls;  // Each an encoded ScriptCall.
  bool debug = false;              // Debugging lines are wanted too.
};

// One for each call, in order.
struct ScriptAnswer {
  std::optional<Error> refusal;
  std::vector<std::string> messages;  // For the user.
  // What job_submit.lua has changed. The specs are all there, or none.
  std::vector<std::string> specs;
  std::optional<std::string> script;
  std::optional<std::string> environment;
  std::vector<std::int32_t> site_factors;
  std::vector<Setting> changes;
  // From burst_buffer.lua.
  std::string text;
  std::vector<BufferPool> pools;
  std::vector<std::string> variables;
};

enum class ScriptLevel : std::uint8_t { Error, Info, Debug };
struct ScriptLog {
  ScriptLevel level = ScriptLevel::Info;
  std::string line;
};

// The file has changed, and this text of it works.
struct ScriptLoaded {
  std::string text;
};

// So many of the last calls will not be made.
struct CallsReturned {
  std::uint32_t count = 0;
};

using FromScript = std::variant<ScriptAnswer, ScriptLog, ScriptLoaded, CallsReturned>;

// "slurm_bb_data_in"
std::string_view function_name(BufferFunction function);

}  // namespace sluice::wire
