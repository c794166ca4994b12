#include "cli/submit/option_view.h"

#include <algorithm>

#include "base/process.h"
#include "base/time.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "render/json_text.h"
#include "spank/stack.h"

namespace sluice::cli {
namespace {

// What Slurm shows of an option that was not given, where that is neither nil nor "unset".
constexpr std::pair<std::string_view, std::string_view> kUnsetTexts[] = {{"nodes", "1"},
                                                                         {"ntasks", "1"},
                                                                         {"cpus-per-task", "0"},
                                                                         {"nice", "-2"},
                                                                         {"ntasks-per-node", "-2"},
                                                                         {"ntasks-per-core", "-2"},
                                                                         {"ntasks-per-socket", "-2"},
                                                                         {"threads-per-core", "-2"},
                                                                         {"cores-per-socket", "-2"},
                                                                         {"sockets-per-node", "-2"},
                                                                         {"exclusive", "unset"},
                                                                         {"mail-type", "NONE"}};

const OptionValue* find_given(const OptionList& list, std::string_view flag) {
  const auto found = std::ranges::find(list.options.rbegin(), list.options.rend(), flag,
                                       [](const GivenOption& option) { return option.value.flag; });
  return found == list.options.rend() ? nullptr : &found->value;
}

// Megabytes have no letter.
std::string size_text(Megabytes size) {
  std::string_view unit;
  for (const std::string_view larger : {"G", "T"}) {
    if (size == 0 || size % 1024 != 0) break;
    size /= 1024;
    unit = larger;
  }
  return format("{}{}", size, unit);
}

std::string shown_text(const OptionValue& value) {
  const auto flag = value.flag;
  if (!value.present) return flag == "exclusive" ? "exclusive" : "set";
  if (const auto limit = flag == "time" || flag == "time-min" ? parse_time_limit(value.text) : std::nullopt) {
    return format_duration_padded(*limit == 0 ? kForever : *limit);
  }
  const bool is_size = flag == "mem" || flag == "mem-per-cpu" || flag == "mem-per-gpu" || flag == "tmp";
  if (const auto size = is_size ? parse_memory(value.text) : std::nullopt) return size_text(*size);
  if (flag != "gres" || iequals(value.text, "none")) return value.text;
  auto entries = split_copy(value.text);
  for (auto& entry : entries) {
    if (!entry.starts_with("gres")) entry.insert(0, "gres/");
  }
  return join(entries);
}

// The two options read as one.
std::string requeue_text(const OptionList& list) {
  std::string_view text = "unset";
  for (const auto& option : list.options) {
    if (option.value.flag == "requeue" || option.value.flag == "no-requeue") text = option.value.flag;
  }
  return std::string(text);
}

std::vector<std::string> given_flags(const OptionList& list) {
  std::vector<std::string> flags(list.options.size());
  std::ranges::transform(list.options, flags.begin(),
                         [](const auto& option) { return std::string(option.value.flag); });
  std::ranges::sort(flags);
  flags.erase(std::ranges::unique(flags).begin(), flags.end());
  return flags;
}

bool is_plugin_option(std::string_view flag) {
  const auto* stack = spank::Stack::loaded();
  return stack != nullptr && std::ranges::count(stack->options, flag, &spank::Option::name) != 0;
}

lua::Value plugin_table(const OptionList& list) {
  std::map<std::string, lua::Table> plugins;
  if (const auto* stack = spank::Stack::loaded()) {
    for (const auto& option : stack->options) {
      const auto* given = find_given(list, option.name);
      const auto unset = option.takes == no_argument ? lua::Value(std::string("unset")) : lua::Value();
      plugins[option.plugin].entries.emplace_back(option.name, given != nullptr ? shown_text(*given) : unset);
    }
  }
  lua::Table all;
  for (auto& [name, options] : plugins) all.entries.emplace_back(name, lua::table_of(std::move(options)));
  return lua::table_of(std::move(all));
}

}  // namespace

bool set_option(const OptionList& list, std::string_view name, const lua::Value& value, Origin origin) {
  auto [option, syntax] = list.reader.find(name);
  if (syntax == nullptr) return false;
  std::erase_if(list.options,
                [flag = syntax->flag()](const GivenOption& earlier) { return earlier.value.flag == flag; });
  const auto text = lua::text_of(value).value_or("");
  const int rule = argument_rule(*syntax);
  const auto* truth = std::get_if<bool>(&value);
  if (lua::is_nil(value) || (truth != nullptr && !*truth) || (rule != required_argument && text == "unset"))
    return true;
  const bool present = rule == required_argument || !(text.empty() || text == "set");
  option.value = {syntax->flag(), present ? text : "", present, origin, wall_clock()};
  list.options.push_back(std::move(option));
  return true;
}

std::string options_as_json(const OptionList& list) {
  std::string json = "{";
  for (const auto& flag : given_flags(list)) {
    json += format("{}:{},", render::json_string(is_plugin_option(flag) ? "spank:" + flag : flag),
                   render::json_string(shown_text(*find_given(list, flag))));
  }
  std::vector<std::string> words(list.operands.size());
  std::ranges::transform(list.operands, words.begin(),
                         [](const std::string& word) { return render::json_string(word); });
  return format("{}\"argv\":[{}]}}", json, join(words));
}

Result<lua::Value> OptionView::get(std::string_view key) {
  if (list_ == nullptr) return {};
  if (key == "type") return std::string(program_name());
  if (key == "argv") return lua::list_of(list_->operands);
  if (key == "spank") return plugin_table(*list_);
  if (key == "requeue" || key == "no-requeue") return requeue_text(*list_);
  const auto* syntax = list_->reader.find(key).second;
  if (syntax == nullptr) return {};
  if (const auto* given = find_given(*list_, syntax->flag())) return shown_text(*given);
  if (key == "chdir") return lua::text_or_nil(current_folder().value_or(""));
  const auto* unset = std::ranges::find(kUnsetTexts, syntax->flag(), [](const auto& row) { return row.first; });
  if (unset != std::end(kUnsetTexts)) return std::string(unset->second);
  return lua::text_or_nil(argument_rule(*syntax) == no_argument ? "unset" : "");
}

// One script serves all three commands, so an option that this one lacks is no error.
Result<> OptionView::set(std::string_view key, const lua::Value& value) {
  if (list_ == nullptr) return fail("options was used after its call had returned");
  set_option(*list_, key, value, origin_);
  return {};
}

Result<std::vector<std::string>> OptionView::keys() {
  return list_ != nullptr ? given_flags(*list_) : std::vector<std::string>();
}

}  // namespace sluice::cli
