// The listings of accounts, users, associations, QOS, wckeys and clusters, one by one or all together.
#pragma once

#include "documents/account_forms.h"

namespace sluice::documents {

Result<RecordListing> fetch_records(wire::Client& client, RecordQuery query);
std::size_t count_of(const RecordListing& listing);

// For any entity but coordinators and resources.
const render::Object<RecordListing>& records_reply(Entity entity);
template <Entity kEntity>
const render::Schema& records_reply() {
  return records_reply(kEntity);
}
Result<> write_records(const RecordListing& listing, render::Reply& reply);

const render::Schema& all_records_reply();
Result<> write_all_records(wire::Client& client, render::Reply& reply);

}  // namespace sluice::documents
