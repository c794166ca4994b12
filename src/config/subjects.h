// Gives a line to problems of slurm.conf that were found only once all was read. Their messages start with their
// subject: a key, "node NAME" or "partition NAME".
#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/reader.h"

namespace sluice::config {

class Subjects {
 public:
  void add(const Entry& entry);
  void place(std::vector<Problem>& problems, const Report& report);

 private:
  const Place* find(std::string_view message);

  std::map<std::string, Place> places_;
  std::vector<std::pair<std::string, Place>> node_lists_;  // Expanded only if a problem needs that.
};

}  // namespace sluice::config
