#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/process.h"
#include "cli/query/common.h"
#include "cli/scrontab/table.h"
#include "cli/srun/child_process.h"
#include "cli/submit/site_plugins.h"
#include "cli/submit/submission.h"
#include "model/limits.h"
#include "wire/hook_requests.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"edit", 'e', "", "", "edit the table with $VISUAL or $EDITOR; the default"},
    {"list", 'l', "", "", "print it"},
    {"remove", 'r', "", "", "remove it, and cancel its waiting jobs"},
    {"user", 'u', "USER", "", "this user's table"},
    kHelpOption,
    kUsageOption,
    kVersionOption,
};

constexpr std::string_view kExample =
    "# Each entry becomes a job that runs again and again. #SCRON lines give sbatch's options for the next entry.\n"
    "#\n"
    "# minute hour day-of-month month day-of-week command\n"
    "#\n"
    "# #SCRON -t 10 -J tidy\n"
    "# 30 4 * * mon-fri $HOME/bin/tidy\n";

struct User {
  std::optional<UserId> named;  // Unset: the caller.
  std::string name;
  std::string home;
};

Result<User> find_owner(const Arguments& arguments) {
  const std::string asked(arguments.value("user"));
  const passwd* entry = arguments.has("user") ? ::getpwnam(asked.c_str()) : ::getpwuid(::getuid());
  if (const auto uid = parse_number<UserId>(asked); entry == nullptr && uid) entry = ::getpwuid(*uid);
  if (entry == nullptr)
    return fail(format("Could not find user {}", arguments.has("user") ? printable(asked) : "of this process"));
  return User{arguments.has("user") ? std::optional(entry->pw_uid) : std::nullopt, entry->pw_name, entry->pw_dir};
}

Result<std::optional<std::string>> fetch(Client& client, const User& user) {
  const auto reply = client.ask<wire::HookReply>(
      wire::ListHooks{std::make_shared<const wire::HookQuery>(wire::ShowCrontab{user.named})});
  if (!reply) return fail(reply.error());
  return reply->answer->crontab;
}

OrExit<wire::CronEntry> make_entry(const TableEntry& entry, const User& user) {
  const OptionReader reader(kSbatch);
  auto words = reader.read_directives(entry.options);
  if (!words) return std::unexpected(words.error());
  if (!words->operands.empty())
    return report({format("Invalid #SCRON option: {}", printable(words->operands.front()))});
  SLUICE_TRY(settle_options(reader, words->options, 0, {}));
  std::array<JobRequest, 1> requests;
  JobRequest& request = requests.front();
  for (const auto& option : words->options) {
    const auto verdict = apply_job_option(request, *option.job_option, option.value);
    if (!verdict) return report(verdict.error(), option.value.flag);
  }
  for (const std::string_view flag : {"clusters", "export", "export-file", "gid", "test-only", "uid", "wait", "wrap"}) {
    if (request.origin(flag)) return report({format("--{} has no place in a crontab", flag)});
  }
  request.spec.work_dir = request.spec.work_dir.empty() ? user.home : resolve_path(user.home, request.spec.work_dir);
  auto specs = finish_components(requests, "");
  if (!specs) return std::unexpected(specs.error());
  JobSpec& spec = specs->front();
  spec.command = entry.command.substr(0, kMaxTextBytes);
  if (spec.name.empty()) spec.name = spec.command;
  spec.cron = entry.times;
  return wire::CronEntry{std::move(spec), format("#!/bin/sh\n{}\n", entry.command), entry.first_line, entry.last_line};
}

// Without a text, it removes the table.
Result<> install(Client& client, const User& user, const std::optional<std::string>& text) {
  wire::SetCrontab request{user.named};
  if (text) request.text = tidy_table(*text);
  const auto entries = read_table(request.text.value_or(""));
  if (!entries) return fail(entries.error());
  for (const auto& entry : *entries) {
    auto made = make_entry(entry, user);
    if (!made) return fail(format("line {}: the entry's #SCRON options are wrong", entry.last_line + 1));
    request.entries.push_back(std::move(*made));
  }
  const auto reply =
      client.ask<wire::HookReply>(wire::ChangeHooks{std::make_shared<const wire::HookChange>(std::move(request))});
  if (!reply) return fail(reply.error());
  const auto& refused = reply->answer->refused;
  if (!refused) return {};
  return fail(format("line {}: {}", entries->at(refused->entry).last_line + 1, describe(refused->error)));
}

Result<std::string> run_editor(const std::string& text) {
  std::string path = format("{}/scrontab-XXXXXX", environment_value("TMPDIR").value_or("/tmp"));
  const UniqueFd file(::mkstemp(path.data()));
  if (!file) return fail_errno(path);
  std::string_view editor = environment_value("VISUAL").value_or("");
  if (editor.empty()) editor = environment_value("EDITOR").value_or("");
  const std::array<std::string, 4> command{"/bin/sh", "-c", format("{} \"$0\"", editor.empty() ? "vi" : editor), path};
  const auto written = write_all(file.get(), text);
  const auto child = written ? start_child(command, own_variables()) : fail(written.error());
  auto edited = !child                                   ? fail(child.error())
                : wait_for_child(*child) != ExitStatus{} ? fail("the editor failed, so nothing was changed")
                                                         : read_file(path, kMaxScriptBytes);
  ::unlink(path.c_str());
  return edited;
}

bool wants_retry() {
  if (::isatty(STDIN_FILENO) == 0) return false;
  print("Do you want to retry the edit? (y/n) ");
  return istarts_with(trim(read_input_line().value_or("")), "y");
}

Result<int> edit(Client& client, const User& user, const std::string& before) {
  for (std::string text = before;;) {
    auto edited = run_editor(text);
    if (!edited) return fail(edited.error());
    if (*edited == before) {
      print_notice("no changes made to crontab");
      return 0;
    }
    text = std::move(*edited);
    const auto installed = install(client, user, text);
    if (installed) return 0;
    print_error(describe(installed.error()));
    if (!wants_retry()) return 1;
  }
}

Result<int> run(const Arguments& arguments) {
  const std::array flags{arguments.has("edit"), arguments.has("list"), arguments.has("remove")};
  if (std::ranges::count(flags, true) + std::ssize(arguments.operands) > 1)
    return fail("give one of a file, -e, -l and -r");
  const auto user = find_owner(arguments);
  if (!user) return fail(user.error());
  Client client;
  if (!arguments.operands.empty()) {
    const std::string& path = arguments.operands.front();
    const auto text = path == "-" ? read_all(STDIN_FILENO, kMaxScriptBytes) : read_file(path, kMaxScriptBytes);
    SLUICE_TRY(text ? install(client, *user, *text) : fail(text.error()));
    return 0;
  }
  if (arguments.has("remove")) {
    SLUICE_TRY(install(client, *user, std::nullopt));
    return 0;
  }
  const auto table = fetch(client, *user);
  if (!table) return fail(table.error());
  if (!arguments.has("list")) return edit(client, *user, table->value_or(std::string(kExample)));
  const std::optional<std::string>& text = *table;
  text ? print(*text) : print_stderr(format("no crontab for {}", user->name));
  return text ? 0 : 1;
}

constexpr QueryCommand kScrontab{"scrontab [-u USER] [FILE | -e | -l | -r]", kOptions, nullptr, run};
int run_scrontab(int argc, char** argv) { return run_query_command(kScrontab, argc, argv); }
const Command kCommand{"scrontab", with_site_plugins<kSbatch, run_scrontab>};

}  // namespace
}  // namespace sluice::cli
