// AccountingStorageExternalHost. A job is noted in the commit that finishes it, and stays noted until the other cluster
// has stored it. There its records lie in history under keys of the sender's, so that a repeat only replaces them.
#pragma once

#include "core/clusters.h"
#include "model/foreign_keys.h"

namespace sluice::core {

struct KeyRange {
  JobKey first = JobKey::None;
  JobKey end = JobKey::None;
};

Result<> restore_sent_records(State& state, const std::vector<NamedRecord>& stored);

void note_unsent(State& state, const JobRecord& finished);
// The entries of AccountingStorageExternalHost that mean that cluster, and have jobs waiting.
std::vector<std::string> entries_for(const Clusters& clusters, const wire::LinkedCluster& link);
// Those that mean no link, and have jobs waiting.
std::vector<std::string> unlinked_entries(const Clusters& clusters);
// Returns whether that entry had any.
bool drop_unsent(State& state, std::string_view entry);
void note_delivered(State& state, const std::string& entry, const std::vector<wire::UnsentJob>& jobs);

// `last` is the attempt that a row with only steps continues.
Result<> store_delivery(State& state, const std::string& sender, const HistoryPage& page, AttemptId& last);
// Empty if it has sent none.
KeyRange keys_sent_by(const State& state, std::string_view sender);

}  // namespace sluice::core
