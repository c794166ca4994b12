#include "core/limit_listing.h"

#include <array>

#include "core/policy.h"
#include "core/shares.h"

namespace sluice::core {
namespace {

using accounting::Holder;
using accounting::Tally;
using accounting::TallyId;

constexpr std::size_t kBytesPerPage = 128 << 10;
constexpr int kRecordsPerPage = 4096;

std::string text_of(std::optional<std::uint64_t> limit, std::string_view unset = "") {
  return limit ? std::to_string(*limit) : std::string(unset);
}

std::string text_of(const TresList& list) { return to_string(list, TresOrder::ById, TresSizes::Plain); }

// "4(1)": a limit, or N, and what counts against it.
class Counts {
 public:
  Counts(State& state, TallyId id) : state_(state), books_(state.policy->books) {
    const auto* found = books_.meter.find(id);
    tally_ = found != nullptr ? found : &none_;
  }

  const Tally* operator->() const { return tally_; }
  double used(accounting::Slot slot) const { return books_.meter.used(*tally_, slot); }
  static std::string of(std::optional<std::uint32_t> limit, std::int64_t count) {
    return format("{}({})", text_of(limit, "N"), count);
  }
  static std::string if_set(std::optional<std::uint32_t> limit, std::int64_t count) {
    return limit ? of(limit, count) : "";
  }

  std::string of(const TresList& limits, accounting::Measure measure) const {
    std::string text;
    for (const auto& tres : tracked_) {
      accounting::Rule rule{.measure = measure, .tres = tres, .slot = books_.meter.slot_of(tres)};
      rule.tally = const_cast<Tally*>(tally_);
      const bool by_sum = rule.counts_nodes() && tally_->nodes.empty();
      const double level = by_sum ? tally_->flow(rule.slot).held : state_.policy->level_of(rule);
      // This runs some thirty times for each association, and format() would take most of the listing's time.
      if (!text.empty()) text += ',';
      text.append(to_string(tres)).append("=").append(text_of(find_count(limits, tres), "N"));
      text.append("(").append(std::to_string(static_cast<std::uint64_t>(level))).append(")");
    }
    return text;
  }

  std::string group_lines(const Quota& quota, std::string_view before_submitted) const {
    using enum accounting::Measure;
    return format(
        "    GrpJobs={} GrpJobsAccrue={}{}GrpSubmitJobs={} GrpWall={}({:.2f})\n    GrpTRES={}\n    GrpTRESMins={}\n"
        "    GrpTRESRunMins={}\n",
        of(quota.running_jobs, tally_->running), of(quota.accruing_jobs, tally_->accruing), before_submitted,
        of(quota.submitted_jobs, tally_->submitted), text_of(quota.wall_minutes, "N"), used(accounting::kWallSlot) / 60,
        of(quota.tres, Tres), of(quota.tres_minutes, Minutes), of(quota.tres_run_minutes, RunMinutes));
  }

  // `whose` is PA or PU.
  std::string member_lines(const Quota& quota, std::string_view whose) const {
    return format(
        "        MaxJobs{0}={1} MaxJobsAccrue{0}={2} MaxSubmitJobs{0}={3}\n        MaxTRES{0}={4}\n"
        "        MaxTRESRunMins{0}={5}\n",
        whose, of(quota.running_jobs, tally_->running), of(quota.accruing_jobs, tally_->accruing),
        of(quota.submitted_jobs, tally_->submitted), of(quota.tres, accounting::Measure::Tres),
        of(quota.tres_run_minutes, accounting::Measure::RunMinutes));
  }

