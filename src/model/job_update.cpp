#include "model/job_update.h"

#include <algorithm>

#include "base/file.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/text.h"
#include "base/time.h"
#include "model/job.h"
#include "model/job_options.h"

namespace sluice {
namespace {

using Normaliser = std::optional<std::string> (*)(std::string_view value, Instant now);

std::optional<std::string> normal_time_limit(std::string_view value, Instant /*now*/) {
  const bool is_change = value.starts_with('+') || value.starts_with('-');
  const auto limit = parse_time_limit(value.substr(is_change ? 1 : 0));
  if (!limit || (is_change && *limit == kForever)) return std::nullopt;
  if (is_change) return format("{}{}", value[0], *limit);
  return std::to_string(*limit == 0 ? kForever : *limit);
}

std::optional<std::string> normal_instant(std::string_view value, Instant now) {
  const auto instant = parse_instant(value, now);
  return instant ? std::optional(std::to_string(*instant)) : std::nullopt;
}

std::optional<std::string> normal_count(std::string_view value, Instant /*now*/) {
  const auto count = parse_number<std::uint32_t>(value);
  return count ? std::optional(std::to_string(*count)) : std::nullopt;
}

std::optional<std::string> normal_adjustment(std::string_view value, Instant /*now*/) {
  const auto amount = parse_number<std::int32_t>(value.substr(value.starts_with('+') ? 1 : 0));
  return amount ? std::optional(std::to_string(*amount)) : std::nullopt;
}

std::optional<std::string> normal_host_list(std::string_view value, Instant /*now*/) {
  return !value.empty() && expand_hostlist(value) ? std::optional(std::string(value)) : std::nullopt;
}

std::optional<std::string> no_value(std::string_view /*value*/, Instant /*now*/) { return ""; }

// Keys that change a job's record rather than its JobSpec.
struct RecordKey {
  UpdateKey update;
  Normaliser normalise;
};

constexpr RecordKey kRecordKeys[] = {
    {{"TimeLimit", false}, normal_time_limit},
    {{"EndTime", false}, normal_instant},
    {{"Priority", false}, normal_count},
    {{"ArrayTaskThrottle", false}, normal_count},
    {{"NodeList", false}, normal_host_list},
    {{"ResetAccrueTime"}, no_value},
    {{"SiteFactor", true, true}, normal_adjustment},
};

struct Key {
  const UpdateKey* update = nullptr;
  const JobOption* option = nullptr;  // One of these two is set.
  Normaliser normalise = nullptr;

  std::string_view name() const { return split_once(update->name, ' ').before; }
};

template <class Test>
std::vector<Key> keys_where(Test test) {
  std::vector<Key> keys;
  const auto consider = [&](const Key& key) {
    if (!key.update->name.empty() && test(key)) keys.push_back(key);
  };
  for (const auto& [update, normalise] : kRecordKeys) consider({&update, nullptr, normalise});
  for (const auto& option : job_options()) consider({&option.update, &option});
  return keys;
}

std::optional<Key> the_only(const std::vector<Key>& keys) {
  return keys.size() == 1 ? std::optional(keys[0]) : std::nullopt;
}

std::optional<Key> find_normal_key(std::string_view name) {
  return the_only(keys_where([&](const Key& key) { return key.name() == name; }));
}

// By any of its spellings, or by a start that no other key shares.
std::optional<Key> find_typed_key(std::string_view text) {
  const auto find_by = [&](auto matches) {
    return the_only(keys_where([&](const Key& key) {
      return std::ranges::any_of(split(key.update->name, " "), [&](auto name) { return matches(name, text); });
    }));
  };
  const auto exact = find_by(iequals);
  return exact ? exact : find_by(istarts_with);
}

std::unexpected<Error> invalid(const Key& key, std::string_view value) {
  return fail(format("Invalid {} value: {}", key.name(), printable(value)));
}

Result<> set(JobRequest& request, const Key& key, std::string_view value, Instant now) {
  const OptionValue given{.flag = key.option->syntax.flag(), .text = std::string(value), .now = now};
  if (apply_job_option(request, *key.option, given)) return {};
  if (key.option->syntax.help.empty()) return fail(ErrorCode::NotSupported);
  return invalid(key, value);
}

}  // namespace

Result<Setting> normalise_job_update(std::string_view key, std::string_view value, Instant now) {
  // "TimeLimit+=5" is another way to write "TimeLimit=+5".
  const bool is_change = key.ends_with('+') || key.ends_with('-');
  const auto found = find_typed_key(key.substr(0, key.size() - (is_change ? 1 : 0)));
  if (!found || (is_change && found->name() != "TimeLimit")) return fail(ErrorCode::NotSupported);
  Setting change{std::string(found->name()), is_change ? format("{}{}", key.back(), value) : std::string(value)};
  if (found->normalise != nullptr) {
    auto normal = found->normalise(change.value, now);
    if (!normal) return invalid(*found, value);
    change.value = std::move(*normal);
    return change;
  }
  JobRequest trial;
  SLUICE_TRY(set(trial, *found, value, now));
  if (const auto instant = std::max(trial.spec.begin, trial.spec.deadline); instant != 0) {
    change.value = format("uts{}", instant);
  }
  if (change.key == "WorkDir" && !value.starts_with('/')) {
    const auto folder = current_folder();
    if (!folder || value.empty()) return invalid(*found, value);
    change.value = resolve_path(*folder, value);
  }
  return change;
}

UpdateRule job_update_rule(std::string_view normalised_key) {
  const auto key = find_normal_key(normalised_key);
  return key ? UpdateRule{key->update->pending_only, key->update->admin_only} : UpdateRule{};
}

Result<> apply_job_update(JobSpec& spec, const Setting& change) {
  const auto key = find_normal_key(change.key);
  if (!key || key->option == nullptr) return fail(ErrorCode::NotSupported);
  JobRequest request{.spec = spec};
  SLUICE_TRY(set(request, *key, change.value, 0));
  // Each node needs a task, so a new count of nodes raises the tasks, and any other change lowers the nodes.
  if (auto& resources = request.spec.resources; resources.tasks != 0 && resources.tasks < requested_nodes(resources)) {
    if (change.key == "NumNodes") {
      resources.tasks = requested_nodes(resources);
    } else {
      resources.min_nodes = resources.max_nodes = resources.tasks;
      resources.node_counts.clear();
    }
  }
  SLUICE_TRY(validate_job_spec(request.spec));
  spec = std::move(request.spec);
  return {};
}

}  // namespace sluice
