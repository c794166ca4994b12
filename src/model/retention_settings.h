// A RetentionPolicy as the lines that "show config" has of it: only those of slurmdbd.conf that are set.
#pragma once

#include <vector>

#include "model/cluster.h"
#include "model/retention.h"

namespace sluice {

std::vector<Setting> settings_of(const RetentionPolicy& policy);
RetentionPolicy retention_in(const std::vector<Setting>& settings);

}  // namespace sluice
