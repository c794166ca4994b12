#include "store/history_cursor.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <set>

#include "store/history_writer.h"

namespace sluice::store {
namespace {

// A slice takes about a millisecond. That is how long a short question waits behind a long listing.
constexpr std::int64_t kRowsPerSlice = 1024;
// What one look at an index may find. A search by many values holds this many places for each.
constexpr std::int64_t kEntriesPerLook = 256;
constexpr std::int64_t kEntriesPerRow = 8;
constexpr Place kLastPlace = std::numeric_limits<Place>::max();

#define SLUICE_ROWS "SELECT place, submit_time, end_time, uid, first_key, task, record, spec, spec_id FROM history "
constexpr const char* kRowsInRange = SLUICE_ROWS "WHERE place BETWEEN ? AND ? ORDER BY place LIMIT ?";
constexpr const char* kRowAt = SLUICE_ROWS "WHERE place = ?";
// For a server, where a round trip costs more than a row.
constexpr std::size_t kRowsPerTrip = 32;
#define SLUICE_EIGHT "?, ?, ?, ?, ?, ?, ?, ?"
constexpr const char* kRowsAt = SLUICE_ROWS "WHERE place IN (" SLUICE_EIGHT ", " SLUICE_EIGHT ", " SLUICE_EIGHT
                                            ", " SLUICE_EIGHT ") ORDER BY place";
#undef SLUICE_EIGHT
#undef SLUICE_ROWS

// Each takes a value, a range of places and a limit.
#define SLUICE_LOOK(columns, index, column)                                 \
  "SELECT place" columns " FROM history INDEXED BY " index " WHERE " column \
  " = ?1 AND place BETWEEN ?2 AND ?3 "                                      \
  "ORDER BY place LIMIT ?4"
constexpr const char* kByFamily = SLUICE_LOOK(", task", "history_by_family", "family");
constexpr const char* kByName = SLUICE_LOOK("", "history_by_name", "name");
constexpr const char* kByUser = SLUICE_LOOK(", submit_time, end_time", "history_by_user", "uid");
#undef SLUICE_LOOK

struct Range {
  Place first = 0;
  Place last = kLastPlace;
};

// What both kinds of cursor share: the places that the window may touch, and the reading of a row.
class WindowCursor : public HistoryCursor {
 public:
  WindowCursor(Database& database, HistorySearch search) : database_(database), search_(std::move(search)) {}

  Result<bool> advance(const Visit& visit) final {
    if (!std::exchange(begun_, true)) {
      SLUICE_TRY(find_ranges());
      SLUICE_TRY(begin(place_of(search_.after) + 1));
    }
    return read_slice(visit);
  }

 protected:
  virtual Result<> begin(Place first) = 0;
  virtual Result<bool> read_slice(const Visit& visit) = 0;

  Database& database() { return database_; }
  const HistorySearch& search() const { return search_; }

  // What is left of the first range that reaches `from`.
  std::optional<Range> range_from(Place from) const {
    const auto range = std::ranges::lower_bound(ranges_, from, {}, &Range::last);
    if (range == ranges_.end()) return std::nullopt;
    return Range{std::max(range->first, from), range->last};
  }

  // Over a row that starts with its place, submission and end.
  bool in_window(const Row& row) const { return row.number(1) <= search_.until && row.number(2) >= search_.since; }

  // Returns whether the row has been dealt with.
  Result<bool> offer(const Row& row, const Visit& visit) {
    if (!in_window(row)) return true;
    const auto spec = row.number(8) == 0 ? row.bytes(7) : big_spec(row.number(8));
    if (!spec) return fail(spec.error());
    return visit({.attempt = attempt_at(row.number(0)),
                  .uid = static_cast<UserId>(row.number(3)),
                  .place = {static_cast<JobKey>(row.number(4)), static_cast<std::uint32_t>(std::abs(row.number(5)))},
                  .record = row.bytes(6),
                  .spec = *spec});
  }

 private:
  Result<> find_ranges() {
    if (!search_.ids.empty()) {
      ranges_.push_back({.last = kLastPlace - 1});
      return {};
    }
    return database_.run("SELECT span FROM history_spans WHERE first_submit <= ? AND last_end >= ? ORDER BY span",
                         {search_.until, search_.since}, [this](const Row& row) -> Result<> {
                           const Place first = row.number(0) << kSpanBits;
                           if (ranges_.empty() || ranges_.back().last + 1 != first) ranges_.push_back({first});
                           ranges_.back().last = first + (Place{1} << kSpanBits) - 1;
                           return {};
                         });
  }

  Result<std::string_view> big_spec(std::int64_t id) {
    if (id == big_spec_id_) return big_spec_;
    SLUICE_TRY(database_.run("SELECT spec FROM specs WHERE id = ?", {id}, [&](const Row& row) -> Result<> {
      big_spec_ = row.bytes(0);
      big_spec_id_ = id;
      return {};
    }));
    if (id != big_spec_id_) return fail(format("{} lacks the options of a job", database_.name()));
    return big_spec_;
  }

  Database& database_;
  HistorySearch search_;
  bool begun_ = false;
  std::vector<Range> ranges_;
  std::int64_t big_spec_id_ = 0;
  std::string big_spec_;
};

class TableCursor final : public WindowCursor {
 public:
  using WindowCursor::WindowCursor;

 private:
  Result<> begin(Place first) override {
    next_ = first;
    return {};
  }

