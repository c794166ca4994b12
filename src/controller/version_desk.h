// The versions that have been applied, and which configuration rules: the last of them, or the controller's own files.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "controller/origin.h"
#include "controller/service.h"
#include "core/transition.h"
#include "wire/versions.h"

namespace sluice::controller {

class VersionDesk {
 public:
  using OnReport = std::function<void(Result<wire::VersionReport>)>;

  explicit VersionDesk(Service& service);
  // Before the engine's: it makes Host::site the version in force, if there is one.
  Result<> restore(const std::vector<NamedRecord>& stored);

  // An apply calls back in the turn of its change.
  void plan(core::Actor actor, wire::VersionOrder order, OnReport then);
  void apply(core::Actor actor, wire::VersionOrder order, OnReport then);
  wire::VersionReport report(bool with_history);
  // Reads anew whatever rules, and calls back once that is in force.
  void reconfigure(std::function<void(Result<>)> then);

 private:
  struct Task;
  struct Candidate;
  static Result<Candidate> prepare(const Host& host, const Task& task);

  void begin(Task asked, OnReport then);
  Result<> choose_version(wire::VersionOrder& order) const;
  Result<wire::VersionReport> conclude(const Task& task, Candidate& candidate);
  void record(const Task& task, const Candidate& candidate, std::size_t changes);
  void add_entry(wire::VersionEntry entry, const Sources& sources);
  void serve_from(Site site);
  std::string version_for(const wire::VersionTaken& taken) const;
  std::uint64_t in_force() const { return book_.rules ? book_.entries.back().number : 0; }

  Service& service_;
  wire::VersionBook book_;
  // That of the core's configuration. Host::site follows only once a version is durable, since it outlasts a failure.
  std::shared_ptr<const Origin> origin_;
};

}  // namespace sluice::controller
