// A job description, Slurm's job_desc_msg, as the options that a command would have been given.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <vector>

#include "model/job_options.h"
#include "render/schema.h"

namespace sluice::api {

// Of a batch job, which needs an environment; and of an allocation or an update, which do not.
const render::Object<>& batch_description_schema();
const render::Object<>& job_description_schema();

struct GivenOption {
  std::string_view member;
  const JobOption* option = nullptr;
  std::string text;
};

// Of a conformed description. It refuses members that would change the job and that Sluice lacks, and leaves those
// that are no option to the caller: script, argv, environment, rlimits, immediate, end_time and site_factor.
Result<std::vector<GivenOption>> options_in(const boost::json::object& description);

// The member's value as setting_text() has it. Empty if it is absent or unset.
std::string member_text(const boost::json::object& object, std::string_view name);

}  // namespace sluice::api
