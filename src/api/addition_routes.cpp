// /slurmdb: accounts_association and users_association, which do what sacctmgr's "add" does.
#include <algorithm>
#include <type_traits>

#include "api/body.h"
#include "api/record_changes.h"
#include "api/routes.h"
#include "base/text.h"
#include "documents/account_forms.h"

namespace sluice::api {
namespace {

using namespace documents;
using namespace render;
using Verb = AccountChange::Verb;

struct Addition {
  Addition(std::string_view slurm_name, std::string_view condition_name, std::string_view reply_name,
           std::string_view reply_member)
      : body(slurm_name, {}), condition(condition_name, {}), reply(reply_name, {}) {
    condition.add({"association", "What to put in the associations", association_settings_form()});
    condition.add({"clusters", "The clusters; all, if there are none", list_of(types::text())});
    body.add({"association_condition", "Which associations to add", condition, kRequired});
    reply.add(
        {reply_member, "What sacctmgr would print", [](const std::string& text) -> auto& { return text; }, kRequired});
  }
  // Of a record's fields, those that Slurm has under other names in this request.
  void set_owner(std::string_view member, std::string_view slurm_name, const Writables& fields,
                 std::initializer_list<std::pair<std::string_view, std::string_view>> names_and_paths) {
    owner.name = slurm_name;
    for (const auto& [name, path] : names_and_paths) {
      const auto& field = *std::ranges::find(fields, path, [](const Writable& one) { return one.property.path; });
      owner.add({{name, field.property.description, field.property.shape}, field.key, field.translate});
    }
    owner_member = member;
    body.add({member, "What to put in those that are new", owner});
  }

  Object<> body;
  Object<> condition;
  RecordForm<> owner{"", {}};
  std::string_view owner_member;
  Object<std::string> reply;
};

struct AccountAddition : Addition {
  AccountAddition()
      : Addition("openapi_accounts_add_cond_resp", "accounts_add_cond", "openapi_accounts_add_cond_resp_str",
                 "added_accounts") {
    condition.add({"accounts", "The accounts", list_of(types::text()), kRequired});
    set_owner("account", "account_short", account_form().writables,
              {{"description", "description"}, {"organization", "organization"}});
  }
};

struct UserAddition : Addition {
  UserAddition()
      : Addition("openapi_users_add_cond_resp", "users_add_cond", "openapi_users_add_cond_resp_str", "added_users") {
    condition.add({"accounts", "The accounts to put them in", list_of(types::text())});
    condition.add({"partitions", "The partitions, for each of which they get an association", list_of(types::text())});
    condition.add({"users", "The users", list_of(types::text()), kRequired});
    condition.add({"wckeys", "The wckeys to give them", list_of(types::text())});
    set_owner("user", "user_short", user_form().writables,
              {{"adminlevel", "administrator_level"},
               {"defaultqos", "default.qos"},
               {"defaultaccount", "default.account"},
               {"defaultwckey", "default.wckey"}});
  }
};

template <Entity kEntity>
const Addition& addition() {
  static const std::conditional_t<kEntity == Entity::User, UserAddition, AccountAddition> one;
  return one;
}

template <Entity kEntity>
Result<> add(Call& call) {
  const auto& form = addition<kEntity>();
  const auto names = [&](std::string_view list) {
    const auto* value = find_member(*call.body, format("association_condition.{}", list));
    return split_copy(value != nullptr ? setting_text(*value).value_or("") : "");
  };
  AccountChange change{Verb::Add,
                       kEntity,
                       {.names = names(kEntity == Entity::User ? "users" : "accounts"),
                        .clusters = names("clusters"),
                        .partitions = names("partitions")}};
  if (kEntity == Entity::User) change.where.accounts = names("accounts");
  for (const auto& [fields, path] :
       {std::pair(&association_settings_form().writables, std::string_view("association_condition.association")),
        std::pair(&form.owner.writables, form.owner_member)}) {
    const auto* record = find_member(*call.body, path);
    auto terms = record != nullptr ? read_terms(*fields, *record, path) : std::vector<Term>();
    SLUICE_TRY(terms);
    wire::move_to_end(change.set, *terms);
  }
  if (const auto wckeys = names("wckeys"); !wckeys.empty())
    change.set.push_back({.key = "WCKeys", .value = join(wckeys)});
  const auto changed = change_accounts(call, {{std::move(change)}});
  SLUICE_TRY(changed);
  if (changed->report.empty()) call.warnings.emplace_back("Nothing new was added.");
  return call.reply().write(form.reply, join(changed->report, "\n"));
}

template <Entity kEntity>
Route adding(std::string_view path, std::string_view operation, std::string_view summary) {
  return {"POST",       path,
          operation,    summary,
          add<kEntity>, []() -> const Schema& { return addition<kEntity>().reply; },
          {},           []() -> const Schema& { return addition<kEntity>().body; }};
}

}  // namespace

std::span<const Route> addition_routes() {
  using enum Entity;
  static const Route routes[] = {
      adding<Account>("/slurmdb/{version}/accounts_association", "post_accounts_association",
                      "Add accounts with their associations"),
      adding<User>("/slurmdb/{version}/users_association", "post_users_association",
                   "Add users with their associations"),
  };
  return routes;
}

}  // namespace sluice::api
