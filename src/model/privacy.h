// What a site keeps users from seeing of each other, and how it labels their jobs to keep them apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

struct PrivateData {
  bool accounts = false;
  bool events = false;
  bool jobs = false;
  bool nodes = false;
  bool partitions = false;
  bool reservations = false;
  bool usage = false;
  bool users = false;
  bool operator==(const PrivateData&) const = default;
};

// Adds what a list such as "jobs,usage" or "all" names. Other words add nothing.
void add_private_data(PrivateData& hidden, std::string_view list);

// MCSPlugin and MCSParameters
struct McsSettings {
  enum class Source : std::uint8_t { None, User, Group, Account, Label };
  enum class Selection : std::uint8_t { OnDemand, Always, Never };
  Source source = Source::None;
  bool enforced = false;
  Selection selection = Selection::OnDemand;
  bool private_data = false;
  std::vector<std::string> groups;  // Those that may be labels, the preferred first.
};

}  // namespace sluice
