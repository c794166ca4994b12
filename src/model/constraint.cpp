#include "model/constraint.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sluice {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Result<Constraint> parse() && {
    FeatureQuota counted;
    bool has_or = false;
    bool has_brackets = false;
    for (bool by_or = false;;) {
      if (take('[')) {
        if (by_or || std::exchange(has_brackets, true)) return malformed();
        SLUICE_TRY(brackets());
      } else {
        if (by_or && has_brackets) return malformed();
        auto term = counted_term();
        SLUICE_TRY(term);
        term->test.joined_by_or = by_or;
        // Outside brackets, counts speak of the same nodes.
        counted.nodes = std::max(counted.nodes, term->nodes);
        (term->nodes > 0 ? counted.test : result_.every_node).terms.push_back(std::move(term->test));
      }
      if (rest_.empty()) break;
      by_or = take('|');
      if (!by_or && !take_and()) return malformed();
      has_or |= by_or;
    }
    if (counted.nodes > 0) {
      if (has_or) return malformed();
      result_.quotas.push_back(std::move(counted));
    }
    return std::move(result_);
  }

 private:
  static std::unexpected<Error> malformed() { return fail(ErrorCode::InvalidFeature); }

  bool take(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool take_and() { return take('&') || take(','); }

  std::string_view word() {
    const auto text = rest_.substr(0, rest_.find_first_of("&,|*()[]"));
    rest_.remove_prefix(text.size());
    return text;
  }

  Result<FeatureTest> term(std::size_t depth) {
    FeatureTest test;
    if (!take('(')) {
      test.name = word();
      if (test.name.empty()) return malformed();
      result_.names.push_back(test.name);
      return test;
    }
    if (depth == kMaxConstraintDepth) {
      return fail(ErrorCode::InvalidFeature,
                  format("a constraint may nest parentheses at most {} deep", kMaxConstraintDepth));
    }
    for (bool by_or = false;;) {
      auto inner = term(depth + 1);
      SLUICE_TRY(inner);
      inner->joined_by_or = by_or;
      test.terms.push_back(std::move(*inner));
      if (take(')')) return test;
      by_or = take('|');
      if (!by_or && !take_and()) return malformed();
    }
  }

  Result<FeatureQuota> counted_term() {
    auto test = term(0);
    SLUICE_TRY(test);
    if (!take('*')) return FeatureQuota{std::move(*test), 0};
    const auto nodes = parse_number<std::uint32_t>(word());
    if (!nodes || *nodes == 0) return malformed();
    return FeatureQuota{std::move(*test), *nodes};
  }

  // Either counted terms joined by AND, or uncounted ones joined by OR.
  Result<> brackets() {
    for (;;) {
      auto term = counted_term();
      SLUICE_TRY(term);
      const bool counted = term->nodes > 0;
      if (counted) {
        result_.quotas.push_back(std::move(*term));
      } else {
        result_.one_of.push_back(std::move(term->test));
      }
      if (!result_.quotas.empty() && !result_.one_of.empty()) return malformed();
      if (take(']')) return {};
      if (!(counted ? take_and() : take('|'))) return malformed();
    }
  }

  std::string_view rest_;
  Constraint result_;
};

}  // namespace

bool FeatureTest::holds(std::span<const std::string> features) const {
  if (!name.empty()) return std::ranges::find(features, name) != features.end();
  bool so_far = true;
  for (const auto& term : terms) {
    if (term.joined_by_or != so_far) so_far = term.holds(features);
  }
  return so_far;
}

Result<Constraint> parse_constraint(std::string_view text) {
  if (text.empty()) return Constraint{};
  if (text.size() > kMaxConstraintBytes) {
    return fail(ErrorCode::InvalidFeature, format("a constraint may be at most {} bytes long", kMaxConstraintBytes));
  }
  return Parser(text).parse();
}

}  // namespace sluice
