#include "node/care_reports.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "wire/care.h"

namespace sluice::node {
namespace {

std::optional<CareReport> noted_report(const Journal& journal, const NoteKey& key) {
  auto noted = journal.get<wire::FromNode>(key);
  auto* report = noted ? std::get_if<CareReport>(&*noted) : nullptr;
  return report != nullptr ? std::optional(std::move(*report)) : std::nullopt;
}

}  // namespace

void CareReports::hold(std::string owner, std::string cause, std::string reason) {
  const auto subject = format("hold {}", owner);
  send(subject, {HoldAsked{std::move(owner), std::move(cause), std::move(reason)}});
}

void CareReports::send(std::string_view subject, CareNews news) {
  for (const NoteKey& key : journal_.keys(NoteKind::Care, {})) {
    if (const auto owed = noted_report(journal_, key)) serial_ = std::max(serial_, owed->serial);
  }
  const wire::FromNode report = CareReport{++serial_, std::make_shared<CareNews>(std::move(news))};
  const auto index = static_cast<std::uint32_t>(std::hash<std::string_view>{}(subject));
  journal_.put({.kind = NoteKind::Care, .index = index}, report);
  controller_.send(report);
}

void CareReports::committed(std::uint64_t serial) {
  for (const NoteKey& key : journal_.keys(NoteKind::Care, {})) {
    const auto owed = noted_report(journal_, key);
    if (!owed || owed->serial == serial) journal_.erase(key);
  }
}

void CareReports::repeat_all() const {
  for (const NoteKey& key : journal_.keys(NoteKind::Care, {})) {
    if (const auto owed = noted_report(journal_, key)) controller_.send(*owed);
  }
}

}  // namespace sluice::node
