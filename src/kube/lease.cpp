#include "kube/lease.h"

#include <tuple>

#include "base/text.h"

namespace sluice::kube {
namespace {

constexpr Seconds kDuration = 15;
constexpr Milliseconds kRenewDeadline = 10'000;
constexpr std::string_view kMemo = "sluice.hpc/memo";

}  // namespace

Result<> Lease::claim() {
  const auto start = now_ms();
  const auto found = api_.get(kLeases, name_);
  if (!found) return fail(found.error());
  const auto& present = *found;
  if (present["spec"] != last_["spec"]) last_change_ = now_ms();
  last_ = present;
  const auto holder = present.at("spec.holderIdentity").text();
  const bool has_lapsed = now_ms() - last_change_ > 1000 * present.at("spec.leaseDurationSeconds").number(kDuration);
  if (!holder.empty() && holder != identity_ && !has_lapsed) {
    held_until_ = 0;
    return fail(format("{} holds the lease", holder));
  }
  if (held_until_ == 0) set_memo(present.at("metadata.annotations")[kMemo].text());
  const auto now = timestamp(unix_microseconds());
  const auto wanted = present.with(shape(
      R"({"metadata": {"annotations": {$1: $2}},
          "spec": {"holderIdentity": $3, "leaseDurationSeconds": $4, "renewTime": $5, "acquireTime": $6}})",
      {kMemo, memo(), identity_, kDuration, now, only_if(holder != identity_, now)}));
  const auto written = api_.update(kLeases, wanted);
  if (!written) return fail(written.error());
  last_ = *written;
  held_until_ = start + kRenewDeadline;
  return {};
}

void Lease::release() {
  if (!is_held()) return;
  held_until_ = 0;
  const auto vacant =
      shape(R"({"metadata": {"annotations": {$1: $2}}, "spec": {"holderIdentity": ""}})", {kMemo, memo()});
  std::ignore = api_.update(kLeases, last_.with(vacant));
}

std::string Lease::memo() const {
  const std::scoped_lock lock(mutex_);
  return memo_;
}

void Lease::set_memo(std::string memo) {
  const std::scoped_lock lock(mutex_);
  memo_ = std::move(memo);
}

}  // namespace sluice::kube
