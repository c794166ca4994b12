#include "documents/tres_list.h"

#include <algorithm>

#include "documents/account_listing.h"

namespace sluice::documents {

using namespace render;

const Object<NumberedTres>& tres_schema() {
  using T = const NumberedTres&;
  static const Object<NumberedTres> schema{
      "tres",
      {
          {"type", "Its kind, such as cpu, mem or gres",
           [](T t) { return t.id == kFirstSiteTres - 1 ? kFirstSiteMark : type_name(t.tres.type); }, kRequired},
          {"name", "What follows the kind, such as gpu:a100", [](T t) -> auto& { return t.tres.name; }},
          {"id", "Its number; passed over in a request", [](T t) { return t.id; }},
          {"count", "How much. Memory that is asked for or held is in megabytes", [](T t) { return t.count; }},
      }};
  return schema;
}

const Object<TresRows>& tres_reply() {
  static const Object<TresRows> schema{"openapi_tres_resp",
                                       {{"TRES", "The trackable resources", tres_schema(),
                                         [](const TresRows& all) -> auto& { return all; }, kRequired}}};
  return schema;
}

Result<TresRows> fetch_tres(wire::Client& client) {
  // Every listing tells them, and this is the shortest.
  const auto fetched = fetch_accounts(client, {.entity = Entity::Qos});
  SLUICE_TRY(fetched);
  return number_tres(fetched->page.own_cluster.tracked);
}

TresRows with_first_site_mark(TresRows known) {
  known.insert(std::ranges::lower_bound(known, kFirstSiteTres, {}, &NumberedTres::id), {.id = kFirstSiteTres - 1});
  return known;
}

}  // namespace sluice::documents
