#include "lua/job_submit.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <tuple>

#include "base/text.h"
#include "lua/job_fields.h"
#include "lua/records.h"
#include "model/job_environment.h"
#include "model/job_update.h"
#include "wire/codec.h"

namespace sluice::lua {
namespace {

constexpr std::size_t kMaxPartitionLists = 256;
constexpr auto kOwnFields =
    std::to_array<std::string_view>({"user_id", "group_id", "user_name", "default_account", "default_qos", "script",
                                     "environment", "spank_job_env", "site_factor", "het_job_offset", "immediate"});

// What a call is about. A script may keep job_desc, but this is emptied when the call returns.
struct Draft {
  wire::SubmitCall call;
  std::vector<JobSpec> specs;
  std::optional<Environment> environment;  // Once it has been used.
  std::vector<std::int32_t> site_factors;
  bool changed_specs = false;
  bool changed_script = false;
  bool changed_environment = false;
  std::optional<std::vector<Setting>> changes;  // Of an update.
  std::function<void(Level, std::string)> log;
};

class Part : public Object {
 public:
  Part(const std::shared_ptr<Draft>& draft, std::size_t offset) : draft_(draft), offset_(offset) {}

 protected:
  Result<std::shared_ptr<Draft>> draft() const {
    if (auto alive = draft_.lock()) return alive;
    return fail("job_desc was used after its call had returned");
  }
  std::size_t offset() const { return offset_; }

 private:
  std::weak_ptr<Draft> draft_;
  std::size_t offset_;
};

// job_desc.environment, or job_desc.spank_job_env.
class VariablesObject final : public Part {
 public:
  VariablesObject(const std::shared_ptr<Draft>& draft, std::size_t offset, bool for_spank)
      : Part(draft, offset), for_spank_(for_spank) {}

  Result<Value> get(std::string_view key) override {
    const auto all = variables(false);
    if (!all) return fail(all.error());
    const auto found = std::ranges::find(**all, key, variable_name);
    return found == (*all)->end() ? Value() : std::string(split_once(*found, '=').after.value_or(""));
  }

  Result<> set(std::string_view key, const Value& value) override {
    const auto all = variables(true);
    SLUICE_TRY(all);
    const auto text = text_of(value);
    if (key.empty() || key.contains('=') || (!text && !is_nil(value)))
      return fail("a variable takes a name and a text");
    std::erase_if(**all, [&](const std::string& variable) { return variable_name(variable) == key; });
    if (text) (*all)->push_back(format("{}={}", key, *text));
    return {};
  }

  Result<std::vector<std::string>> keys() override {
    const auto all = variables(false);
    if (!all) return fail(all.error());
    std::vector<std::string> names((*all)->size());
    std::ranges::transform(**all, names.begin(),
                           [](const auto& variable) { return std::string(variable_name(variable)); });
    return names;
  }

 private:
  Result<Variables*> variables(bool to_change) const {
    const auto found = draft();
    if (!found) return fail(found.error());
    Draft& own = **found;
    (for_spank_ ? own.changed_specs : own.changed_environment) |= to_change;
    if (for_spank_) return &own.specs[offset()].spank_environment;
    if (!own.environment) own.environment = wire::decode<Environment>(own.call.environment).value_or(Environment{});
    return &own.environment->variables;
  }

  bool for_spank_;
};

class Description final : public Part {
 public:
  using Part::Part;

  Result<Value> get(std::string_view key) override {
    const auto found = draft();
    if (!found) return fail(found.error());
    const Draft& own = **found;
    const auto& spec = own.specs[offset()];
    // An update that leaves the CPUs alone has none.
    if (own.changes && key == "min_cpus" && spec.resources.tasks == 0) return kNoValue;
    if (own.changes && key == "priority" && spec.priority == kUnlimited) return kInfinite;
    if (own.changes && key == "contiguous" && !is_changed(own, "Contiguous")) return kNoValue16;
    if (own.changes && key == "mail_type" && !is_changed(own, "MailType")) return kNoValue16;
    if (key == "std_in" && spec.input.empty() && !own.call.script.empty()) return std::string("/dev/null");
    if (const auto* field = find_spec_field(key)) return read_field(*field, spec);
    const auto& applicant = own.call.applicant;
    if (key == "user_id") return whole(applicant.owner.uid);
    if (key == "group_id") return whole(applicant.owner.gid);
    if (key == "user_name") return applicant.owner.user;
    if (key == "default_account") return text_or_nil(applicant.default_account);
    if (key == "default_qos") return text_or_nil(applicant.default_qos);
    if (key == "script") return text_or_nil(own.call.script);
    if (key == "environment" || key == "spank_job_env") {
      return std::make_shared<VariablesObject>(*found, offset(), key != "environment");
    }
    if (key == "spank_job_env_size") return whole(spec.spank_environment.size());
    if (key == "site_factor") return own.site_factors[offset()] == 0 ? kNoValue : whole(own.site_factors[offset()]);
    if (key == "het_job_offset" || key == "pack_job_offset") return own.specs.size() > 1 ? whole(offset()) : kNoValue;
    return key == "immediate" ? whole(own.call.immediate) : Value();
  }

  Result<> set(std::string_view key, const Value& value) override {
    const auto found = draft();
    SLUICE_TRY(found);
    Draft& own = **found;
    const auto* field = find_spec_field(key);
    FieldUpdate update;
    if (field != nullptr && is_writable(*field)) {
      SLUICE_TRY(write_field(*field, own.specs[offset()], value));
      own.changed_specs = true;
      if (own.changes) update = update_of(*field, own.specs[offset()]);
    } else if (key == "site_factor") {
      const double factor = number_of(value).value_or(0);
      own.site_factors[offset()] = factor == kNoValue ? 0 : static_cast<std::int32_t>(std::clamp(factor, -2e9, 2e9));
      update = {"SiteFactor", std::to_string(own.site_factors[offset()])};
    } else if (key == "script" && !own.call.script.empty()) {
      own.call.script = text_of(value).value_or("");
      own.changed_script = true;
    } else {
      // As in Slurm, the job goes on.
      own.log(Level::Error, format("job_desc.{} cannot be set", key));
      return {};
    }
    if (own.changes) note_update(own, key, std::move(update));
    return {};
  }

