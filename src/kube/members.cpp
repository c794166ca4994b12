#include "kube/members.h"

#include <algorithm>

#include "base/hex.h"
#include "base/random.h"
#include "kube/pod_templates.h"
#include "log/log.h"
#include "wire/join_token.h"

namespace sluice::kube {
namespace {

constexpr Seconds kDay = Seconds{24} * 3600;
// An image may take long to pull.
constexpr Seconds kTokenLifetime = kDay;
// A replaced pod's certificate is on the list of revoked ones until it expires. A running pod renews its own.
constexpr Seconds kCertificateLifetime = 7 * kDay;

Result<> write_join_secret(World& world, const std::string& name, const Pod& pod) {
  const bool is_login = pod.role == "login";
  const auto secret = random_bytes(wire::kJoinSecretBytes);
  const JoinTerms terms{is_login ? HostRole::Login : HostRole::Compute, is_login, kCertificateLifetime};
  const auto made = world.controller.ask<JoinTokenMade>(MakeJoinToken{secret, terms, name, 1, kTokenLifetime});
  if (!made) return fail(made.error());
  const auto* node = find_in(world.census.nodes(), name);
  const TextMap files{{"token", wire::join_token_text({made->authority_key, secret})},
                      {"addresses", join(world.blueprint.addresses, " ")},
                      {"machine", world.hosts.find(pod.host)->machine},
                      {"definition", node != nullptr ? definition_text(node->keys) : ""}};
  const auto written = world.api.create(
      kSecrets,
      shape(R"({"metadata": {"name": $1, "labels": $2, "ownerReferences": $3}, "immutable": true, "stringData": $4})",
            {pod.join_secret, labels_of(world.blueprint, pod.role), owner_of(kPods.version, kPods.name, name, pod.uid),
             files}));
  return written || failed_with(written, kConflict) ? Result<>() : fail(written.error());
}

}  // namespace

Result<> start_pod(World& world, const Json& pattern, const std::string& name, Instant cure) {
  const auto secret = format("{}-join-{}", name, to_hex(random_bytes(4)));
  const auto made = world.api.create(kPods, member_pod(world.blueprint, pattern, name, secret, cure));
  if (!made) return fail(made.error());
  log::info("made pod {}", name);
  world.pods.note(*made);
  return {};
}

Result<> delete_pod(World& world, const std::string& name) {
  const auto deleted = world.api.remove(kPods, name, world.pods.find(name)->uid);
  if (failed_with(deleted, kAbsent) || failed_with(deleted, kConflict)) return {};
  if (!deleted) return fail(deleted.error());
  log::info("deleted pod {}", name);
  world.pods.note(*deleted);
  return {};
}

void Admissions::admit(World& world, std::string_view role) {
  std::set<std::string> still_waiting;
  for (const auto& [name, pod] : world.pods.items()) {
    if (pod.phase != Pod::Phase::Pending || pod.is_terminating) continue;
    const auto is_admitted = [&, &name = name, &pod = pod] {
      const bool is_due = pod.role == role && world.hosts.find(pod.host) != nullptr &&
                          (role == "login" || world.census.nodes().contains(name));
      return is_due && world.write(role == "login" ? "logins secrets" : format("set {} secrets", pod.set),
                                   [&] { return write_join_secret(world, name, pod); });
    };
    if (admitted_.contains(pod.uid) || is_admitted()) still_waiting.insert(pod.uid);
  }
  admitted_ = std::move(still_waiting);
}

std::string keep_logins(World& world) {
  const auto& blueprint = world.blueprint;
  const auto pattern = login_template(blueprint);
  const auto revision = pattern.digest();
  Texts wanted;
  const auto replicas = blueprint.is_stopped() ? 0 : blueprint.spec().at("login.replicas").number();
  for (std::int64_t index = 0; index < replicas; ++index)
    wanted.push_back(blueprint.name_of(format("login-{}", index)));
  const auto is_ready = [&](const std::string& name) {
    const auto* pod = world.pods.find(name);
    return pod != nullptr && pod->is_ready && !pod->is_terminating;
  };
  // One at a time is updated, and none while its successor could not join.
  bool may_update = world.knows_nodes && std::ranges::all_of(wanted, is_ready);
  Texts to_delete;
  std::string awaited;
  for (const auto& [name, pod] : world.pods.items()) {
    if (pod.role != "login") continue;
    const bool is_wanted = std::ranges::count(wanted, name) != 0 && pod.phase != Pod::Phase::Ended;
    if (is_wanted && pod.revision == revision) continue;
    awaited = format("{} has yet to go", name);
    if (!pod.is_terminating && (!is_wanted || !pod.is_ready || std::exchange(may_update, false)))
      to_delete.push_back(name);
  }
  for (const auto& name : to_delete) world.attempt("logins delete " + name, [&] { return delete_pod(world, name); });
  for (const auto& name : wanted) {
    if (world.pods.find(name) == nullptr)
      world.attempt("logins start", [&] { return start_pod(world, pattern, name); });
    if (!is_ready(name)) awaited = format("{} is not ready", name);
  }
  return awaited;
}

}  // namespace sluice::kube
