#include "api/record_changes.h"

#include <algorithm>
#include <boost/json/value.hpp>

#include "api/body.h"
#include "base/text.h"
#include "documents/account_forms.h"

namespace sluice::api {
namespace {

namespace json = boost::json;
namespace key = documents::record_key;
using documents::Writable;
using documents::Writables;
using Terms = std::vector<Term>;

std::string record_text_at(const json::value& record, std::string_view path) {
  const auto* value = find_member(record, path);
  return value != nullptr ? setting_text(*value).value_or("") : "";
}

const json::array& list_at(const json::value& record, std::string_view path) {
  static const json::array none;
  const auto* value = find_member(record, path);
  return value != nullptr ? value->as_array() : none;
}

std::string tres_name(const json::value& tres) {
  const auto name = record_text_at(tres, "name");
  return record_text_at(tres, "type") + (name.empty() ? "" : "/" + name);
}

Result<std::string> list_text(const Writable& field, const json::array& list) {
  const auto* element = field.property.shape.schema;
  std::vector<std::string> words;
  for (const auto& item : list) {
    if (element == &documents::tres_schema()) {
      if (find_member(item, "count") == nullptr) return fail(format("{} lacks a count", printable(tres_name(item))));
      words.push_back(format("{}={}", tres_name(item), record_text_at(item, "count")));
    } else if (element != &documents::coordinator_schema()) {
      words.push_back(setting_text(item).value_or(""));
    } else if (record_text_at(item, "direct") != "no") {
      words.push_back(record_text_at(item, "name"));
    }
    if (element->type == render::Type::Object && !words.empty() && words.back().contains(',')) {
      return fail("a name has a comma");
    }
  }
  return join(words);
}

Result<> add_terms(const Writable& field, const json::value& value, Terms& terms) {
  Term term{std::string(field.key)};
  const auto* element = field.property.shape.schema;
  if (value.is_array()) {
    // It is empty also where it was not asked for.
    if (element == &documents::coordinator_schema() && value.get_array().empty()) return {};
    auto text = list_text(field, value.get_array());
    SLUICE_TRY(text);
    term.value = std::move(*text);
    if (element == &documents::tres_schema()) term.op = Term::Operator::Replace;
  } else if (auto text = setting_text(value)) {
    term.value = value.is_object() && *text == "INFINITE" ? "-1" : std::move(*text);
  } else {
    return {};
  }
  if (field.translate != nullptr) return field.translate(std::move(term), terms);
  terms.push_back(std::move(term));
  return {};
}

// Takes a term out. The list has its value, or nothing.
std::vector<std::string> take(Terms& terms, std::string_view name) {
  const auto found = std::ranges::find(terms, name, &Term::key);
  if (found == terms.end()) return {};
  std::vector values{std::move(found->value)};
  terms.erase(found);
  return values;
}

class Puts {
 public:
  explicit Puts(Call& call) : call_(call) {}

  Result<> add_list(Entity entity, const Writables& fields, std::string_view member) {
    std::size_t index = 0;
    for (const auto& record : list_at(*call_.body, member)) {
      const auto label = format("{}[{}]", member, index++);
      auto change = read(entity, fields, record, label);
      SLUICE_TRY(change);
      if (!*change) continue;
      if (entity == Entity::Account || entity == Entity::User) SLUICE_TRY(add_belongings(**change, record, label));
      // These may name records that come later.
      if (entity == Entity::Qos) put_off(**change, "Preempt");
      if (entity == Entity::Account) put_off(**change, "Coordinators");
      request_.changes.push_back(std::move(**change));
    }
    return {};
  }

  Result<> commit() {
    wire::move_to_end(request_.changes, later_);
    SLUICE_TRY(change_accounts(call_, std::move(request_), labels_));
    return {};
  }

 private:
  // Nothing for a record that is marked as deleted.
  Result<std::optional<AccountChange>> read(Entity entity, const Writables& fields, const json::value& record,
                                            const std::string& label) {
    auto terms = read_terms(fields, record, label);
    SLUICE_TRY(terms);
    if (!take(*terms, key::kDeleted).empty()) {
      if (!std::exchange(met_deleted_, true)) call_.warnings.emplace_back("Records flagged DELETED were passed over.");
      return std::nullopt;
    }
    labels_.push_back(label);
    AccountChange change{AccountChange::Verb::Put,
                         entity,
                         {take(*terms, key::kName), take(*terms, key::kCluster), take(*terms, key::kAccount),
                          take(*terms, key::kUser), take(*terms, key::kPartition)}};
    const auto id = take(*terms, key::kId);
    if (entity == Entity::Association) change.where.names = id;
    if (entity == Entity::Qos && change.where.names.empty() && !id.empty()) {
      auto name = qos_with_id(id.front(), label);
      SLUICE_TRY(name);
      change.where.names = {std::move(*name)};
    }
    change.set = std::move(*terms);
    change.line = labels_.size();
    return change;
  }

