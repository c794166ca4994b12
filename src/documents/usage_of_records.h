// What associations and wckeys used in a period, as sreport counts it.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "documents/account_listing.h"
#include "documents/tres_list.h"

namespace sluice::documents {

struct UsedTres {
  NumberedTres tres;
  std::uint64_t seconds = 0;
  std::uint32_t id = 0;  // Of the association or the wckey.
  Instant start = 0;
};
const render::Object<UsedTres>& usage_schema();

class UsageOfRecords {
 public:
  static Result<UsageOfRecords> fetch(wire::Client& client, Entity entity, Period period, const TresRows& known);

  // An account's includes all below it. A user's associations for partitions of one account each show their sum.
  std::vector<UsedTres> of(const Association& association) const;
  std::vector<UsedTres> of(const Wckey& wckey) const;

 private:
  using Names = std::pair<std::string, std::string>;  // An account or a wckey, and a user.

  void add(const Names& names, const std::vector<std::uint64_t>& amounts);
  std::vector<UsedTres> find(const Names& names, ClusterId cluster, std::uint32_t id) const;

  Instant start_ = 0;
  TresRows tres_;
  std::map<Names, std::vector<std::uint64_t>> amounts_;
};

}  // namespace sluice::documents
