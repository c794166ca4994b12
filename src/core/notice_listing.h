// The events that a reader wants and may see, a page at a time.
#pragma once

#include "core/journal.h"
#include "core/privacy.h"

namespace sluice::core {

class NoticeListing {
 public:
  // Looks at no more than this many entries for one page.
  static constexpr std::uint64_t kEntriesPerPage = 1024;

  NoticeListing(Sight sight, UserId caller, std::shared_ptr<const wire::NoticeQuery> query);

  // Goes on from the last page, and no further than the serial `durable`.
  wire::Notices next_page(const Journal& journal, std::uint64_t durable);
  // For a reader who has a place: it stays there.
  wire::Notices empty_page() const { return {.reached = place_.value_or(wire::StreamPlace{})}; }
  // Whether next_page() has a whole page to look at, or must tell the reader where it stands.
  bool is_due(const Journal& journal, std::uint64_t durable) const;
  bool is_behind(std::uint64_t durable) const { return !place_ || place_->serial < durable; }

 private:
  wire::StreamGap gap_in(const Journal& journal, std::uint64_t durable) const;
  bool passes(const Journal::Entry& entry) const;
  bool passes(const Journal::OfJob& job) const;

  Sight sight_;
  UserId caller_;
  std::shared_ptr<const wire::NoticeQuery> query_;
  std::optional<wire::StreamPlace> place_;
};

}  // namespace sluice::core
