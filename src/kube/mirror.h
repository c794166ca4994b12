// A copy of the objects of one kind, which a thread keeps current by listing and watching.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/poller.h"
#include "kube/api.h"

namespace sluice::kube {

// Wakes the operator's thread.
class Bell {
 public:
  void ring();
  void wait_until(Milliseconds time);

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

// Resource versions are compared as numbers, so that a late event cannot undo what a write has answered.
std::uint64_t version_of(const Json& object);

struct Follower {
  // `version` is that of the event or list.
  std::function<void(const Json& object, std::uint64_t version, bool is_gone)> on_object;
  // After all objects of a list. Any that was last seen before `version` is gone.
  std::function<void(std::uint64_t version)> on_list_end;
};
// Until the Api hangs up.
void follow(Api& api, const Kind& kind, const std::string& selector, const Follower& follower);

// Of each object it keeps only an Item, which is made from its JSON.
template <class Item>
class Mirror {
 public:
  using Items = std::map<std::string, Item, std::less<>>;

  Mirror(Api& api, Bell& bell, const Kind& kind, std::string selector)
      : thread_([this, &api, &bell, &kind, selector = std::move(selector)] {
          const auto tell = [&](Change change) {
            const std::scoped_lock lock(mutex_);
            changes_.push_back(std::move(change));
            bell.ring();
          };
          follow(api, kind, selector,
                 {[&](const Json& object, std::uint64_t version, bool is_gone) {
                    tell(change_of(object, version, is_gone));
                  },
                  [&](std::uint64_t version) { tell({.version = version}); }});
        }) {}

  // The rest is for the operator's thread. Whether an item has changed: most events change nothing that is kept.
  bool catch_up() {
    std::unique_lock lock(mutex_);
    auto changes = std::exchange(changes_, {});
    lock.unlock();
    for (auto& change : changes) change.name.empty() ? end_list(change.version) : take(std::move(change));
    return std::exchange(has_changed_, false);
  }
  bool is_filled() const { return is_filled_; }
  const Items& items() const { return items_; }
  const Item* find(std::string_view name) const {
    const auto found = items_.find(name);
    return found == items_.end() ? nullptr : &found->second;
  }
  // What a write has answered, ahead of its event.
  void note(const Json& object) { take(change_of(object, version_of(object), false)); }
  void forget(const std::string& name) { has_changed_ |= items_.erase(name) != 0; }

 private:
  struct Change {
    std::string name;  // Empty at the end of a list.
    std::uint64_t version = 0;
    std::optional<Item> item;
  };

  static Change change_of(const Json& object, std::uint64_t version, bool is_gone) {
    return {object.at("metadata.name").text(), version, is_gone ? std::nullopt : std::optional(Item(object))};
  }

  void take(Change change) {
    auto& version = versions_[change.name];
    if (change.version < version) return;
    version = change.version;
    const auto* former = find(change.name);
    has_changed_ |= former == nullptr || change.item != *former;
    if (change.item) return void(items_.insert_or_assign(change.name, std::move(*change.item)));
    items_.erase(change.name);
    versions_.erase(change.name);
  }

  void end_list(std::uint64_t version) {
    std::erase_if(items_, [&](const auto& entry) { return versions_[entry.first] < version; });
    std::erase_if(versions_, [&](const auto& entry) { return !items_.contains(entry.first); });
    is_filled_ = has_changed_ = true;
  }

  std::mutex mutex_;
  std::vector<Change> changes_;
  Items items_;
  std::map<std::string, std::uint64_t> versions_;
  bool is_filled_ = false;
  bool has_changed_ = false;
  std::jthread thread_;
};

}  // namespace sluice::kube
