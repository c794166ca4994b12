// A command's options as a filter sees them: by their long names, with Slurm's texts.
#pragma once

#include "cli/submit/option_filters.h"

namespace sluice::cli {

// Nil unsets it. False if the command has no such option.
bool set_option(const OptionList& list, std::string_view name, const lua::Value& value, Origin origin);
// Those that were given.
std::string options_as_json(const OptionList& list);

// cli_filter.lua's `options`.
class OptionView final : public lua::Object {
 public:
  OptionView(const OptionList& list, Origin origin) : list_(&list), origin_(origin) {}

  // A script may keep it, but it is empty once the call has returned.
  void expire() { list_ = nullptr; }
  std::string json() const { return list_ != nullptr ? options_as_json(*list_) : "{}"; }

  Result<lua::Value> get(std::string_view key) override;
  Result<> set(std::string_view key, const lua::Value& value) override;
  Result<std::vector<std::string>> keys() override;

 private:
  const OptionList* list_;
  Origin origin_;
};

}  // namespace sluice::cli