  Result<std::vector<std::string>> keys() override {
    auto names = spec_field_names();
    names.insert(names.end(), kOwnFields.begin(), kOwnFields.end());
    return names;
  }

 private:
  static bool is_changed(const Draft& own, std::string_view key) {
    return own.changes && std::ranges::count(*own.changes, key, &Setting::key) != 0;
  }

  static void note_update(Draft& own, std::string_view field, FieldUpdate update) {
    if (update.key.empty()) return own.log(Level::Error, format("job_desc.{} cannot be set in an update", field));
    std::erase_if(*own.changes, [&](const Setting& change) { return change.key == update.key; });
    if (update.value) own.changes->push_back({std::string(update.key), std::move(*update.value)});
  }
};

// An update as the job_desc that has only what it changes.
void describe_update(Draft& draft, const JobRecord& job) {
  auto& spec = draft.specs.emplace_back(JobSpec{.work_dir = "/"});
  bool moves = false;
  for (const auto& change : *draft.changes) {
    const auto number =
        parse_number<std::int64_t>(std::string_view(change.value).substr(change.value.starts_with('+') ? 1 : 0));
    const auto amount = std::clamp(number.value_or(0), -kForever, kForever);
    moves = moves || change.key == "WorkDir";
    if (change.key == "TimeLimit") {
      const bool relative = change.value.starts_with('+') || change.value.starts_with('-');
      spec.time_limit = relative ? job.time_limit + amount : amount == 0 ? kForever : amount;
    } else if (change.key == "EndTime") {
      spec.time_limit = amount - job.start_time - job.suspended_for;
    } else if (change.key == "Priority") {
      spec.priority = static_cast<std::uint32_t>(amount);
    } else if (change.key == "SiteFactor") {
      draft.site_factors[0] = static_cast<std::int32_t>(amount);
    } else {
      // One that fails is the controller's to refuse.
      std::ignore = apply_job_update(spec, change);
    }
  }
  if (!moves) spec.work_dir.clear();
}

}  // namespace

void PartitionLists::forget(Interpreter* lua) {
  for (const auto& [barred, list] : std::exchange(lists_, {})) {
    if (lua != nullptr) lua->drop(list);
  }
}

Kept PartitionLists::for_applicant(Interpreter& lua, const wire::Applicant& applicant) {
  const auto& barred = applicant.barred_partitions;
  if (const auto found = lists_.find(barred); found != lists_.end()) return found->second;
  if (lists_.size() >= kMaxPartitionLists) forget(&lua);
  Table list;
  for (const auto& partition : partitions) {
    if (std::ranges::count(barred, partition.name) == 0)
      list.entries.emplace_back(partition.name, partition_record(partition));
  }
  return lists_[barred] = lua.keep(table_of(std::move(list)));
}

Result<> call_submit(Interpreter& lua, Kept partitions, wire::SubmitCall call, Hearing hearing) {
  const auto draft = std::make_shared<Draft>(Draft{.call = std::move(call), .log = hearing.host.log});
  draft->site_factors.resize(draft->call.specs.size());
  draft->specs.reserve(draft->call.specs.size());
  for (const auto& bytes : draft->call.specs) {
    auto spec = wire::decode<JobSpec>(bytes);
    SLUICE_TRY(spec);
    draft->specs.push_back(std::move(*spec));
  }
  auto& answer = hearing.answer;
  for (std::size_t offset = 0; offset < draft->specs.size(); ++offset) {
    const std::array<Value, 3> arguments{std::make_shared<Description>(draft, offset), partitions,
                                         whole(draft->call.applicant.caller)};
    const auto results = lua.call("slurm_job_submit", arguments);
    SLUICE_TRY(results);
    if (const auto code = refusal_of(*results)) {
      answer.refusal = Error{*code};
      return {};
    }
  }
  if (draft->changed_specs)
    std::ranges::transform(draft->specs, std::back_inserter(answer.specs), wire::encode<JobSpec>);
  if (draft->changed_script) answer.script = std::move(draft->call.script);
  if (draft->changed_environment && draft->environment) answer.environment = wire::encode(*draft->environment);
  answer.site_factors = std::move(draft->site_factors);
  return {};
}

Result<> call_modify(Interpreter& lua, Kept partitions, wire::ModifyCall call, Hearing hearing) {
  auto job = wire::decode<JobRecord>(call.job);
  SLUICE_TRY(job);
  const auto draft = std::make_shared<Draft>(Draft{.call = {std::move(call.applicant)},
                                                   .site_factors = {0},
                                                   .changes = std::move(call.changes),
                                                   .log = hearing.host.log});
  describe_update(*draft, *job);
  const std::array<Value, 4> arguments{std::make_shared<Description>(draft, 0),
                                       job_record(std::make_shared<const JobRecord>(std::move(*job))), partitions,
                                       whole(draft->call.applicant.caller)};
  const auto results = lua.call("slurm_job_modify", arguments);
  SLUICE_TRY(results);
  if (const auto code = refusal_of(*results)) hearing.answer.refusal = Error{*code};
  hearing.answer.changes = std::move(draft->changes).value_or(std::vector<Setting>());
  return {};
}

}  // namespace sluice::lua
