// How each kind of value is shown, dumped and set. Only for record_keys.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accounting/record_keys.h"
#include "base/text.h"

namespace sluice::accounting::values {

using Count = std::optional<std::uint32_t>;
using Operator = Term::Operator;
using Dir = const Directory&;
using Context = const KeyContext&;

inline std::unexpected<Error> invalid(const Term& term) {
  return fail(format("Invalid value for {} ({})", printable(term.key), printable(term.value)));
}

inline bool clears(const Term& term) { return term.value == "-1"; }

template <class Field>
struct Kind {
  std::string (*show)(const Field&, const Directory&);
  Result<> (*set)(Field&, const Term&, const KeyContext&);
  std::string (*dump)(const Field&, const Directory&) = show;
  bool is_list = false;  // It takes += and -=.
};

// -1 clears each of these, or gives it its default.
extern const Kind<Count> kCount;
extern const Kind<Count> kMinutes;
extern const Kind<std::uint32_t> kNumber;
extern const Kind<std::uint32_t> kShares;
extern const Kind<Seconds> kGraceTime;
extern const Kind<std::optional<Seconds>> kDuration;
extern const Kind<double> kUsageFactor;
extern const Kind<std::optional<double>> kFactor;
extern const Kind<QosId> kOneQos;

extern const Kind<TresList> kTres;
// The keys from before TRES, such as GrpCPUs.
extern const Kind<TresList> kCpus;
extern const Kind<TresList> kMemory;
extern const Kind<TresList> kNodes;

extern const Kind<std::string> kText;
extern const Kind<std::string> kLowerText;
extern const Kind<std::string> kClassification;
extern const Kind<std::vector<std::string>> kNames;
extern const Kind<AdminLevel> kLevel;
extern const Kind<QosGrants> kGrants;
extern const Kind<std::vector<QosId>> kQosList;
extern const Kind<std::uint32_t> kQosFlags;
extern const Kind<Qos> kPreemptMode;
extern const Kind<bool> kAccountFlags;
extern const Kind<bool> kResourceFlags;

}  // namespace sluice::accounting::values