 private:
  State& state_;
  accounting::Books& books_;
  const std::vector<Tres> tracked_ = all_tracked(*state_.config);
  Tally none_;
  const Tally* tally_;
};

std::string job_lines(const Limits& limits) {
  return format("MaxWallPJ={}\n    MaxTRESPJ={}\n    MaxTRESPN={}\n    MaxTRESMinsPJ={}\n    MinPrioThresh={}\n",
                text_of(limits.job.wall_minutes), text_of(limits.job.tres), text_of(limits.job.tres_per_node),
                text_of(limits.job.tres_minutes), text_of(limits.min_priority_threshold));
}

std::string association_text(State& state, const Association& association) {
  const Counts counts(state, {Holder::Association, association.id});
  const auto standing = state.policy->fair_share.of(association.id);
  const auto* parent = association.user.empty() ? state.directory.parent(association) : nullptr;
  const auto* user = state.directory.find_user(association.user);
  const auto limits = state.directory.effective_limits(association);
  return format(
      "ClusterName={} Account={} UserName={} Partition={} Priority={} ID={}\n"
      "    SharesRaw/Norm/Level/Factor={}/{:.2f}/{}/{:.2f}\n    UsageRaw/Norm/Efctv={:.2f}/{:.2f}/{:.2f}\n"
      "    ParentAccount={} DefAssoc={}\n{}    MaxJobs={} MaxJobsAccrue={} MaxSubmitJobs={} {}",
      state.config->node.cluster_name, association.account, association.user, association.partition,
      state.directory.effective_priority(association), association.id, association.shares, standing.normal_shares,
      standing.level_shares, standing.factor, counts.used(accounting::kBillingSlot), standing.normal_usage,
      standing.effective_usage, parent != nullptr ? format("{}({})", parent->account, parent->id) : "",
      user != nullptr && user->default_account == association.account ? "Yes" : "No",
      counts.group_lines(association.limits.group, "\n    "),
      Counts::if_set(limits.per_user.running_jobs, counts->running),
      Counts::if_set(limits.per_user.accruing_jobs, counts->accruing),
      Counts::if_set(limits.per_user.submitted_jobs, counts->submitted), job_lines(limits));
}

std::string qos_text(State& state, const Qos& qos) {
  const Counts counts(state, {Holder::Qos, 0, qos.id});
  return format("QOS={}({})\n    UsageRaw={:f}\n{}    {}    MinTRESPJ={}\n    PreemptMode={}\n    Priority={}\n",
                qos.name, qos.id, counts.used(accounting::kBillingSlot), counts.group_lines(qos.limits.group, " "),
                job_lines(qos.limits), text_of(qos.limits.job.min_tres),
                preempt_mode_name({qos.preempt_action.value_or(PreemptAction::Off), false, qos.preempts_within}),
                qos.priority);
}

}  // namespace

LimitListing::LimitListing(Sight sight, ListLimits request) : sight_(std::move(sight)), request_(std::move(request)) {
  for (auto* names : {&request_.accounts, &request_.users, &request_.qos}) *names = sorted_names(std::move(*names));
}

void LimitListing::add_heading(std::string& text) {
  constexpr std::array<std::string_view, End> kNames{"", "User", "Association", "QOS"};
  if (!std::exchange(has_heading_, true)) text += format("\n{} Records\n\n", kNames[part_]);
}

bool LimitListing::add_user(State& state, std::string& text) {
  constexpr std::array<std::string_view, 3> kLevels{"None", "Operator", "Administrator"};
  const auto next = state.directory.users().upper_bound(last_user_);
  if (!request_.with_users || next == state.directory.users().end()) return false;
  const auto& user = *next->second;
  last_user_ = user.name;
  if (user.deleted || !selects(request_.users, user.name) || !sight_.sees_user(user.name)) return true;
  add_heading(text);
  text += format("UserName={} DefAccount={} DefWckey={} AdminLevel={}\n", user.name, user.default_account,
                 user.default_wckey.empty() ? "(null)" : user.default_wckey,
                 kLevels.at(static_cast<std::size_t>(user.level)));
  return true;
}

bool LimitListing::add_association(State& state, std::string& text) {
  if (!request_.with_associations || next_ >= state.directory.associations().size()) return false;
  const auto* one = state.directory.association(next_++);
  if (one == nullptr || one->deleted || one->cluster != kOwnCluster || !selects(request_.accounts, one->account))
    return true;
  if (!sight_.sees_usage_of(one->user, one->account) || !sight_.sees(*one)) return true;
  if (!one->user.empty() && !selects(request_.users, one->user)) return true;
  add_heading(text);
  text += association_text(state, *one);
  return true;
}

// After the QOS itself come its accounts' tallies, and then its users'.
bool LimitListing::add_qos(State& state, std::string& text) {
  // A QOS's figures are sums over other users' jobs.
  if (sight_.hidden().usage) return false;
  if (!request_.with_qos || next_ >= state.directory.all_qos().size()) return false;
  const auto* qos = state.directory.qos(next_);
  if (qos == nullptr || qos->deleted || !selects(request_.qos, qos->name)) {
    ++next_;
    next_tally_ = 0;
    return true;
  }
  if (next_tally_ == 0) {
    add_heading(text);
    text += qos_text(state, *qos) + "    Account Limits\n";
    next_tally_ = TallyId{Holder::AccountInQos, 0, qos->id}.key();
  }
  const auto holder = TallyId::of(next_tally_).holder;
  const auto& tallies = state.policy->books.meter.tallies();
  const auto found = tallies.lower_bound(next_tally_);
  if (found == tallies.end() || found->second.id.holder != holder || found->second.id.qos != qos->id) {
    const bool users_follow = holder == Holder::AccountInQos;
    text += users_follow ? "    User Limits\n" : "";
    next_tally_ = users_follow ? TallyId{Holder::UserInQos, 0, qos->id}.key() : 0;
    next_ += users_follow ? 0 : 1;
    return true;
  }
  next_tally_ = found->first + 1;
  const auto id = found->second.id;
  if (holder == Holder::UserInQos) {
    if (sight_.hidden().users || !sight_.sees_jobs_of(id.id, {})) return true;
    text += format("      {}\n{}", id.id, Counts(state, id).member_lines(qos->limits.per_user, "PU"));
  } else if (const auto* account = state.directory.association(id.id)) {
    if (selects(request_.accounts, account->account) && sight_.sees_usage_of({}, account->account) &&
        sight_.sees(*account))
      text += format("      {}\n{}", account->account, Counts(state, id).member_lines(qos->per_account, "PA"));
  }
  return true;
}

LimitPage LimitListing::next_page(State& state) {
  if (part_ == Title && !has_present_shares(state)) return {.more = true};
  LimitPage page;
  if (part_ == Title) page.text = "Current Association Manager state\n";
  for (int count = 0; count < kRecordsPerPage && page.text.size() < kBytesPerPage && part_ != End; ++count) {
    if ((part_ == Users && add_user(state, page.text)) ||
        (part_ == Associations && add_association(state, page.text)) ||
        (part_ == Qualities && add_qos(state, page.text))) {
      continue;
    }
    part_ = static_cast<Part>(part_ + 1);
    has_heading_ = false;
    next_ = 0;
  }
  page.more = part_ != End;
  return page;
}

}  // namespace sluice::core
