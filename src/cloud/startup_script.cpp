#include <algorithm>

#include "base/hex.h"
#include "base/text.h"
#include "cloud/compute_engine.h"

namespace sluice::cloud {
namespace {

constexpr std::string_view kBody =
#include <startup.sh.inc>
    ;

std::string quoted(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

// The keys of its NodeName line. The set takes it in by the feature.
std::string definition_of(const CloudNodeSet& set) {
  if (set.kind != SetKind::SelfRegistering) return {};
  std::string features = set.name;
  std::string others;
  for (const auto& [key, value] : set.node_keys) {
    if (istarts_with(key, "Feature")) {
      features += "," + value;
    } else {
      others += format(R"( {}="{}")", key, value);
    }
  }
  return format("Features={}{}", features, others);
}

}  // namespace

std::string startup_script(const CloudSettings& cloud, const CloudNodeSet& set, const ClusterIdentity& cluster,
                           const StartupExtras& extras) {
  constexpr std::string_view kBucket = "gs://";
  const bool is_in_bucket = cloud.package.starts_with(kBucket);
  const std::pair<std::string_view, std::string> variables[] = {
      {"controller", cloud.controller_address.empty() ? cluster.address : cloud.controller_address},
      {"authority", to_hex(cluster.authority_key)},
      {"package",
       is_in_bucket ? format("{}/{}", cloud.storage_url, cloud.package.substr(kBucket.size())) : cloud.package},
      {"package_sha256", cloud.package_digest},
      {"package_needs_token", is_in_bucket ? "true" : "false"},
      {"startup_timeout", std::to_string(cloud.startup_timeout)},
      {"definition", definition_of(set)},
      {"runs_jobs", set.kind == SetKind::Login ? "false" : "true"},
      {"node_prefix", set.node_prefix},
      {"first_host", extras.first_host ? std::to_string(*extras.first_host) : ""},
  };
  std::string script = "#!/bin/bash\n";
  for (const auto& [name, value] : variables) script += format("{}={}\n", name, quoted(value));
  script += "prepare() {\n  :\n";
  for (const auto& mount : cloud.mounts) {
    if (!mount.sets.empty() && std::ranges::count(mount.sets, set.name) == 0) continue;
    script += format("  mount_storage {} {} {} {}\n", quoted(mount.path), quoted(mount.source), mount.type,
                     quoted(mount.options));
  }
  for (const auto& [name, text] : {std::pair{"the template's startup script", &extras.template_script},
                                   {"the provider's StartupScript", &cloud.startup_script},
                                   {"the set's StartupScript", &set.startup_script}}) {
    if (!text->empty()) script += format("  run_script {} {}\n", quoted(name), quoted(*text));
  }
  return format("{}}}\n{}", script, kBody);
}

}  // namespace sluice::cloud