  Result<bool> read_slice(const Visit& visit) override {
    const auto range = range_from(next_);
    if (!range) return false;
    std::int64_t rows = 0;
    Result<bool> taken = true;
    SLUICE_TRY(database().run_while(kRowsInRange, {range->first, range->last, kRowsPerSlice}, [&](const Row& row) {
      ++rows;
      taken = offer(row, visit);
      next_ = row.number(0) + (taken.value_or(false) ? 1 : 0);
      return taken;
    }));
    if (!*taken) return true;
    if (rows < kRowsPerSlice) next_ = range->last + 1;
    return range_from(next_).has_value();
  }

  Place next_ = 0;
};

// Merges what an index has for each of several values.
class IndexCursor final : public WindowCursor {
 public:
  using WindowCursor::WindowCursor;

 private:
  struct Look {
    const char* sql;  // Null for an id's own rows, which come before its family's.
    Value value;
  };

  Result<> begin(Place first) override {
    first_ = first;
    for (const auto& [id, unused] : search().ids) looks_.emplace(first, Look{nullptr, id});
    if (!looks_.empty()) return {};
    for (const auto& name : search().names) looks_.emplace(first, Look{kByName, as_indexed(name)});
    if (!looks_.empty()) return {};
    std::set<std::int64_t> uids;
    for (const auto& user : search().users) {
      if (const auto uid = parse_number<UserId>(user)) uids.insert(*uid);
      SLUICE_TRY(database().run("SELECT uid FROM history_users WHERE name = ?", {user}, [&](const Row& row) {
        uids.insert(row.number(0));
        return Result<>();
      }));
    }
    for (const auto uid : uids) looks_.emplace(first, Look{kByUser, uid});
    return {};
  }

  Result<bool> read_slice(const Visit& visit) override {
    for (entries_ = 0; entries_ < kRowsPerSlice * kEntriesPerRow; entries_ += kEntriesPerRow) {
      if (!found_.empty() && is_due(*found_.begin())) {
        const auto taken = offer_found(visit);
        if (!taken) return taken;
        if (!*taken) return true;
      } else if (looks_.empty()) {
        return false;
      } else {
        const auto next = looks_.extract(looks_.begin());
        SLUICE_TRY(next.mapped().sql == nullptr ? look_up_id(next.mapped().value) : look(next.mapped(), next.key()));
      }
    }
    return true;
  }

  // Whether nothing before it can still be found.
  bool is_due(Place place) const { return looks_.empty() || place < looks_.begin()->first; }

  // The first one or few. Returns whether they have all been dealt with.
  Result<bool> offer_found(const Visit& visit) {
    const std::size_t most = database().location().is_shared() ? kRowsPerTrip : 1;
    places_.clear();
    auto end = found_.begin();
    for (; end != found_.end() && places_.size() < most && is_due(*end); ++end) places_.emplace_back(*end);
    entries_ += (std::ssize(places_) - 1) * kEntriesPerRow;
    if (places_.size() > 1) places_.resize(kRowsPerTrip, Value(places_.back()));
    Result<bool> taken = true;
    SLUICE_TRY(database().run_with(places_.size() > 1 ? kRowsAt : kRowAt, places_, [&](const Row& row) {
      if (taken != true) return Result<>();
      taken = offer(row, visit);
      if (taken != true) end = found_.find(row.number(0));
      return Result<>();
    }));
    found_.erase(found_.begin(), end);
    return taken;
  }

  const HistorySearch::Wanted& wanted(const Value& id) const {
    return search().ids.at(static_cast<JobId>(std::get<std::int64_t>(id)));
  }

  // As far as the index tells.
  bool may_match(const Look& look, const Row& entry) const {
    if (look.sql == kByUser) return in_window(entry);
    if (look.sql != kByFamily) return true;
    const auto& tasks = wanted(look.value).tasks;
    return tasks.empty() || entry.number(1) < 0 || tasks.contains(static_cast<std::uint32_t>(entry.number(1) - 1));
  }

  Result<> look_up_id(const Value& id) {
    std::vector<Place> places;
    SLUICE_TRY(database().run("SELECT place FROM history INDEXED BY history_by_id WHERE id = ? ORDER BY place", {id},
                              [&](const Row& row) {
                                const auto& end = search().end_key;
                                if (!end || row.number(0) < place_of({*end})) places.push_back(row.number(0));
                                return Result<>();
                              }));
    auto lowest_key = wanted(id).lowest_key;
    if (search().newest_of_id && !places.empty()) lowest_key = std::max(lowest_key, attempt_at(places.back()).job);
    const Place first = std::max(first_, place_of({lowest_key}));
    found_.insert(std::ranges::lower_bound(places, first), places.end());
    looks_.emplace(first, Look{kByFamily, id});
    return {};
  }

  Result<> look(const Look& look, Place from) {
    const auto range = range_from(from);
    if (!range) return {};
    std::int64_t entries = 0;
    Place last = 0;
    SLUICE_TRY(database().run(look.sql, {look.value, range->first, range->last, kEntriesPerLook}, [&](const Row& row) {
      ++entries;
      last = row.number(0);
      if (may_match(look, row)) found_.insert(last);
      return Result<>();
    }));
    entries_ += entries;
    if (const auto rest = range_from((entries < kEntriesPerLook ? range->last : last) + 1)) {
      looks_.emplace(rest->first, look);
    }
    return {};
  }

  Place first_ = 0;
  std::multimap<Place, Look> looks_;  // By where each goes on. All that lies before the first has been found.
  std::set<Place> found_;
  std::vector<Value> places_;
  std::int64_t entries_ = 0;  // The cost of this slice so far.
};

}  // namespace

std::unique_ptr<HistoryCursor> open_cursor(Database& database, HistorySearch search) {
  if (search.ids.empty() && search.names.empty() && search.users.empty()) {
    return std::make_unique<TableCursor>(database, std::move(search));
  }
  return std::make_unique<IndexCursor>(database, std::move(search));
}

}  // namespace sluice::store
