// Carries out the core's calls on Compute Engine. All of it blocks, and any number of threads may share it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "model/cloud_calls.h"

namespace sluice::cloud {

struct ClusterIdentity {
  std::string name;
  std::string authority_key;  // Its start marks what the cluster owns, which its name alone would not.
  std::string address;        // That VMs dial.
};

// How far one call has come. Null at first.
struct Progress;

struct Turn {
  std::optional<CloudResult> result;
  std::optional<std::int64_t> again_ms;  // It is not over: carry it out again then, with the same Progress.
};

// What a VM has published of the secret that it joins with.
struct Proof {
  std::string digest;
  std::string vm;  // Names that VM for all time.
  bool is_login = false;
};

class Project;

class ComputeEngine {
 public:
  ComputeEngine(std::shared_ptr<const CloudSettings> settings, ClusterIdentity identity);
  ~ComputeEngine();

  const std::shared_ptr<const CloudSettings>& settings() const;
  Turn carry_out(const CloudCall& call, std::shared_ptr<Progress>& progress);
  // Unreachable means that it is worth asking again.
  Result<Proof> read_proof(const VmAddress& vm, std::uint32_t worker);
  // The same for a VM of that name that was made elsewhere, for a set that lets it join.
  Result<Proof> find_proof(const std::string& name);
  // Calls in progress and later ones fail.
  void hang_up();

 private:
  std::unique_ptr<Project> project_;
};

// What a VM of the set runs as root at each boot. It holds no secret.
struct StartupExtras {
  std::string template_script;
  std::optional<std::uint32_t> first_host;  // Of a TPU slice: its position in the set.
};
std::string startup_script(const CloudSettings& cloud, const CloudNodeSet& set, const ClusterIdentity& cluster,
                           const StartupExtras& extras = {});

}  // namespace sluice::cloud
