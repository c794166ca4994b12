#include "config/subjects.h"

#include <utility>

#include "base/hostlist.h"
#include "base/text.h"

namespace sluice::config {

void Subjects::add(const Entry& entry) {
  if (iequals(entry.key, "NodeName")) {
    node_lists_.emplace_back(entry.value, entry.place);
  } else if (iequals(entry.key, "PartitionName")) {
    places_["partition " + entry.value] = entry.place;
  } else {
    places_[to_lower(entry.key)] = places_[format("{}={}", to_lower(entry.key), entry.value)] = entry.place;
  }
}

const Place* Subjects::find(std::string_view message) {
  if (message.starts_with("node ")) {
    for (const auto& [list, place] : std::exchange(node_lists_, {})) {
      for (const auto& name : expand_hostlist(list).value_or(std::vector<std::string>()))
        places_["node " + name] = place;
    }
  }
  const auto [key, value] = split_once(message.substr(0, message.find_first_of(" :")), '=');
  for (const auto& subject : {std::string(split_once(message, ':').before),
                              format("{}={}", to_lower(key), value.value_or("")), to_lower(key)}) {
    if (const auto found = places_.find(subject); found != places_.end()) return &found->second;
  }
  return nullptr;
}

void Subjects::place(std::vector<Problem>& problems, const Report& report) {
  for (auto& problem : problems) {
    const Place* found = problem.line == 0 && problem.file == report.path_of({}) ? find(problem.message) : nullptr;
    if (found == nullptr) continue;
    problem.file = report.path_of(*found);
    problem.line = found->line;
  }
}

}  // namespace sluice::config
