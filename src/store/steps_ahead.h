// A listing asks for the steps of one attempt after another. With a server each would be a round trip, so this reads on
// past the attempt that is wanted. It holds for one transaction.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/step.h"
#include "store/database.h"

namespace sluice::store {

class StepsAhead {
 public:
  // Appends all steps of the attempt. False, with none appended, if they are too many or exceed `most_bytes`.
  Result<bool> take(Database& database, AttemptId attempt, std::size_t most_bytes, std::vector<std::string>& steps);

 private:
  struct Stored {
    AttemptId attempt;
    std::string record;
  };
  static constexpr std::int64_t kFewestRows = 4;
  static constexpr std::int64_t kMostRows = 512;

  bool has_all_of(AttemptId attempt) const;
  Result<> read_from(Database& database, AttemptId attempt);

  AttemptId from_;
  std::vector<Stored> rows_;
  bool has_last_row_ = false;
  std::int64_t limit_ = kFewestRows;
  int uses_ = 0;  // Of these rows.
};

}  // namespace sluice::store
