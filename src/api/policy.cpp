#include "api/policy.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/random.h"
#include "base/text.h"
#include "log/log.h"

namespace sluice::api {
namespace {

constexpr std::size_t kNewKeyBytes = 32;
constexpr std::size_t kLeastKeyBytes = 16;
constexpr std::size_t kMaxKeyFileBytes = 1 << 20;

// Whoever can read the secret, or write either file, can be any user.
Result<std::string> read_key(const std::string& path, mode_t forbidden) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail_errno(path);
  if ((status.st_mode & forbidden) != 0) {
    return fail(format("{}: its mode, {:04o}, leaves it open to all users", path, status.st_mode & 07777));
  }
  return read_file(path, kMaxKeyFileBytes);
}

Result<std::string> read_secret(const std::string& path) {
  auto secret = read_key(path, S_IROTH | S_IWOTH);
  if (secret && secret->size() < kLeastKeyBytes) {
    return fail(format("{}: a key of under {} bytes can be guessed", path, kLeastKeyBytes));
  }
  return secret;
}

Result<std::string> default_secret(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return read_secret(path);
  auto secret = random_bytes(kNewKeyBytes);
  // A cluster on a full disk must still start.
  if (const auto saved = replace_file(path, secret, 0600, Durability::PowerLoss); !saved) {
    log::warning("{}; tokens will not outlast a restart or a reconfigure", describe(saved.error()));
  }
  return secret;
}

}  // namespace

Result<Policy> load_policy(const ClusterConfig& config, const std::string& state_folder) {
  const auto& settings = config.rest;
  const auto place = [&](const std::string& path) { return resolve_path(folder_of(config.path), path); };
  auto secret = settings.token_key_path.empty() ? default_secret(resolve_path(state_folder, kDefaultKeyName))
                                                : read_secret(place(settings.token_key_path));
  SLUICE_TRY(secret);
  const auto key_set = settings.key_set_path.empty() ? "" : read_key(place(settings.key_set_path), S_IWOTH);
  SLUICE_TRY(key_set);
  auto tokens = TokenKeys::make(std::move(*secret), *key_set, settings.user_claim);
  if (!tokens) return fail(format("{}: {}", place(settings.key_set_path), describe(tokens.error())));

  Policy policy{.tokens = std::move(*tokens),
                .host_names = {"localhost", to_lower(short_host_name()), to_lower(full_host_name())},
                .cluster_name = config.node.cluster_name,
                .open_metrics = settings.open_metrics || config.metrics.ignore_private_data};
  for (const auto& name : settings.host_names) policy.host_names.push_back(to_lower(name));
  if (settings.certificate_path.empty() || settings.private_key_path.empty()) return policy;
  auto certificate = net::load_site_certificate(place(settings.certificate_path), place(settings.private_key_path));
  SLUICE_TRY(certificate);
  policy.certificate = std::move(*certificate);
  return policy;
}

}  // namespace sluice::api
