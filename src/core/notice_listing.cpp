#include "core/notice_listing.h"

#include <algorithm>

namespace sluice::core {
namespace {

using NodeSubject = std::shared_ptr<const Journal::OfNode>;

// A record of several tasks may have any of them.
bool is_named(const JobRef& ref, const wire::JobChange& job) {
  if (ref.het_offset) return ref.id == job.het_leader && ref.het_offset == job.part;
  if (!ref.tasks.empty()) return ref.id == job.array_id && (!job.part || ref.tasks.contains(*job.part));
  return ref.id == job.id || ref.id == job.array_id || ref.id == job.het_leader;
}

bool names_jobs(const wire::NoticeFilter& filter) {
  return !filter.jobs.empty() || !filter.users.empty() || filter.mine;
}

wire::Notice notice_of(std::uint64_t serial, const Journal::Entry& entry) {
  wire::Notice notice{serial, entry.time, entry.kind};
  if (const auto* job = std::get_if<Journal::OfJob>(&entry.subject)) {
    notice.job = job->change;
    notice.owner = *job->cohort;
  }
  if (const auto* node = std::get_if<NodeSubject>(&entry.subject)) notice.node = (*node)->standing;
  return notice;
}

}  // namespace

NoticeListing::NoticeListing(Sight sight, UserId caller, std::shared_ptr<const wire::NoticeQuery> query)
    : sight_(std::move(sight)), caller_(caller), query_(std::move(query)), place_(query_->after) {}

wire::StreamGap NoticeListing::gap_in(const Journal& journal, std::uint64_t durable) const {
  if (!place_) return wire::StreamGap::None;
  if (place_->stream != journal.stream() || place_->serial > durable) return wire::StreamGap::OtherStream;
  return place_->serial < std::min(journal.dropped(), durable) ? wire::StreamGap::TooOld : wire::StreamGap::None;
}

bool NoticeListing::is_due(const Journal& journal, std::uint64_t durable) const {
  return !place_ || gap_in(journal, durable) != wire::StreamGap::None || durable - place_->serial >= kEntriesPerPage;
}

wire::Notices NoticeListing::next_page(const Journal& journal, std::uint64_t durable) {
  wire::Notices page{.gap = gap_in(journal, durable)};
  if (!place_ || page.gap != wire::StreamGap::None) place_ = {journal.stream(), durable};
  for (const auto last = std::min(durable, place_->serial + kEntriesPerPage); place_->serial < last;) {
    const auto& entry = journal.at(++place_->serial);
    if (passes(entry)) page.all.push_back(notice_of(place_->serial, entry));
  }
  page.reached = *place_;
  page.caught_up = place_->serial == durable;
  return page;
}

bool NoticeListing::passes(const Journal::Entry& entry) const {
  const auto& filter = query_->filter;
  if (!filter.kinds.empty() && std::ranges::count(filter.kinds, entry.kind) == 0) return false;
  const bool wants_all = !names_jobs(filter) && filter.nodes.empty();
  if (const auto* job = std::get_if<Journal::OfJob>(&entry.subject)) {
    return (wants_all || names_jobs(filter)) && passes(*job);
  }
  if (const auto* node = std::get_if<NodeSubject>(&entry.subject)) {
    return !sight_.hidden().events && sight_.sees_node((*node)->mcs_label) &&
           (wants_all || std::ranges::binary_search(filter.nodes, (*node)->standing.name));
  }
  return wants_all;
}

bool NoticeListing::passes(const Journal::OfJob& job) const {
  const auto& filter = query_->filter;
  const auto& owner = *job.cohort;
  const auto is_owner = [&](const std::string& user) {
    return user == owner.user || parse_number<UserId>(user) == owner.uid;
  };
  const auto names_it = [&](const JobRef& ref) { return is_named(ref, job.change); };
  return sight_.sees_job(owner.uid, owner.account, owner.mcs_label) && (!filter.mine || owner.uid == caller_) &&
         (filter.users.empty() || std::ranges::any_of(filter.users, is_owner)) &&
         (filter.jobs.empty() || std::ranges::any_of(filter.jobs, names_it));
}

}  // namespace sluice::core
