// scontrol show assoc_mgr
#include <pwd.h>

#include <map>

#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {
namespace {

// With -o, each record is on one line.
std::string on_one_line(std::string_view text) {
  std::string joined;
  for (const auto line : split(text, "\n")) {
    if (!joined.empty()) joined += line.starts_with(' ') ? ' ' : '\n';
    joined += trim(line);
  }
  return joined + '\n';
}

// "UserName=bob(1003)". The controller keeps only names.
std::string with_user_ids(std::string_view text) {
  constexpr std::string_view kKey = "UserName=";
  std::map<std::string, std::string> ids{{"", ""}};
  std::string result;
  for (auto at = text.find(kKey); at != std::string_view::npos; at = text.find(kKey)) {
    const auto name = split_once(text.substr(at + kKey.size()), ' ').before;
    const auto [id, is_new] = ids.try_emplace(std::string(name));
    if (const auto* user = is_new ? ::getpwnam(id->first.c_str()) : nullptr) id->second = format("({})", user->pw_uid);
    const auto end = at + kKey.size() + name.size();
    result.append(text.substr(0, end)).append(id->second);
    text.remove_prefix(end);
  }
  return result.append(text);
}

bool add_flag(ListLimits& request, std::string_view flag) {
  const auto is = [&](std::string_view word) { return istarts_with(word, flag) || istarts_with(flag, word); };
  request.with_associations |= is("assoc");
  request.with_qos |= is("qos");
  request.with_users |= is("users");
  return is("assoc") || is("qos") || is("users");
}

}  // namespace

int show_limits(Shell& shell, Words words) {
  ListLimits request;
  for (const auto& word : words) {
    const auto [key, value] = split_once(word, '=');
    const auto is = [&](std::string_view name) { return value && !key.empty() && istarts_with(name, key); };
    auto* names = is("accounts") ? &request.accounts
                  : is("qos")    ? &request.qos
                  : is("users")  ? &request.users
                                 : nullptr;
    if (names == nullptr && !is("flags"))
      return shell.complain(format("invalid entity:{} for keyword:show assoc_mgr", word));
    for (const auto item : split(*value)) {
      if (names != nullptr) {
        names->emplace_back(item);
      } else if (!add_flag(request, item)) {
        return shell.complain(format("invalid flag '{}', valid options are 'Assoc, QOS, and/or Users'", item));
      }
    }
  }
  if (!request.with_associations && !request.with_qos && !request.with_users)
    request.with_associations = request.with_qos = request.with_users = true;
  const auto page =
      shell.client.gather<LimitPage>(request, [](LimitPage& all, LimitPage& next) { all.text += next.text; });
  if (!page) return shell.complain("slurm_load_assoc_mgr_info error", page.error());
  const auto text = with_user_ids(page->text);
  print(shell.style.one_line ? on_one_line(text) : text);
  return 0;
}

}  // namespace sluice::cli::scontrol
