// What all of a site's scripts share: the table `slurm`, and the meaning of what their functions return.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "lua/interpreter.h"

namespace sluice::lua {

// As slurm.log() numbers them. Beyond Verbose come the levels of debugging.
enum class Level : std::int8_t { User = -2, Error = -1, Info = 0, Verbose = 1 };

// `extend` adds the members of `slurm` that only this script has.
struct ScriptHost {
  std::string name;  // "job_submit.lua"
  std::string cluster_name;
  std::vector<std::string> functions;  // That it must define.
  std::function<void(Level, std::string)> log;
  std::function<void(Interpreter&)> extend;
};

Result<std::unique_ptr<Interpreter>> load_script(const ScriptHost& host, std::string_view text);

// The refusal that a function's first result stands for, if any.
std::optional<ErrorCode> refusal_of(std::span<const Value> results);

}  // namespace sluice::lua
