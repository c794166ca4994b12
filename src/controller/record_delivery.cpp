// AccountingStorageExternalHost: records go out as sacct would read them, a batch at a time.
#include "controller/history.h"
#include "controller/peers.h"
#include "core/sent_records.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kJobsPerBatch = 2048;

}  // namespace

void Peers::deliver_records(const std::string& name) {
  Delivery& delivery = lines_.at(name).delivery;
  if (delivery.batch != 0 || clusters_->unsent.empty()) return;
  const auto entries = core::entries_for(*clusters_, clusters_->linked.at(name));
  if (entries.empty()) return;
  delivery = {core::next_serial(state(), serials_), entries.front()};
  HistoryQuery query{.all_attempts = true, .with_steps = true, .all_users = true};
  for (const auto& [key, job] : clusters_->unsent.at(delivery.entry)) {
    if (delivery.jobs.size() == kJobsPerBatch) break;
    delivery.jobs.push_back(job);
    query.filter.jobs.push_back({job.id});
  }
  // An operator sees every job, and no script or variable in a submit line.
  const core::Actor reader{.identity = {.uid = static_cast<UserId>(-1)}, .is_operator = true};
  HistoryScan::start(service_.engine, reader, std::move(query),
                     [this, name, batch = delivery.batch](const auto& scan) { deliver_page(name, batch, scan); });
}

void Peers::deliver_page(const std::string& name, std::uint64_t batch, const std::shared_ptr<HistoryScan>& scan) {
  service_.engine.in_background(
      [&host = service_.host, scan] { return scan->next_page(*host.history); },
      [this, name, batch, scan](Result<HistoryPage> page) {
        const auto line = lines_.find(name);
        if (line == lines_.end() || line->second.delivery.batch != batch) return;
        if (!page) {
          line->second.delivery = {};
          return log::error("cannot read records for cluster {}: {}", name, describe(page.error()));
        }
        const bool more = page->more;
        send(line->second.link, wire::Delivery{std::move(*page), more ? 0 : batch});
        if (more) service_.engine.when_durable([this, name, batch, scan] { deliver_page(name, batch, scan); });
      });
}

void Peers::take_delivery(const std::string& name, const wire::Delivery& delivery) {
  Line& line = lines_.at(name);
  const auto stored = core::store_delivery(state(), name, delivery.page, line.last_received);
  if (!stored) return lose(name, format("its records cannot be stored: {}", describe(stored.error())));
  if (delivery.batch != 0) send(line.link, wire::Delivered{delivery.batch});
}

void Peers::note_delivered(const std::string& name, std::uint64_t batch) {
  Delivery& delivery = lines_.at(name).delivery;
  if (batch == 0 || delivery.batch != batch) return;
  core::note_delivered(state(), delivery.entry, delivery.jobs);
  if (std::exchange(delivery, {}).jobs.size() == kJobsPerBatch) deliver_records(name);
}

}  // namespace sluice::controller
