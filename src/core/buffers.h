// Burst buffers. A job's record has its buffer's state, and each review of the job takes the step that follows from
// that, so a restart needs nothing else. The controller runs burst_buffer.lua for each step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/state.h"
#include "model/burst_buffer.h"
#include "wire/buffers.h"

namespace sluice::core {

enum class BufferStep : std::uint8_t {
  StageIn,
  PreRun,
  PostRun,
  StageOut,
  Teardown,
  ListPools,  // For no job.
};

// It takes the place of any that is under way for the job.
struct BufferOrder {
  BufferStep step = BufferStep::ListPools;
  std::uint64_t serial = 0;
  JobPtr job;
  std::string script_digest;
};

struct BufferOutcome {
  std::string failure;
  std::uint64_t real_size = 0;
  std::vector<std::string> variables;
};

// For a spec that asks for one.
Result<> check_buffer(const State& state, const Owner& owner, const JobSpec& spec);

// At the start of each review.
void tend_buffer(State& state, Job& job);
// For a pending job that waits for nothing else: begins to stage in, if it can. None once that is done.
Reason buffer_obstacle(State& state, Job& job);
// Whether a job that has just been given its nodes must wait for slurm_bb_pre_run.
bool begin_pre_run(State& state, Job& job);
// Whether a job whose processes have gone keeps its nodes for slurm_bb_post_run.
bool keeps_nodes_for_buffer(State& state, Job& job);
// scancel --hurry. Returns whether it has a buffer.
bool hurry_buffer(State& state, Job& job);
// Whether files are yet to be staged out for a job that `ref` names.
bool awaits_stage_out(State& state, const JobRef& ref);

void finish_buffer_step(State& state, const BufferOrder& order, BufferOutcome outcome);
// False until every job has been reviewed, since only then is it known what they hold.
bool set_pools(State& state, std::vector<BufferPool> pools);
wire::Buffers show_buffers(State& state, const Actor& actor);

}  // namespace sluice::core
