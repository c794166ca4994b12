// The answer to a HistoryQuery as a stream, in the order of a listing and in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "wire/client.h"

namespace sluice::documents {

struct Attempt {
  JobPtr job;
  std::vector<StepRecord> steps;  // The batch step and the other special ones first.
};

enum class AttemptOrder : std::uint8_t {
  Listing,
  Key,  // As they come, so that HistoryQuery::after can take up the stream anywhere.
};

// If the connection breaks, it goes on from where it was. `on_answer` is called as each page comes, and may end the
// stream by returning false.
Result<> stream_history(wire::Client& client, HistoryQuery query, const std::function<bool()>& on_answer,
                        const std::function<void(Attempt)>& visit, AttemptOrder order = AttemptOrder::Listing);

}  // namespace sluice::documents
