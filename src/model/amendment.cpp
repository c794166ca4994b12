#include "model/amendment.h"

namespace sluice {

void amend(JobRecord& job, const Amendment& amendment) {
  job.derived_exit = amendment.derived_exit.value_or(job.derived_exit);
  job.system_comment = amendment.system_comment.value_or(job.system_comment);
  if (amendment.wckey && *amendment.wckey != job.spec->wckey) {
    job.wckey = 0;
    job.has_default_wckey = false;
  }
  if (!amendment.comment && !amendment.extra && !amendment.admin_comment && !amendment.wckey) return;
  auto spec = std::make_shared<JobSpec>(*job.spec);
  spec->comment = amendment.comment.value_or(spec->comment);
  spec->extra = amendment.extra.value_or(spec->extra);
  spec->admin_comment = amendment.admin_comment.value_or(spec->admin_comment);
  spec->wckey = amendment.wckey.value_or(spec->wckey);
  job.spec = std::move(spec);
}

}  // namespace sluice