  Result<std::string> qos_with_id(const std::string& id, const std::string& label) {
    const auto found =
        documents::fetch_accounts(call_.controller(), {Entity::Qos, {.conditions = {{.key = "ID", .value = id}}}});
    SLUICE_TRY(found);
    if (found->qos().empty()) return fail(ErrorCode::InvalidRequest, format("{}: no QOS has the id {}", label, id));
    return found->qos().front()->name;
  }

  // The associations and wckeys that an account or a user lists.
  Result<> add_belongings(const AccountChange& owner, const json::value& record, const std::string& label) {
    for (const auto& [entity, fields, member] :
         {std::tuple(Entity::Association, &documents::short_association_form().writables, "associations"),
          std::tuple(Entity::Wckey, &documents::wckey_form().writables, "wckeys")}) {
      std::size_t index = 0;
      for (const auto& one : list_at(record, member)) {
        auto change = read(entity, *fields, one, format("{}.{}[{}]", label, member, index++));
        SLUICE_TRY(change);
        if (!*change) continue;
        auto& names = owner.entity == Entity::User ? (*change)->where.users : (*change)->where.accounts;
        if (names.empty() || names.front().empty()) names = owner.where.names;
        later_.push_back(std::move(**change));
      }
    }
    return {};
  }

  void put_off(AccountChange& change, const char* name) {
    for (auto& value : take(change.set, name)) {
      later_.push_back(
          {change.verb, change.entity, change.where, {{.key = name, .value = std::move(value)}}, change.line});
    }
  }

  Call& call_;
  ChangeAccounts request_;
  std::vector<AccountChange> later_;
  std::vector<std::string> labels_;
  bool met_deleted_ = false;
};

// They come from slurm.conf, so a request can only agree with them.
Result<> check_tres(Call& call, const json::array& posted) {
  if (posted.empty()) return {};
  const auto known = documents::fetch_tres(call.controller());
  const auto rights = call.controller().ask<wire::Rights>(wire::ShowRights{});
  if (!known || !rights) return fail(known ? rights.error() : known.error());
  if (!rights->admin) return fail(ErrorCode::AccessDenied, "only an administrator may do that");
  for (const auto& one : posted) {
    const auto name = tres_name(one);
    if (name == documents::kFirstSiteMark || std::ranges::count(*known, parse_tres(name), &NumberedTres::tres) != 0)
      continue;
    return fail(ErrorCode::InvalidRequest,
                format("{} is not tracked: add it to AccountingStorageTRES", printable(name)));
  }
  return {};
}

}  // namespace

Result<Terms> read_terms(const Writables& fields, const json::value& record, std::string_view where) {
  Terms terms;
  for (const auto& field : fields) {
    const auto* value = find_member(record, field.property.path);
    if (const auto added = value != nullptr ? add_terms(field, *value, terms) : Result<>(); !added) {
      return fail(ErrorCode::InvalidRequest, format("{}.{}: {}", where, field.property.path, added.error().detail));
    }
  }
  return terms;
}

Result<> put_records(Call& call) {
  using namespace documents;
  for (const auto* member : {"TRES", "tres"}) SLUICE_TRY(check_tres(call, list_at(*call.body, member)));
  if (!list_at(*call.body, "instances").empty()) return fail(ErrorCode::InvalidRequest, "instances cannot be written");
  Puts puts(call);
  SLUICE_TRY(puts.add_list(Entity::Cluster, cluster_form().writables, "clusters"));
  SLUICE_TRY(puts.add_list(Entity::Qos, qos_form().writables, "qos"));
  SLUICE_TRY(puts.add_list(Entity::Account, account_form().writables, "accounts"));
  SLUICE_TRY(puts.add_list(Entity::User, user_form().writables, "users"));
  SLUICE_TRY(puts.add_list(Entity::Association, association_form().writables, "associations"));
  SLUICE_TRY(puts.add_list(Entity::Wckey, wckey_form().writables, "wckeys"));
  SLUICE_TRY(puts.commit());
  return call.reply().write_blank();
}

Result<AccountsChanged> change_accounts(Call& call, ChangeAccounts request, const std::vector<std::string>& labels) {
  auto changed = call.controller().ask<AccountsChanged>(std::move(request));
  if (changed) {
    wire::move_to_end(call.warnings, changed->warnings);
    return changed;
  }
  auto& [code, detail] = changed.error();
  if (code == ErrorCode::Other) code = ErrorCode::InvalidRequest;
  const auto [place, rest] = split_once(detail, ':');
  const auto line = rest && place.starts_with("line ") ? parse_number<std::size_t>(place.substr(5)).value_or(0) : 0;
  if (line != 0 && line <= labels.size()) detail = format("{}:{}", labels[line - 1], *rest);
  return changed;
}

}  // namespace sluice::api
