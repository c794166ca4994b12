// job_submit.lua's two functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lua/site_script.h"
#include "wire/client.h"
#include "wire/script_calls.h"

namespace sluice::lua {

// One call's answer, and where its lines go.
struct Hearing {
  wire::ScriptAnswer& answer;
  const ScriptHost& host;
};

// part_list. Users who are barred from the same partitions share one.
class PartitionLists {
 public:
  // `lua` is null if the interpreter is a new one.
  void forget(Interpreter* lua);
  Kept for_applicant(Interpreter& lua, const wire::Applicant& applicant);

  std::vector<PartitionConfig> partitions;

 private:
  std::map<std::vector<std::string>, Kept> lists_;
};

// These fail if the script does.
Result<> call_submit(Interpreter& lua, Kept partitions, wire::SubmitCall call, Hearing hearing);
Result<> call_modify(Interpreter& lua, Kept partitions, wire::ModifyCall call, Hearing hearing);

// slurm.jobs, slurm.reservations and slurm.get_qos_priority. They ask the controller when they are used, and keep its
// answers until `calls` changes.
void define_cluster(Interpreter& lua, wire::Client& controller, const std::uint64_t& calls);

}  // namespace sluice::lua
