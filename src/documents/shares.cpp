#include "documents/shares.h"

#include <algorithm>
#include <cmath>

#include "render/share_fields.h"

namespace sluice::documents {
namespace {

using namespace render;
using Line = const ShareLine&;

struct Amount {
  std::string name;
  std::optional<std::uint64_t> minutes;
};

std::vector<Amount> amounts(Line l, const TresList& list) {
  std::vector<Amount> all;
  all.reserve(l.page->tracked.size());
  for (const auto& tres : l.page->tracked) all.push_back({to_string(tres), find_count(list, tres)});
  return all;
}

bool is_root(Line l) { return l.row->parent == 0; }

std::string_view parent_name(Line l) {
  if (!l.row->user.empty()) return l.row->account;
  const auto parent = std::ranges::lower_bound(l.page->rows, l.row->parent, {}, &ShareRow::id);
  return parent != l.page->rows.end() && parent->id == l.row->parent ? parent->account : std::string_view();
}

RealNumber level(Line l) {
  if (is_root(l) || !l.page->fair_tree) return {};
  return std::isinf(l.row->level_factor) ? RealNumber::endless() : l.row->level_factor;
}

const Object<std::vector<ShareLine>>& shares_reply_schema() {
  using A = const Amount&;
  const Property<Amount> name{"name", "The resource", [](A a) -> auto& { return a.name; }};
  static const Object<Amount> seconds{
      "shares_uint64_tres", {name, {"value", "In seconds", [](A a) { return Number64(a.minutes.value_or(0) * 60); }}}};
  static const Object<Amount> limit{
      "", {name, {"value", "In minutes", [](A a) { return a.minutes ? *a.minutes : Number64::endless(); }}}};
  static const Object<Amount> usage{
      "shares_float128_tres",
      {name, {"value", "In seconds", [](A a) { return static_cast<double>(a.minutes.value_or(0) * 60); }}}};
  static const Flags<ShareLine> type{{"USER", [](Line l) { return !l.row->user.empty(); }},
                                     {"ASSOCIATION", [](Line l) { return l.row->user.empty(); }}};
  static const Object<ShareLine> share{
      "assoc_shares_obj_wrap",
      {
          {"id", "The association", [](Line l) { return l.row->id; }},
          {"cluster", "The cluster's name", [](Line l) { return l.cluster; }},
          {"name", "Its user, or else its account",
           [](Line l) -> auto& { return l.row->user.empty() ? l.row->account : l.row->user; }},
          {"parent", "The account above it", [](Line l) { return parent_name(l); }},
          {"partition", "Its partition", [](Line l) -> auto& { return l.row->partition; }},
          {"shares_normalized", "Its part of all shares", [](Line l) { return RealNumber(l.row->normal_shares); }},
          {"shares", "Its shares", [](Line l) { return is_root(l) ? Number() : l.row->shares; }},
          {"tres.run_seconds", "What its running jobs may still use", seconds,
           [](Line l) { return amounts(l, l.row->tres_running); }},
          {"tres.group_minutes", "GrpTRESMins", limit, [](Line l) { return amounts(l, l.row->tres_limit); }},
          {"tres.usage", "What it has used, decayed", usage, [](Line l) { return amounts(l, l.row->tres_used); }},
          {"effective_usage", "Its part of the usage that counts",
           [](Line l) { return RealNumber(l.row->effective_usage); }},
          {"usage_normalized", "Its part of all usage",
           [](Line l) { return is_root(l) ? RealNumber() : l.row->normal_usage; }},
          {"usage", "Its billed seconds, decayed",
           [](Line l) { return static_cast<std::int64_t>(l.row->usage + 1e-3); }},
          {"fairshare.factor", "A user's factor, from 0 to 1",
           [](Line l) { return RealNumber(l.row->user.empty() ? 0 : l.row->factor); }},
          {"fairshare.level", "Its standing among its siblings", [](Line l) { return level(l); }},
          {"type", "Whether it is a user's or an account's", type},
      }};
  static const Object<std::vector<ShareLine>> schema{
      "openapi_shares_resp",
      {
          {"shares.shares", "The associations, each account before what is below it", share,
           [](const std::vector<ShareLine>& lines) -> auto& { return lines; }, kRequired},
          {"shares.total_shares", "Unused", types::integer()},
      }};
  return schema;
}

}  // namespace

Result<SharePage> gather_shares(wire::Client& client, const ListShares& request) {
  return client.gather<SharePage>(request, [](SharePage& all, SharePage& next) {
    wire::move_to_end(all.rows, next.rows);
    all.fair_tree = next.fair_tree;
    all.tracked = std::move(next.tracked);
  });
}

const Schema& shares_reply() { return shares_reply_schema(); }

Result<> write_shares(wire::Client& client, ListShares request, bool only_users, Reply& reply) {
  request.with_tres = true;
  const auto page = gather_shares(client, request);
  SLUICE_TRY(page);
  auto lines = as_tree(*page, reply.meta.cluster);
  if (only_users) std::erase_if(lines, [](Line line) { return line.row->user.empty(); });
  return reply.write(shares_reply_schema(), lines);
}

}  // namespace sluice::documents
