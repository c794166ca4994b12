// JobSubmitPlugins: what the site makes of a submission or of a change to jobs, before the core sees it.
#pragma once

#include <functional>
#include <memory>

#include "controller/script_pool.h"
#include "controller/session.h"
#include "core/submit.h"
#include "core/update.h"
#include "model/plugin_settings.h"

namespace sluice::controller {

struct Screened {
  Submit request;
  std::vector<std::string> messages;  // For the user.
  std::vector<std::int32_t> site_factors;
  bool vetted = false;  // What only an administrator may ask for has come from one, or from a filter.

  void mark(core::Submission& submission) {
    submission.vetted = vetted;
    submission.site_factors = std::move(site_factors);
  }
};

struct ScreenedChange {
  core::Verdicts verdicts;
  std::vector<std::string> messages;
};

class SubmitFilters {
 public:
  using OnSubmission = std::function<void(Result<>)>;
  using OnChange = std::function<void(std::shared_ptr<ScreenedChange>)>;

  explicit SubmitFilters(Service& service) : service_(service) {}

  // The burst buffer's script has its say too. `user` will own the job.
  void screen(const core::Actor& caller, const core::Actor& user, std::shared_ptr<Screened> job, OnSubmission then);
  void screen(const core::Actor& caller, const JobFilter& jobs, std::vector<Setting> changes, OnChange then);

 private:
  struct Submission;
  struct Change;

  const PluginSettings& settings();
  ScriptPool& script();
  void pass(const std::shared_ptr<Submission>& job, std::size_t first_filter);
  void ask_script(const std::shared_ptr<Submission>& job, std::size_t next_filter);
  void gather(const std::shared_ptr<Change>& change, const std::shared_ptr<core::Sweep>& sweep);
  void judge_some(const std::shared_ptr<Change>& change);
  void judge(const std::shared_ptr<Change>& change, const JobRecord& job);

  Service& service_;
  std::shared_ptr<const PluginSettings> settings_;
  std::weak_ptr<const ClusterConfig> partitions_of_;
  std::unique_ptr<ScriptPool> script_;
};

SubmitFilters& submit_filters(Service& service);
inline bool filters_changes(const ClusterConfig& config) {
  return config.plugins && !config.plugins->submit_filters.empty();
}
inline bool screens_submissions(const ClusterConfig& config) {
  return filters_changes(config) || buffer_settings(config) != nullptr;
}
// The user reads the messages first.
Error with_messages(Error error, std::vector<std::string> messages);

}  // namespace sluice::controller
