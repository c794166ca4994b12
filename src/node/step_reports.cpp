#include "node/step_reports.h"

namespace sluice::node {
namespace {

// Each message costs the controller a commit. A few go at once, so that squeue shows a step as soon as it runs; in a
// stream of steps the others wait for the end of the period.
constexpr int kMessagesInPeriod = 6;
constexpr std::int64_t kPeriodMs = 50;
constexpr std::size_t kRecordBytesInMessage = 4 << 20;

std::size_t rough_size(const StepRecord& record) {
  return sizeof record + record.submit_line.size() + record.node_list.size() + record.name.size() +
         record.srun_host.size();
}

}  // namespace

void StepReports::recover() {
  for (const NoteKey& key : journal_.keys(NoteKind::Report)) {
    if (auto record = journal_.get<StepRecord>(key)) owed_[key] = {std::move(*record)};
  }
}

void StepReports::add(AttemptId job, wire::RunNumber run, const std::vector<StepRecord>& records) {
  for (std::uint32_t part = 0; part < records.size(); ++part) {
    const NoteKey key{job, NoteKind::Report, run, part};
    if (is_over(records[part].state)) journal_.put(key, records[part]);
    owed_[key] = {records[part]};
    unsent_.push_back(key);
  }
  send_soon();
}

void StepReports::send_soon() {
  if (unsent_.empty() || sent_in_period_ >= kMessagesInPeriod) return;
  // Posted, so that the record of a step that ends its job goes with AttemptEnded alone.
  loop_.post([this] { send(); });
  if (++sent_in_period_ > 1) return;
  period_ = loop_.after(kPeriodMs, [this] {
    sent_in_period_ = 0;
    send_soon();
  });
}

void StepReports::send() {
  StepsChanged message;
  std::size_t bytes = 0;
  const auto send_message = [&] {
    message.serial = ++serial_;
    controller_.send(std::exchange(message, {}));
    bytes = 0;
  };
  for (const NoteKey& key : std::exchange(unsent_, {})) {
    const auto owed = owed_.find(key);
    if (owed == owed_.end() || owed->second.serial != 0) continue;
    owed->second.serial = serial_ + 1;
    bytes += rough_size(message.steps.emplace_back(owed->second.record));
    if (bytes > kRecordBytesInMessage) send_message();
  }
  if (!message.steps.empty()) send_message();
}

void StepReports::committed(std::uint64_t serial) {
  std::erase_if(owed_, [&](const auto& owed) {
    if (owed.second.serial == 0 || owed.second.serial > serial) return false;
    journal_.erase(owed.first);
    return true;
  });
}

void StepReports::repeat_all() {
  for (auto& [key, owed] : owed_) {
    owed.serial = 0;
    unsent_.push_back(key);
  }
  send();
}

std::vector<StepRecord> StepReports::take(AttemptId job) {
  std::vector<StepRecord> records;
  std::size_t bytes = 0;
  for (auto owed = owed_.lower_bound({job}); owed != owed_.end() && owed->first.attempt == job; ++owed) {
    bytes += rough_size(records.emplace_back(owed->second.record));
    if (bytes > kRecordBytesInMessage) {
      send();
      return {};
    }
  }
  forget(job);
  return records;
}

void StepReports::forget(AttemptId job) {
  auto owed = owed_.lower_bound({job});
  while (owed != owed_.end() && owed->first.attempt == job) owed = owed_.erase(owed);
}

}  // namespace sluice::node
