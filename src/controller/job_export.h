// Sends finished jobs to BigQuery. A job is noted in the commit that finishes it, and the note is deleted once its rows
// have arrived. So no crash or outage loses a row, though one may repeat it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "controller/engine.h"

namespace sluice::cloud {
class JobsTable;
}

namespace sluice::controller {

class HistoryScan;

struct UnexportedJob {
  JobId id = 0;
  JobKey key = JobKey::None;
};

struct UnexportedJobs {
  std::vector<UnexportedJob> jobs;
};

class JobExport {
 public:
  JobExport(Host& host, Engine& engine) : host_(host), engine_(engine) {}
  ~JobExport();

  Result<> restore(const std::vector<NamedRecord>& stored);
  void note(std::span<const JobPtr> transitions);
  // Also after a reconfigure, which may have mended the settings.
  void send_soon();

 private:
  struct Round;

  void remember(std::span<const UnexportedJob> jobs);
  void send();
  void read(const std::shared_ptr<Round>& round, const std::shared_ptr<HistoryScan>& scan);
  void insert(const std::shared_ptr<Round>& round);
  void conclude(const Round& round, std::span<const UnexportedJob> refused);
  void wait_after(const std::string& failure);

  Host& host_;
  Engine& engine_;
  std::map<std::uint64_t, UnexportedJobs> notes_;  // By serial.
  bool sending_ = false;
  std::int64_t patience_ms_ = 0;
  net::Handle timer_;
  std::shared_ptr<cloud::JobsTable> table_;
  std::optional<Worker> worker_;
};

}  // namespace sluice::controller
