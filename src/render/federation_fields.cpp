#include "render/federation_fields.h"

#include "base/text.h"
#include "model/federation.h"

namespace sluice::render {
namespace {

std::string siblings_where(const JobRecord& job, bool as_numbers, auto is_meant) {
  if (!job.federation) return {};
  std::vector<std::string> names;
  for (const auto& sibling : (*job.federation)->viable) {
    if (is_meant(**job.federation, sibling)) names.push_back(as_numbers ? std::to_string(sibling.index) : sibling.name);
  }
  return join(names);
}

}  // namespace

std::string origin_name(const JobRecord& job, bool as_number) {
  if (!job.federation) return {};
  return as_number ? std::to_string(origin_index(job.id)) : (*job.federation)->origin;
}

std::string viable_siblings(const JobRecord& job, bool as_numbers) {
  return siblings_where(job, as_numbers, [](const auto& /*part*/, const auto& /*sibling*/) { return true; });
}

std::string active_siblings(const JobRecord& job, bool as_numbers) {
  return siblings_where(job, as_numbers, [&](const FederationPart& part, const Sibling& sibling) {
    if (part.is_copy && job.start_time != 0) return sibling.name == part.holder;
    if (!part.is_copy && !part.holder.empty()) return sibling.name == part.holder;
    return sibling.active && (part.offer != 0 || sibling.name == part.origin);
  });
}

}  // namespace sluice::render
