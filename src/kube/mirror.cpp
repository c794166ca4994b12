#include "kube/mirror.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "log/log.h"

namespace sluice::kube {
namespace {

// Small pages keep the memory small.
constexpr int kPageSize = 100;
constexpr Milliseconds kFirstRetry = 200;
constexpr Milliseconds kLongestRetry = 5000;

Result<std::uint64_t> list_all(Api& api, const Kind& kind, const std::string& selector, const Follower& follower) {
  for (std::string next;;) {
    const auto page = api.list(kind, format("{}&limit={}&continue={}", selector, kPageSize, net::url_escaped(next)));
    if (!page) return fail(page.error());
    for (const auto& object : (*page)["items"].items()) follower.on_object(object, version_of(*page), false);
    next = page->at("metadata.continue").text();
    if (!next.empty()) continue;
    follower.on_list_end(version_of(*page));
    return version_of(*page);
  }
}

// `version` is the last that was seen, or 0 if the objects must be listed.
Result<> resume(Api& api, const Kind& kind, const std::string& selector, const Follower& follower,
                std::uint64_t& version) {
  if (version == 0) {
    const auto listed = list_all(api, kind, selector, follower);
    if (!listed) return fail(listed.error());
    version = *listed;
  }
  return api.watch(kind, format("{}&resourceVersion={}", selector, version), [&](const Json& event) {
    version = version_of(event["object"]);
    if (event["type"] != "BOOKMARK") follower.on_object(event["object"], version, event["type"] == "DELETED");
  });
}

}  // namespace

void Bell::ring() {
  const std::scoped_lock lock(mutex_);
  has_rung_ = true;
  rung_.notify_one();
}

void Bell::wait_until(Milliseconds time) {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, std::chrono::milliseconds(time - now_ms()), [this] { return has_rung_; });
  has_rung_ = false;
}

std::uint64_t version_of(const Json& object) {
  return parse_number<std::uint64_t>(object.at("metadata.resourceVersion").text()).value_or(0);
}

void follow(Api& api, const Kind& kind, const std::string& selector, const Follower& follower) {
  std::uint64_t version = 0;
  std::string complaint;
  for (Milliseconds pause = 0; api.pause(pause);) {
    const auto start = now_ms();
    const auto outcome = resume(api, kind, selector, follower, version);
    const bool has_lasted = now_ms() - start > kLongestRetry;
    pause = has_lasted ? 0 : std::clamp(pause * 2, kFirstRetry, kLongestRetry);
    if (has_lasted) complaint.clear();
    if (failed_with(outcome, kExpired)) {
      log::info("the watch of {} has expired, so they are listed again", kind.plural);
      version = 0;
    } else if (!outcome && !api.has_hung_up() && std::exchange(complaint, outcome.error().detail) != complaint) {
      log::warning("cannot follow {}: {}", kind.plural, complaint);
    }
  }
}

}  // namespace sluice::kube
