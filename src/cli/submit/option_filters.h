// CliFilterPlugins: the site's and the user's say on a command's options, before they are applied.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/submit/option_reader.h"
#include "lua/site_script.h"
#include "model/plugins.h"

namespace sluice::cli {

// One component's options, by rising precedence.
struct OptionList {
  const OptionReader& reader;
  std::vector<GivenOption>& options;
  std::span<const std::string> operands;
};

class OptionFilters {
 public:
  explicit OptionFilters(const HostPlugins& site) : site_(site) {}

  OrExit<> apply(const OptionList& list, std::uint32_t offset);
  void note_submitted(JobId job, std::optional<StepId> step);

 private:
  OrExit<> load();
  OrExit<> call(std::string_view function, const OptionList& list, const lua::Value& second, Origin origin);
  OrExit<> add_defaults(const OptionList& list);
  void log(lua::Level level, std::string_view line) const;
  void extend(lua::Interpreter& lua);

  const HostPlugins& site_;
  std::unique_ptr<lua::Interpreter> lua_;
  std::map<std::string, lua::Value> stored_;
  std::vector<std::string> described_;  // For syslog: each component's options.
  std::uint32_t components_ = 0;
  std::ptrdiff_t verbosity_ = 0;
};

}  // namespace sluice::cli
