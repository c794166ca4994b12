// The commands that change records, and the file that holds them.
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "accounting/flat_file.h"
#include "accounting/record_keys.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/sacctmgr/shell.h"

namespace sluice::cli::sacctmgr {
namespace {

using Verb = AccountChange::Verb;

// In Verb's order.
constexpr auto kNothingDone = std::to_array<std::string_view>(
    {" Nothing new added.", " Nothing modified", " Nothing deleted", " Nothing new added."});

// Unless it is immediate, it first shows what would be done, and asks.
Result<int> commit(Shell& shell, ChangeAccounts request) {
  const Verb verb = request.changes.front().verb;
  request.dry_run = !shell.immediate;
  const auto changed = shell.client.ask<AccountsChanged>(request);
  if (!changed) return fail(changed.error());
  if (changed->report.empty()) {
    shell.say(kNothingDone[static_cast<std::size_t>(verb)]);
    return verb == Verb::Ensure ? 0 : 1;
  }
  for (const auto& line : changed->report) shell.say(printable(line));
  if (shell.immediate) return 0;
  const auto confirmed = shell.confirm();
  if (!confirmed) return fail(confirmed.error());
  request.dry_run = false;
  if (*confirmed) SLUICE_TRY(shell.client.ask<AccountsChanged>(std::move(request)));
  return 0;
}

// In "add", the keys that say which records to make are mixed with those that say what to put in them.
AccountChange read_addition(Entity entity, Specification& asked) {
  move_to_end(asked.where, asked.set);
  asked.set.clear();
  AccountChange change{Verb::Add, entity, asked.take_selection(entity)};
  auto& where = change.where;
  change.set = std::exchange(where.conditions, {});
  // What means nothing for this entity is passed on as a setting, to be refused by name.
  const auto pass_on = [&](const char* key, std::vector<std::string>& list) {
    if (!list.empty()) change.set.push_back({.key = key, .value = join(std::exchange(list, {}))});
  };
  pass_on("Parent", where.parents);
  pass_on("User", where.users);
  if (entity != Entity::User) pass_on("Partition", where.partitions);
  return change;
}

Result<std::string> only_one(std::vector<std::string> given, std::string_view what) {
  if (given.size() > 1) return fail(format("Give only one {}.", what));
  return given.empty() ? "" : std::move(given.front());
}

// A device or a pipe, such as /dev/stdout, is written to. A file is replaced whole or not at all.
Result<> write_dump(const std::string& path, std::string_view text) {
  struct stat status{};
  const bool exists = ::lstat(path.c_str(), &status) == 0;
  if (!exists || S_ISREG(status.st_mode)) {
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return replace_file(path, text, exists ? status.st_mode & 0777 : 0666 & ~mask, Durability::PowerLoss);
  }
  const UniqueFd fd(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return fd ? write_all(fd.get(), text) : fail_errno(path);
}

// A path is taken whole, commas and all.
Result<std::string> take_path(Specification& asked) {
  std::vector<std::string> paths;
  std::erase_if(asked.where, [&](const Term& term) {
    if (accounting::spells("F/ile", term.key)) paths.push_back(term.value);
    return accounting::spells("F/ile", term.key);
  });
  return only_one(std::move(paths), "file");
}

}  // namespace

Result<int> change(Shell& shell, Verb verb, Entity entity, Words words) {
  auto asked = Specification::read(words);
  if (verb == Verb::Add) return commit(shell, {{read_addition(entity, asked)}});
  // A word after "set" is a slip, and must not widen the selection as a name.
  const auto setting = std::ranges::find_if(words, [](const auto& word) { return iequals(word, "set"); });
  for (auto word = setting; word != words.end() && !iequals(*word, "where"); ++word) {
    if (word != setting && !word->contains('='))
      return fail(format("Bad format on {}: End your option with an '=' sign", printable(*word)));
  }
  AccountChange one{verb, entity, asked.take_selection(entity), std::move(asked.set)};
  return commit(shell, {{std::move(one)}});
}

Result<int> dump(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const auto given_path = take_path(asked);
  auto names = asked.take_list("C/luster");
  auto more = asked.take_names();
  move_to_end(names, more);
  const auto name = only_one(std::move(names), "cluster");
  if (!given_path || !name) return fail(name ? given_path.error() : name.error());
  SLUICE_TRY(asked.finish());
  if (name->empty()) return fail("We need a cluster to dump.");
  const auto fetched = fetch(shell, {.entity = Entity::Association, .where = {.clusters = {*name}}, .for_dump = true});
  if (!fetched) return fail(fetched.error());
  const auto* cluster = fetched->directory.find_cluster(*name);
  if (cluster == nullptr) return fail(format("This cluster '{}' doesn't exist.", printable(*name)));
  const auto path = given_path->empty() ? format("./{}.cfg", cluster->name) : *given_path;
  if (given_path->empty()) shell.say(format(" No filename given, using {}.", path));
  SLUICE_TRY(write_dump(path, accounting::dump_cluster(fetched->directory, cluster->id)));
  return 0;
}

Result<int> load(Shell& shell, Words words) {
  auto asked = Specification::read(words);
  const bool clean = asked.take_flag("Clean");
  auto path = take_path(asked);
  if (path && path->empty()) path = only_one(std::exchange(asked.bare, {}), "file");
  const auto cluster = only_one(asked.take_list("C/luster"), "cluster");
  if (!path || !cluster) return fail(path ? cluster.error() : path.error());
  SLUICE_TRY(asked.finish());
  if (path->empty()) return fail("No filename given, specify one with file=''");
  const auto text = read_file(*path, accounting::kMaxFlatFileBytes);
  if (!text) return fail(text.error());
  auto file = accounting::parse_flat_file(*text, *cluster);
  if (file && clean && file->cluster.empty()) file = fail("it has no Cluster line to clean");
  if (file && !file->cluster.empty()) shell.say(format("For cluster {}", printable(file->cluster)));
  auto status = file ? commit(shell, {.changes = std::move(file->changes), .clean_cluster = clean ? file->cluster : ""})
                     : fail(file.error());
  if (!status && status.error().code == ErrorCode::Other) {
    status.error().detail = format("{}: {}\nNothing was loaded.", printable(*path), status.error().detail);
  }
  return status;
}

}  // namespace sluice::cli::sacctmgr
