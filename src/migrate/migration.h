// Reads a running Slurm cluster, and brings what it has into a store.
#pragma once

#include <string>
#include <vector>

#include "importer/import.h"
#include "migrate/queue.h"
#include "migrate/slurm.h"
#include "model/reservation.h"

namespace sluice::migrate {

struct Survey {
  std::vector<std::string> record_files;
  std::string delimiter;
  std::vector<EditReservation> reservations;
  Queue queue;
  JobId next_job_id = 0;
  std::vector<std::string> left_behind;  // In sentences.
};

// History from `since` on.
Result<Survey> survey(const Slurm& slurm, Instant since);

struct Outcome {
  importer::Progress records;
  std::size_t reservations = 0;
  std::size_t jobs = 0;
  std::size_t here_already = 0;
  std::vector<JobId> to_release;  // Those that only the migration holds.
  std::vector<std::string> doubts;
  std::vector<std::string> left_behind;
};

// One transaction, which passes over what the store has already. No controller may have the store.
Result<Outcome> bring(const Survey& found, importer::Import task);

}  // namespace sluice::migrate
