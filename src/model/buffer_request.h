// The directives by which a job asks for a burst buffer. `directive` is their first word, without its "#".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/burst_buffer.h"
#include "model/job.h"

namespace sluice {

struct BufferRequest {
  std::string pool;
  std::uint64_t size = 0;
};

// Those among a script's first comments, for each component of a heterogeneous job.
std::vector<std::string> buffer_directives(std::string_view script, std::string_view directive);
Result<BufferRequest> parse_buffer_request(const JobSpec& spec, std::string_view directive);
// What burst_buffer.lua is given: the job's script, with its own directives alone, and their symbols replaced.
std::string buffer_script(const JobRecord& job, std::string_view script, std::string_view directive);

// "2KiB", "5GB" or "10"
std::string format_buffer_size(std::uint64_t size);
std::string_view buffer_state_name(BufferState state);
// Empty for a job that asks for none.
std::string_view buffer_state_name(const JobRecord& job);

// Whether it has space, or the script has yet to give that back.
inline bool holds_buffer(const JobRecord& job) { return job.buffer && (*job.buffer)->state != BufferState::Complete; }

}  // namespace sluice
