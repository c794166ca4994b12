#include "kube/configuration.h"

#include "kube/places.h"
#include "kube/pod_templates.h"
#include "kube/scratch_folder.h"
#include "log/log.h"
#include "versions/definition.h"
#include "wire/codec.h"
#include "wire/versions.h"

namespace sluice::kube {
namespace {

Result<Sources> read_sources(const TextMap& files) {
  const ScratchFolder folder;
  for (const auto& [name, text] : files)
    SLUICE_TRY(replace_file(folder.file(name), text, 0755, Durability::ProcessCrash));
  auto definition = versions::read_files(folder.file("slurm.conf"), kConfigFolder);
  const auto sound = config::check_for_daemon(definition.loaded);
  if (sound && definition.script_faults.empty()) return std::move(definition.reading.sources);
  auto message = sound ? join(definition.script_faults, "\n") : describe(sound.error());
  const auto lead = folder.path() + "/";
  for (auto at = message.find(lead); at != std::string::npos; at = message.find(lead)) message.erase(at, lead.size());
  return fail(message);
}

Result<wire::VersionReport> exchange(World& world, wire::RequestBody request) {
  const auto answer = world.controller.ask<wire::VersionsAnswer>(std::move(request));
  return answer ? wire::decode<wire::VersionReport>(answer->answer) : fail(describe(answer.error()));
}

const Resource* controllers_of(World& world) {
  return world.owned.at(&kStatefulSets).find(world.blueprint.name_of("controller"));
}

bool awaits_restart(World& world) {
  const auto* set = controllers_of(world);
  return set != nullptr && set->spec.at("template.metadata.annotations")[kStartNote] != start_digest(world.blueprint);
}

}  // namespace

void Configuration::render(const Blueprint& blueprint) {
  std::vector<Json> inputs{blueprint.cluster.uid, blueprint.spec(), blueprint.addresses};
  for (const auto& check : blueprint.checks) inputs.push_back(Json::member(check.name, check.spec));
  if (const auto text = Json(inputs).dump(); std::exchange(inputs_, text) == text) return;
  const auto files = render_files(blueprint);
  sources_ = files ? read_sources(*files) : fail(files.error());
  if (!sources_) return log::warning("the configuration is refused: {}", describe(sources_.error()));
  files_ = *files;
  const auto message = format("kubernetes {}", Json(files_).digest());
  if (std::exchange(message_, message) != message) is_in_force_ = false;
}

std::optional<TextMap> Configuration::prepare(World& world) {
  render(world.blueprint);
  if (!sources_) return std::nullopt;
  if (!world.knows_nodes) is_in_force_ = false;
  if (!awaits_restart(world) || (!world.knows_nodes && !world.is_new)) return files_;
  // Else the new pods would start on the old version, whose certificate may no longer be mounted.
  is_in_force_ = false;
  const wire::VersionOrder order{.from = wire::VersionOrder::From::OwnFiles};
  const auto hand_back = [&] { return exchange(world, wire::ApplyVersion{wire::encode(order)}); };
  return world.knows_nodes && world.attempt("cluster configuration", hand_back) ? std::optional(files_) : std::nullopt;
}

std::string Configuration::deliver(World& world) {
  if (!sources_) return describe(sources_.error());
  if (is_in_force_) return {};
  const auto* set = controllers_of(world);
  if (set == nullptr || awaits_restart(world) ||
      set->object.at("status.observedGeneration") != set->object.at("metadata.generation") ||
      set->object.at("status.updatedReplicas").number() < set->object.at("status.replicas").number()) {
    return "the controller has yet to start";
  }
  is_in_force_ = world.knows_nodes && world.attempt.run("cluster configuration", [&] { return apply(world); });
  return is_in_force_ ? "" : "the controller has yet to take the configuration";
}

// Applying the same again would undo what administrators have done with scontrol.
Result<> Configuration::apply(World& world) const {
  const auto known = exchange(world, wire::AskVersions{wire::encode(wire::VersionQuestion{.with_history = true})});
  if (!known) return fail(known.error());
  for (const auto& entry : known->history) {
    if (known->in_force != 0 && entry.number == known->in_force && entry.message == message_) return {};
  }
  const auto applied =
      exchange(world, wire::ApplyVersion{wire::encode(wire::VersionOrder{.sources = *sources_, .message = message_})});
  if (!applied) return fail(applied.error());
  log::info("version {} of the configuration is in force", applied->in_force);
  world.census.doubt_all();
  world.wake_at(0);
  return {};
}

}  // namespace sluice::kube
