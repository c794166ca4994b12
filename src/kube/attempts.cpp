#include "kube/attempts.h"

#include <algorithm>
#include <utility>

#include "log/log.h"

namespace sluice::kube {
namespace {

constexpr Milliseconds kFirstPause = 200;
constexpr Milliseconds kLongestPause = 10'000;

}  // namespace

bool Attempts::run(const std::string& subject, const std::function<Result<>()>& work) {
  if (const auto last = failures_.find(subject); last != failures_.end()) {
    last->second.is_current = true;
    if (now_ms() < last->second.retry_time) return false;
  }
  const auto outcome = work();
  if (outcome) {
    failures_.erase(subject);
    return true;
  }
  auto& failure = failures_[subject];
  const auto& error = outcome.error();
  const auto message = error.detail.empty() ? describe(error) : error.detail;
  if (std::exchange(failure.message, message) != message) log::warning("{}: {}", subject, message);
  failure.pause = std::clamp(failure.pause * 2, kFirstPause, kLongestPause);
  failure.retry_time = now_ms() + failure.pause;
  return false;
}

std::string Attempts::fault(std::string_view lead) const {
  for (auto next = failures_.lower_bound(lead); next != failures_.end() && next->first.starts_with(lead); ++next) {
    if (next->second.is_current) return format("{}: {}", next->first, next->second.message);
  }
  return {};
}

Milliseconds Attempts::end_round(Milliseconds latest) {
  std::erase_if(failures_, [](const auto& entry) { return !entry.second.is_current; });
  for (auto& [subject, failure] : failures_) {
    failure.is_current = false;
    latest = std::min(latest, failure.retry_time);
  }
  return latest;
}

}  // namespace sluice::kube
