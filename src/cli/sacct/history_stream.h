// The answer to a HistoryQuery as a stream, in the order of a listing and in bounded memory.
#pragma once

#include <functional>
#include <vector>

#include "cli/client.h"

namespace sluice::cli::sacct {

struct Attempt {
  JobPtr job;
  std::vector<StepRecord> steps;  // The batch step and the other special ones first.
};

// If the connection breaks, it goes on from where it was. `on_answer` is called as each page comes, and may end the
// stream by returning false.
Result<> stream_history(Client& client, HistoryQuery query, const std::function<bool()>& on_answer,
                        const std::function<void(Attempt)>& visit);

}  // namespace sluice::cli::sacct
