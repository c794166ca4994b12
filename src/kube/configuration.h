// Renders the cluster's files, checks them, and puts them in force as `sluice apply` does. A controller starts on a
// copy in a ConfigMap, which rules only until the first version, and around a restart for other start-up settings.
#pragma once

#include <optional>

#include "kube/world.h"
#include "model/versions.h"

namespace sluice::kube {

class Configuration {
 public:
  // The files for the ConfigMap. Unset while that and the controllers must stay as they are.
  std::optional<TextMap> prepare(World& world);
  // After prepare(). Empty once its files are in force; else what they wait for.
  std::string deliver(World& world);

 private:
  void render(const Blueprint& blueprint);
  Result<> apply(World& world) const;

  std::string inputs_;
  TextMap files_;
  Result<Sources> sources_;
  std::string message_;  // That the version of these files has.
  bool is_in_force_ = false;
};

}  // namespace sluice::kube
