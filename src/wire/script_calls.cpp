#include "wire/script_calls.h"

#include <array>

#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::HostPlugins);
SLUICE_CODEC(sluice::wire::ScriptCall);
SLUICE_CODEC(sluice::wire::ScriptBatch);
SLUICE_CODEC(sluice::wire::FromScript);

std::string_view sluice::wire::function_name(BufferFunction function) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"slurm_bb_job_process", "slurm_bb_pools", "slurm_bb_setup", "slurm_bb_data_in", "slurm_bb_test_data_in",
       "slurm_bb_real_size", "slurm_bb_paths", "slurm_bb_pre_run", "slurm_bb_post_run", "slurm_bb_data_out",
       "slurm_bb_test_data_out", "slurm_bb_job_teardown", "slurm_bb_get_status"});
  const auto index = static_cast<std::size_t>(function);
  return index < kNames.size() ? kNames[index] : "";
}
