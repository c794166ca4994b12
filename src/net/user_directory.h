#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "net/loop.h"

namespace sluice::net {

struct UserInfo {
  UserId uid = 0;
  GroupId gid = 0;     // As asked.
  bool known = false;  // If not, `user` is the number.
  std::string user;
  std::string group;
  std::string home;
  std::string shell;
  GroupId primary_gid = 0;
  std::vector<GroupId> groups;  // Primary and supplementary, with `gid`.
  std::vector<std::string> group_names;
};

// These ask NSS and wait for it, so they are not for a loop.
UserInfo describe_user(UserId uid, GroupId gid);
std::optional<UserInfo> find_user(const std::string& name);  // Only with ids and names.
std::string user_name(UserId uid);
std::optional<GroupId> find_group(const std::string& name);

// Look-ups in NSS, which may be a slow LDAP server. Each runs on a short-lived thread, so it delays only those who wait
// for that user. Answers are kept for a minute.
class UserDirectory {
 public:
  using OnUser = std::function<void(const std::shared_ptr<const UserInfo>&)>;

  explicit UserDirectory(Loop& loop);
  ~UserDirectory();
  // Calls back at once if it has the answer, else on the loop, in the order asked.
  void look_up(UserId uid, GroupId gid, OnUser on_user);
  void forget_all();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sluice::net
