// What the replies that list jobs, nodes and the like have in common.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "render/reply.h"

namespace sluice::documents {

// Which part of a listing is wanted.
struct Window {
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
  std::string cursor;  // The next_cursor of the reply before.
};

// A cursor hides what it says, so that no client comes to rely on that.
std::string seal_cursor(std::string_view position);
Result<std::string> open_cursor(std::string_view cursor);
std::unexpected<Error> bad_cursor();

template <class Row>
struct Listing {
  render::Each<Row> rows;
  Instant as_of = wall_clock();  // No later than the question, so that a client which polls from then misses nothing.
};

template <class Row>
render::Object<Listing<Row>> listing_reply(std::string_view slurm_name, std::string_view member,
                                           std::string_view description, const render::Object<Row>& row,
                                           bool with_backfill = false) {
  const auto as_of = [](const Listing<Row>& listing) { return render::Number64(listing.as_of); };
  render::Object<Listing<Row>> schema{
      slurm_name,
      {{member, description, row, [](const Listing<Row>& listing) -> auto& { return listing.rows; },
        render::kRequired}}};
  if (with_backfill)
    schema.add({"last_backfill", "The plan is always as new as the listing", as_of, render::kRequired});
  schema.add({"last_update", "When the listing was made; the next request's `update_time`", as_of, render::kRequired});
  return schema;
}

inline render::Number64 instant(Instant time) { return time >= kForever ? render::Number64::endless() : time; }
// Rounded up.
inline render::Number minutes(Seconds time) { return time >= kForever ? render::Number::endless() : (time + 59) / 60; }

inline render::Number count_limit(std::uint32_t most) { return most == kUnlimited ? render::Number::endless() : most; }

// Those of `names` that are among `words`: Slurm lists flags in a fixed order.
std::vector<std::string_view> in_order(render::Names names, const std::vector<std::string_view>& words);
// SelectTypeParameters as that version spells them.
std::vector<std::string> select_types(std::string_view parameters, render::ApiVersion version);

}  // namespace sluice::documents
