// burst_buffer.lua's functions.
#pragma once

#include "lua/interpreter.h"
#include "wire/script_calls.h"

namespace sluice::lua {

// slurm.SLURM_BB_BUSY and slurm.job_info_to_string
void define_buffer_members(Interpreter& lua);
// Fails if the script does. Its own refusal is in the answer, with its message as the detail.
Result<> call_buffer(Interpreter& lua, const wire::BufferCall& call, wire::ScriptAnswer& answer);

}  // namespace sluice::lua
