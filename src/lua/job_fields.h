// The fields of job_desc that follow from a JobSpec: those of the table of job options, and those made of several
// members. Each reads as Slurm's does, with its mark for "not given".
#pragma once

#include <string_view>
#include <vector>

#include "lua/value.h"
#include "model/cluster.h"
#include "model/job_options.h"

namespace sluice::lua {

struct SpecField {
  std::string_view names;  // Separated by blanks.
  Value (*get)(const JobSpec&) = nullptr;
  void (*set)(JobSpec&, std::optional<double>) = nullptr;  // Null if it can only be read. Unset: not given.
  std::string_view update_key;
  std::string (*update_text)(const JobSpec&) = nullptr;  // Empty: no change.
  const JobOption* option = nullptr;                     // If set, it stands for all of the above.
};

const SpecField* find_spec_field(std::string_view name);
std::vector<std::string> spec_field_names();

Value read_field(const SpecField& field, const JobSpec& spec);
bool is_writable(const SpecField& field);
Result<> write_field(const SpecField& field, JobSpec& spec, const Value& value);
// The change by which scontrol update gives a job the field's value. Without a key if there is none, and without a
// value if the field is not given.
struct FieldUpdate {
  std::string_view key;
  std::optional<std::string> value;
};
FieldUpdate update_of(const SpecField& field, const JobSpec& spec);

Value minutes_or(Seconds time, std::int64_t unset);

}  // namespace sluice::lua
