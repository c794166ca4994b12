// The process in which the controller has job_submit.lua and burst_buffer.lua run.
#include "cli/client.h"
#include "cli/command.h"
#include "lua/server.h"

namespace sluice::cli {
namespace {

int run_serve_lua(int /*argc*/, char** /*argv*/) {
  Client controller;
  return lua::serve_calls(controller);
}

const Command kServeLua{"serve-lua", run_serve_lua, Command::kInternal};

}  // namespace
}  // namespace sluice::cli
