#include "net/user_directory.h"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace sluice::net {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kKeepKnown{60};
// The account may be about to be made, or the directory to come back.
constexpr std::chrono::seconds kKeepUnknown{1};
constexpr std::int64_t kThreadRetryMs = 100;
constexpr std::size_t kMaxEntryBytes = 64 << 20;

// getpwuid_r or one of its kin. The entry points into `buffer`.
template <class Entry, class Id>
bool find_entry(int (*find)(Id, Entry*, char*, std::size_t, Entry**), Id id, Entry& entry, std::string& buffer) {
  Entry* found = nullptr;
  for (buffer.resize(1024); buffer.size() <= kMaxEntryBytes; buffer.resize(buffer.size() * 4)) {
    const int error = find(id, &entry, buffer.data(), buffer.size(), &found);
    if (error != ERANGE && error != EINTR) break;
  }
  return found != nullptr;
}

std::string group_name(GroupId gid) {
  group entry{};
  std::string buffer;
  return find_entry(::getgrgid_r, gid, entry, buffer) ? entry.gr_name : std::to_string(gid);
}

std::vector<GroupId> groups_of(const passwd& user) {
  std::vector<GroupId> groups(64);
  for (int count = static_cast<int>(groups.size());; groups.resize(count)) {
    const bool fitted = ::getgrouplist(user.pw_name, user.pw_gid, groups.data(), &count) >= 0;
    if (fitted || std::cmp_less_equal(count, groups.size())) {
      groups.resize(fitted ? count : 0);
      return groups;
    }
  }
}

}  // namespace

UserInfo describe_user(UserId uid, GroupId gid) {
  UserInfo info{.uid = uid, .gid = gid, .user = std::to_string(uid), .group = group_name(gid), .primary_gid = gid};
  passwd entry{};
  std::string buffer;
  if (find_entry(::getpwuid_r, uid, entry, buffer)) {
    info.known = true;
    info.user = entry.pw_name;
    info.home = entry.pw_dir;
    info.shell = entry.pw_shell;
    info.primary_gid = entry.pw_gid;
    info.groups = groups_of(entry);
  }
  if (std::ranges::find(info.groups, gid) == info.groups.end()) info.groups.push_back(gid);
  for (const auto group : info.groups) info.group_names.push_back(group == gid ? info.group : group_name(group));
  return info;
}

std::optional<UserInfo> find_user(const std::string& name) {
  passwd entry{};
  std::string buffer;
  if (!find_entry(::getpwnam_r, name.c_str(), entry, buffer)) return std::nullopt;
  return UserInfo{.uid = entry.pw_uid,
                  .gid = entry.pw_gid,
                  .known = true,
                  .user = entry.pw_name,
                  .group = group_name(entry.pw_gid),
                  .primary_gid = entry.pw_gid};
}

std::string user_name(UserId uid) {
  passwd entry{};
  std::string buffer;
  return find_entry(::getpwuid_r, uid, entry, buffer) ? entry.pw_name : std::to_string(uid);
}

std::optional<GroupId> find_group(const std::string& name) {
  group entry{};
  std::string buffer;
  return find_entry(::getgrnam_r, name.c_str(), entry, buffer) ? std::optional(entry.gr_gid) : std::nullopt;
}

struct UserDirectory::State : std::enable_shared_from_this<State> {
  using Key = std::pair<UserId, GroupId>;
  struct Entry {
    std::shared_ptr<const UserInfo> info;
    Clock::time_point expiry;
    std::deque<OnUser> waiting;  // Not empty while a look-up runs.
    Handle retry;
  };

  void start(Key key) {
    try {
      std::thread([self = shared_from_this(), key] { self->work(key); }).detach();
    } catch (const std::system_error&) {
      entries[key].retry = loop->after(kThreadRetryMs, [this, key] { start(key); });
    }
  }

  void work(Key key) {
    const auto info = std::make_shared<const UserInfo>(describe_user(key.first, key.second));
    const std::scoped_lock lock(loop_mutex);
    if (loop != nullptr) loop->post([self = shared_from_this(), key, info] { self->answer(key, info); });
  }

  void answer(Key key, const std::shared_ptr<const UserInfo>& info) {
    // Found anew each time, since a callback may change the table or destroy the directory.
    for (auto found = entries.find(key); found != entries.end() && !found->second.waiting.empty();
         found = entries.find(key)) {
      auto& entry = found->second;
      entry.info = info;
      entry.expiry = Clock::now() + (info->known ? kKeepKnown : kKeepUnknown);
      const auto on_user = std::move(entry.waiting.front());
      entry.waiting.pop_front();
      const bool last = entry.waiting.empty();
      on_user(info);
      if (last) return;
    }
  }

  void forget_before(Clock::time_point moment) {
    std::erase_if(entries,
                  [&](const auto& item) { return item.second.waiting.empty() && item.second.expiry < moment; });
  }

  std::mutex loop_mutex;
  Loop* loop = nullptr;  // Null once the directory is gone.
  std::map<Key, Entry> entries;
  Clock::time_point next_sweep;
};

UserDirectory::UserDirectory(Loop& loop) : state_(std::make_shared<State>()) { state_->loop = &loop; }

UserDirectory::~UserDirectory() {
  state_->entries.clear();
  const std::scoped_lock lock(state_->loop_mutex);
  state_->loop = nullptr;
}

void UserDirectory::look_up(UserId uid, GroupId gid, OnUser on_user) {
  const auto now = Clock::now();
  if (now > state_->next_sweep) {
    state_->forget_before(now);
    state_->next_sweep = now + kKeepKnown;
  }
  auto& entry = state_->entries[{uid, gid}];
  if (entry.waiting.empty() && entry.info && now < entry.expiry) return on_user(std::shared_ptr(entry.info));
  entry.waiting.push_back(std::move(on_user));
  if (entry.waiting.size() == 1) state_->start({uid, gid});
}

void UserDirectory::forget_all() { state_->forget_before(Clock::time_point::max()); }

}  // namespace sluice::net
