#include "controller/reservation_names.h"

#include <grp.h>
#include <pwd.h>

#include <cerrno>

#include "base/text.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kFirstEntryBytes = 16 << 10;
constexpr std::size_t kMaxEntryBytes = 64 << 20;

// The entry's strings point into `text`.
template <class Entry, class ByName, class ById>
bool look_up(const std::string& name, ByName by_name, ById by_id, Entry& entry, std::vector<char>& text) {
  const auto id = parse_number<std::uint32_t>(name);
  Entry* found = nullptr;
  for (text.resize(kFirstEntryBytes); text.size() <= kMaxEntryBytes; text.resize(text.size() * 2)) {
    const int status = id ? by_id(*id, &entry, text.data(), text.size(), &found)
                          : by_name(name.c_str(), &entry, text.data(), text.size(), &found);
    if (status != ERANGE) break;
  }
  return found != nullptr;
}

std::optional<std::string> find_user(const std::string& name) {
  passwd entry{};
  std::vector<char> text;
  if (!look_up(name, ::getpwnam_r, ::getpwuid_r, entry, text)) return std::nullopt;
  return entry.pw_name;
}

std::optional<std::string> find_group(const std::string& name, std::vector<Membership>& members) {
  group entry{};
  std::vector<char> text;
  if (!look_up(name, ::getgrnam_r, ::getgrgid_r, entry, text)) return std::nullopt;
  for (char** member = entry.gr_mem; *member != nullptr; ++member) members.push_back({entry.gr_name, *member});
  return entry.gr_name;
}

}  // namespace

Result<CheckedEdit> check_names(EditReservation edit) {
  std::vector<Membership> members;
  for (auto& [key, value] : edit.changes) {
    const bool of_users = key.starts_with("Users");
    if (!of_users && !key.starts_with("Groups")) continue;
    auto words = split_copy(value);
    for (auto& word : words) {
      const std::size_t sign = word.starts_with('+') || word.starts_with('-') ? 1 : 0;
      const auto name = of_users ? find_user(word.substr(sign)) : find_group(word.substr(sign), members);
      if (name) word.replace(sign, std::string::npos, *name);
      // One who has left the directory can still be taken off the list.
      const bool removes = edit.verb == ReservationVerb::Update && (key.ends_with('-') || word.starts_with('-'));
      if (name || removes) continue;
      if (of_users) return fail(ErrorCode::InvalidUser, format("there is no user {}", printable(word.substr(sign))));
      return fail(format("Invalid group id: there is no group {}", printable(word.substr(sign))));
    }
    value = join(words);
  }
  return CheckedEdit{std::move(edit), std::move(members)};
}

}  // namespace sluice::controller
