// Jobs in the JSON of Slurm's data_parser.
#pragma once

#include <map>
#include <string>

#include "model/specialized.h"
#include "render/job_row.h"
#include "render/json_reply.h"

namespace sluice::render {

// What a job's record does not say of its allocation.
struct JsonSite {
  JsonVersion version = kNewestJson;
  std::string select_parameters;                          // "CR_CORE_MEMORY,CR_LLN"
  std::map<std::string, CpuLayout, std::less<>> layouts;  // By node. One that is missing is shown without sockets.
};

// One object, on one line.
std::string job_json(const JobRow& row, const JsonSite& site);

}  // namespace sluice::render
