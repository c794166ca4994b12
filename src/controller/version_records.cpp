#include "controller/version_records.h"

#include "store/named_record.h"
#include "versions/definition.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

Result<Sources> read_sources(const store::Location& location, const std::string& name) {
  const auto bytes = store::read_named_record(location, name);
  SLUICE_TRY(bytes);
  if (bytes->empty()) return fail(format("the store has no {}", name));
  return wire::decode<Sources>(*bytes);
}

}  // namespace

Result<Sources> read_version(const store::Location& location, std::uint64_t number) {
  return read_sources(location, version_record_name(number));
}

std::optional<ClusterConfig> read_configuration_in_force(const store::Location& location,
                                                         const std::string& config_path) {
  auto sources = read_sources(location, std::string(kVersionInForceName));
  if (!sources) return std::nullopt;
  return versions::read_copies(std::move(*sources), config_path, "").loaded.config;
}

}  // namespace sluice::controller
