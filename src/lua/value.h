// What passes between C++ and a script.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"

namespace sluice::lua {

constexpr std::int64_t kNoValue16 = 0xfffe;
constexpr std::int64_t kNoValue = 0xfffffffe;
constexpr std::int64_t kInfinite = 0xffffffff;
// Slurm's scripts get these two as floating-point numbers, and compare them so.
constexpr double kNoValue64 = 18446744073709551616.0;
constexpr double kMemoryPerCpu = 9223372036854775808.0;
constexpr std::int64_t kNiceOffset = 0x80000000;

class Object;
struct Table;
using Nil = std::monostate;
// A value that stays in its interpreter, for use in many calls.
struct Kept {
  int reference = 0;
};

using Value = std::variant<Nil, bool, std::int64_t, double, std::string, std::shared_ptr<Object>,
                           std::shared_ptr<const Table>, Kept>;
using Values = std::vector<Value>;
// Its failure is an error in the script.
using Function = std::function<Result<Value>(std::span<const Value> arguments)>;

struct Table {
  std::vector<std::pair<Value, Value>> entries;
};

// A table whose fields are worked out when they are used.
class Object {
 public:
  virtual ~Object() = default;
  virtual Result<Value> get(std::string_view key) = 0;
  virtual Result<> set(std::string_view key, const Value& value);
  virtual Result<std::vector<std::string>> keys() = 0;
};

inline bool is_nil(const Value& value) { return std::holds_alternative<Nil>(value); }
// As Lua converts them: a number is also a text, and a text of digits a number.
std::optional<std::string> text_of(const Value& value);
std::optional<double> number_of(const Value& value);
// Nil beyond the end.
const Value& argument(std::span<const Value> values, std::size_t index);

Value text_or_nil(std::string text);
Value whole(auto number) { return static_cast<std::int64_t>(number); }
Value table_of(Table table);
Value list_of(std::span<const std::string> words, std::int64_t first_index = 1);

}  // namespace sluice::lua
