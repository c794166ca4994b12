// One step of making a node ready for a job, and of undoing that. node/stages.cpp lists them in order.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "wire/node_link.h"
#include "wire/supervisor.h"

namespace sluice::node {

class Job;
struct Services;

// One object serves all jobs. A job is prepared at its launch on its batch node and under PrologFlags=Alloc, and
// elsewhere at its first step. Every node cleans up, in reverse order, once the job's last process there has gone.
class Stage {
 public:
  // Call it once: at once, or later from the loop. The job stays until then. StageFailure::stage is filled in, and
  // is the owner and the cause of the hold for any `drain_reason`.
  using Done = std::function<void(std::optional<StageFailure>)>;

  virtual ~Stage() = default;
  virtual std::string_view name() const = 0;
  // Before any job, if this node has ever been welcomed; then at each registration and reconfigure.
  virtual void configure(const wire::Welcome& /*welcome*/) {}
  virtual bool applies_to(const Job& job) const = 0;

  // If the daemon restarts before `done`, or just after, the next one makes the same call again.
  virtual void prepare(const Job& /*job*/, const Done& done) { done({}); }
  // For a job that it applies to or has begun to prepare, so prepare() may have failed or never run.
  virtual void clean_up(const Job& /*job*/, const Done& done) { done({}); }
  // The daemon has restarted, and an earlier one had prepared the job and not yet cleaned up.
  virtual void recover(const Job& /*job*/) {}
  // Just before the script or a step of a job that it has prepared goes to its supervisor.
  virtual void equip(const Job& /*job*/, wire::StartWork& /*work*/) {}
};

}  // namespace sluice::node
