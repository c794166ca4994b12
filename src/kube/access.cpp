#include "kube/access.h"

#include "base/endpoint.h"
#include "base/folder.h"
#include "base/hex.h"
#include "base/own_program.h"
#include "base/random.h"
#include "base/site_program.h"
#include "kube/pod_templates.h"
#include "kube/scratch_folder.h"
#include "net/authority.h"

namespace sluice::kube {
namespace {

// Secrets are not watched, which would take the right to read them all.
constexpr Milliseconds kLookInterval = 60'000;
// A link that stays down may have an expired certificate.
constexpr Milliseconds kRejoinInterval = 60'000;
constexpr const char* kAuthority = "authority.pem";

Result<TextMap> make_cluster_keys() {
  const ScratchFolder folder;
  SLUICE_TRY(net::Authority::open(folder.file(kAuthority)));
  const auto authority = read_file(folder.file(kAuthority));
  if (!authority) return fail(authority.error());
  return TextMap{{kAuthority, *authority}, {"jwt_hs256.key", to_hex(random_bytes(32))}};
}

Result<TextMap> make_host_keys() {
  const ScratchFolder folder;
  const std::string name = "ssh_host_ed25519_key";
  const auto made = run_site_program(
      {.command = {"/usr/bin/ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder.file(name)}});
  if (!made.succeeded()) return fail(made.explanation());
  TextMap keys;
  for (const auto& file : {name, name + ".pub"}) {
    const auto text = read_file(folder.file(file));
    if (!text) return fail(text.error());
    keys[file] = *text;
  }
  return keys;
}

Texts addresses_of(World& world) {
  const auto& blueprint = world.blueprint;
  if (blueprint.is_external()) return {blueprint.spec().at("controller.external.address").text()};
  Texts addresses;
  for (std::int64_t index = 0; index < blueprint.controllers(); ++index) {
    const auto* service = world.owned.at(&kServices).find(blueprint.controller_name(index));
    if (service == nullptr) return {};
    addresses.push_back(service->spec["clusterIP"].text());
  }
  return addresses;
}

}  // namespace

bool Access::provide(World& world, bool may_make_keys) {
  auto& blueprint = world.blueprint;
  if (std::exchange(cluster_uid_, blueprint.cluster.uid) != blueprint.cluster.uid) {
    secrets_.clear();
    next_look_ = 0;
  }
  if (now_ms() >= next_look_ && world.attempt("cluster keys", [&] { return load_keys(world, may_make_keys); }))
    next_look_ = now_ms() + kLookInterval;
  if (next_look_ > now_ms()) world.wake_at(next_look_);
  blueprint.addresses = addresses_of(world);
  if (next_look_ == 0 || blueprint.addresses.empty()) return false;
  if (!blueprint.is_external()) blueprint.keys_digest = Json(secrets_[blueprint.name_of("keys")][kAuthority]).digest();

  const auto route =
      list_of({blueprint.addresses, blueprint.keys_digest, blueprint.spec().at("controller.external")}).dump();
  if (world.link.is_up()) next_join_ = now_ms() + kRejoinInterval;
  const bool is_lost = blueprint.is_external() && now_ms() >= next_join_;
  const auto connect = [&] { return blueprint.is_external() ? join_external(world) : dial_own(world); };
  if ((route != route_ || is_lost) && world.attempt("cluster link", connect)) {
    route_ = route;
    next_join_ = now_ms() + kRejoinInterval;
  }
  return true;
}

Result<> Access::load_keys(World& world, bool may_make_keys) {
  const auto& blueprint = world.blueprint;
  for (const auto& [part, make] : {std::pair{"keys", &make_cluster_keys}, std::pair{"host-keys", &make_host_keys}}) {
    if (make == &make_cluster_keys && blueprint.is_external()) continue;
    const auto name = blueprint.name_of(part);
    auto& known = secrets_[name];
    auto secret = world.api.get(kSecrets, name);
    if (failed_with(secret, kAbsent) && may_make_keys) {
      const auto keys = known.empty() ? make() : known;
      if (!keys) return fail(keys.error());
      secret = world.api.create(kSecrets,
                                shape(R"({"metadata": $1, "stringData": $2})", {metadata_of(blueprint, name), *keys}));
    }
    if (!secret) return fail(secret.error());
    for (const auto& owner : secret->at("metadata.ownerReferences").items()) {
      if (owner["kind"] == kClusters.name && owner["uid"] != blueprint.cluster.uid)
        return fail(format("the Secret {} is of an earlier cluster, and has yet to go", name));
    }
    known.clear();
    for (const auto& [key, value] : (*secret)["data"].members()) known[key] = secret_value(*secret, key);
  }
  return {};
}

Result<> Access::dial_own(World& world) {
  const ScratchFolder folder;
  const auto& key = secrets_[world.blueprint.name_of("keys")][kAuthority];
  SLUICE_TRY(replace_file(folder.file(kAuthority), key, 0600, Durability::ProcessCrash));
  const auto authority = net::Authority::open(folder.file(kAuthority));
  if (!authority) return fail(authority.error());
  SLUICE_TRY(authority->issue({net::Role::Controller, "operator"}, folder.file("own.pem")));
  auto credentials = net::load_credentials(folder.file("own.pem"));
  if (!credentials) return fail(credentials.error());
  world.link.connect({std::move(*credentials), world.blueprint.addresses, kUsualPort});
  return {};
}

Result<> Access::join_external(World& world) {
  const auto& address = world.blueprint.addresses.front();
  const auto endpoint = parse_endpoint(address);
  const auto name = world.blueprint.spec().at("controller.external.tokenSecret").text();
  const auto secret = endpoint ? world.api.get(kSecrets, name) : fail(endpoint.error());
  if (!secret) return fail(secret.error());
  const ScratchFolder folder;
  const auto joined = run_site_program({.command = {sibling_program("sluiced"), "join", address, "-", "--no-start",
                                                    "--quiet", "--wait", "0", "--dir", folder.path()},
                                        .input = secret_value(*secret, "token")});
  if (!joined.succeeded()) return fail(joined.explanation());
  const auto keys = list_folder(folder.file("keys"));
  auto credentials = net::load_credentials(folder.file("keys/" + (keys.empty() ? "" : keys.front())));
  if (!credentials) return fail(credentials.error());
  world.link.connect({std::move(*credentials), {endpoint->host}, endpoint->port, true});
  return {};
}

}  // namespace sluice::kube
