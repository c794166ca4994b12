#include "documents/history_stream.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <queue>
#include <tuple>

#include "model/extern_step.h"
#include "wire/codec.h"
#include "wire/packed_job.h"

namespace sluice::documents {
namespace {

// Attempts come by key, and an array's task gets its key when it starts. So a task is listed with its array unless this
// many other attempts lie between, of which a big one counts once for each kilobyte. docs/limits.md states it.
constexpr std::size_t kAttemptsHeld = 32'768;

// Still encoded, which takes a tenth of the memory.
struct Held {
  ListingPlace place;
  AttemptId attempt;
  std::shared_ptr<const HistoryPage> page;
  const HistoryRow* row;
  std::size_t weight;
  bool operator>(const Held& other) const { return std::tie(place, attempt) > std::tie(other.place, other.attempt); }
};

class Sorter {
 public:
  Sorter(bool with_steps, AttemptOrder order, const std::function<void(Attempt)>& visit)
      : with_steps_(with_steps), sorts_(order == AttemptOrder::Listing), visit_(visit) {}

  Result<> add(HistoryPage sent) {
    const auto page = std::make_shared<const HistoryPage>(std::move(sent));
    std::size_t specs = 0;
    for (const auto& row : page->rows) {
      if (row.spec >= page->specs.size()) return fail(ErrorCode::Malformed, "a job lacks its options");
      std::size_t bytes = row.record.size() + (row.spec == specs ? page->specs[specs++].size() : 0);
      for (const auto& step : row.steps) bytes += step.size();
      Held held{sorts_ ? row.place : ListingPlace{}, row.attempt, page, &row, 1 + bytes / 1024};
      weight_ += held.weight;
      if (in_order_.empty() || held > in_order_.back()) {
        in_order_.push_back(std::move(held));
      } else {
        late_.push(std::move(held));
      }
    }
    return release(sorts_ ? kAttemptsHeld : 0);
  }

  Result<> release(std::size_t keep) {
    while (weight_ > keep) {
      if (late_.empty() || (!in_order_.empty() && late_.top() > in_order_.front())) {
        SLUICE_TRY(pass_on(in_order_.front()));
        in_order_.pop_front();
      } else {
        SLUICE_TRY(pass_on(late_.top()));
        late_.pop();
      }
    }
    return {};
  }

 private:
  // An array's tasks have the same one.
  Result<> decode_spec(const Held& held) {
    const std::string& bytes = held.page->specs[held.row->spec];
    if (spec_ && bytes == spec_bytes_) return {};
    auto spec = wire::decode_spec(bytes);
    if (!spec) return fail(spec.error());
    spec_ = std::move(*spec);
    spec_bytes_ = bytes;
    return {};
  }

  Result<> pass_on(const Held& held) {
    weight_ -= held.weight;
    SLUICE_TRY(decode_spec(held));
    auto job = wire::decode_with_spec(held.row->record, spec_);
    if (!job) return fail(job.error());
    Attempt attempt{std::move(*job)};
    auto& steps = attempt.steps;
    if (auto batch = with_steps_ ? batch_step_of(*attempt.job) : std::nullopt) steps.push_back(std::move(*batch));
    if (auto whole = with_steps_ ? extern_step_of(*attempt.job) : std::nullopt) steps.push_back(std::move(*whole));
    for (const auto& bytes : held.row->steps) {
      auto step = wire::decode<StepRecord>(bytes);
      if (!step) return fail(step.error());
      steps.push_back(std::move(*step));
    }
    if (steps.size() > 1)
      std::ranges::stable_partition(steps, [](const auto& step) { return step.id >= kInteractiveStep; });
    visit_(std::move(attempt));
    return {};
  }

  bool with_steps_;
  bool sorts_;
  const std::function<void(Attempt)>& visit_;
  std::deque<Held> in_order_;
  std::priority_queue<Held, std::vector<Held>, std::greater<>> late_;
  std::size_t weight_ = 0;
  std::string spec_bytes_;
  std::shared_ptr<const JobSpec> spec_;
};

// Gives the last row of `page` the steps that did not fit on it.
Result<> complete(wire::Client& client, HistoryPage& page) {
  while (page.more_steps && !page.rows.empty()) {
    auto rest = wire::Client::as<HistoryPage>(client.receive_page());
    if (!rest) return fail(rest.error());
    auto& steps = page.rows.back().steps;
    for (auto& row : rest->rows) std::ranges::move(row.steps, std::back_inserter(steps));
    page.more_steps = rest->more_steps;
    page.more = rest->more;
  }
  return {};
}

}  // namespace

Result<> stream_history(wire::Client& client, HistoryQuery query, const std::function<bool()>& on_answer,
                        const std::function<void(Attempt)>& visit, AttemptOrder order) {
  std::optional<Sorter> sorter;
  for (bool asked = false, more = true; more;) {
    auto page = wire::Client::as<HistoryPage>(asked ? client.receive_page() : client.exchange(query));
    const auto whole = page ? complete(client, *page) : fail(page.error());
    if (!whole && ((!asked && !page) || whole.error().code != ErrorCode::Unreachable)) return whole;
    asked = whole.has_value();
    if (!asked) continue;
    if (!on_answer()) return {};
    more = page->more;
    if (!page->rows.empty()) query.after = page->rows.back().attempt;
    if (!sorter) sorter.emplace(page->with_steps, order, visit);
    SLUICE_TRY(sorter->add(std::move(*page)));
  }
  return sorter->release(0);
}

}  // namespace sluice::documents
