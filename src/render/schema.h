// A JSON field is described once. JSON, YAML, each version of the API, the OpenAPI document and the checking of
// requests all come from that. A schema is a static variable in a function, so it costs nothing until it is used:
//
//   const Object<Node>& node_schema() {
//     static const Flags<Node> flags{{"DRAIN", [](const Node& n) { return n.drained; }}};
//     static const Object<Node> schema{"node", {
//         {"name", "Its name", [](const Node& n) -> auto& { return n.name; }},   // The type is the getter's.
//         {"limits.cpus", "Dots nest", [](const Node& n) { return Number(n.cpus); }},
//         {"jobs", "An object, an optional one, a range or Each", job_schema(), [](const Node& n) { ... }},
//         {"state", "One name, or a range of them", Names{"UP,DOWN"}, [](const Node& n) { ... }},
//         {"flags", "Those that hold", flags},
//         {"port", "A constant", [] { return 6817; }},
//         {"owner", "No getter: blank in a reply, or part of a request", types::text(), kRequired},
//         {"tags", "Only in some versions", list_of(types::text()), since(45)},
//     }};
//     return schema;
//   }
//
// A request's body is an Object<>, which has no getters.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "render/writer.h"

namespace sluice::render {

// Number and RealNumber are {set, infinite, number}. Any is a value that is not described.
enum class Type : std::uint8_t { Text, Integer, Real, Boolean, Number, RealNumber, List, Object, Any };

struct Presence {
  ApiVersion since = kOldestApi;
  ApiVersion until = kNewestApi;
  bool required = false;
};
constexpr Presence kRequired{.required = true};
constexpr Presence since(ApiVersion version) { return {.since = version}; }
constexpr Presence until(ApiVersion version) { return {.until = version}; }

struct Getter {
  void (*write)(Writer& out, const void* row, const void* table) = nullptr;
  const void* table = nullptr;  // The Object or Flags of the value.
  bool is_constant = false;
};

struct Member {
  std::string_view name;
  std::string_view description;
  std::shared_ptr<const Schema> schema;
  Presence presence;
  bool nullable = false;
  bool is_group = false;  // Made by a dot: its members read the same row.
  Getter getter;

  bool is_in(ApiVersion version) const { return presence.since <= version && version <= presence.until; }
};

struct Schema {
  Type type = Type::Object;
  std::string_view name;                  // Slurm's, less the version: "job_info". May be empty.
  std::vector<Member> members;            // Of an object or a number, in order.
  std::shared_ptr<const Schema> element;  // Of a list.
  std::vector<std::string_view> values;   // Of a text that is one of some names.

  const Member* find(std::string_view member, ApiVersion version) const;
};

// Where a table wants a function that returns a plain Schema: `untyped<node_schema>`.
template <auto kFunction>
const Schema& untyped() {
  return kFunction();
}

// The names that a text may be, with commas between.
struct Names {
  std::string_view all;
};

// A member's type, as a table spells it.
struct Shape {
  Shape(const Schema& of) : schema(&of) {}
  Shape(Names of);

  const Schema* schema;
  std::string_view names;
  std::uint8_t lists = 0;  // How many lists are around it.
  bool nullable = false;
};
inline Shape list_of(Shape shape) {
  ++shape.lists;
  return shape;
}
inline Shape or_null(Shape shape) {
  shape.nullable = true;
  return shape;
}

namespace types {
const Schema& text();
const Schema& integer();
const Schema& real();
const Schema& boolean();
const Schema& number16();
const Schema& number();
const Schema& number64();
const Schema& real_number();
const Schema& any();
}  // namespace types

// A number that may be unset or infinite. The widths differ only in their schemas' names, as in Slurm.
template <class Value, const Schema& (*kSchema)()>
struct BasicNumber {
  BasicNumber() = default;
  template <class T>
    requires std::is_arithmetic_v<T>
  BasicNumber(T value) : set(true), number(static_cast<Value>(value)) {}
  template <class T>
  BasicNumber(const std::optional<T>& value) : set(value.has_value()), number(static_cast<Value>(value.value_or(0))) {}
  static BasicNumber endless() {
    BasicNumber result;
    result.infinite = true;
    return result;
  }
  static const Schema& schema() { return kSchema(); }

  bool set = false;
  bool infinite = false;
  Value number = 0;
};
using Number16 = BasicNumber<std::uint64_t, types::number16>;
using Number = BasicNumber<std::uint64_t, types::number>;
using Number64 = BasicNumber<std::uint64_t, types::number64>;  // Instants and sizes.
using RealNumber = BasicNumber<double, types::real_number>;

// A list that is never held whole: a function that emits each row, and stops when that fails.
template <class Row>
using Emit = std::function<Result<>(const Row&)>;
template <class Row>
using Each = std::function<Result<>(const Emit<Row>&)>;

struct NoRow {};
template <class Row = NoRow>
struct Object;

}  // namespace sluice::render

#include "render/schema_values.h"

namespace sluice::render {

template <class Row>
struct Flags : Schema {
  struct Flag {
    std::string_view name;
    bool (*holds)(const Row&) = nullptr;  // Without it, one that Slurm has and that never holds here.
  };
  Flags(std::initializer_list<Flag> all) : Schema{Type::Text}, flags(all) {
    values.reserve(all.size());
    for (const auto& flag : all) values.push_back(flag.name);
  }
  static void write(Writer& out, const void* row, const void* table) {
    out.open_list();
    for (const auto& flag : static_cast<const Flags*>(table)->flags) {
      if (flag.holds != nullptr && flag.holds(*static_cast<const Row*>(row))) out.element().text(flag.name);
    }
    out.close_list();
  }

  std::vector<Flag> flags;
};

struct UntypedProperty {
  std::string_view path;
  std::string_view description;
  Shape shape;
  Presence presence;
  Getter getter;
};
void add_property(Schema& object, const UntypedProperty& property);

// A row of an object's table. Getters are lambdas that capture nothing.
template <class Row>
struct Property : UntypedProperty {
  using Text = std::string_view;

  Property(Text at, Text about, Shape type, Presence in = {}) : UntypedProperty{at, about, type, in} {}
  Property(Text at, Text about, const Flags<Row>& flags, Presence in = {})
      : UntypedProperty{at, about, list_of(flags), in, {Flags<Row>::write, &flags}} {}
  template <values::GetterOf<Row> Get>
  Property(Text at, Text about, Get /*get*/, Presence in = {})
      : UntypedProperty{at, about, values::shape_of<values::Got<Get, Row>, NoRow>(types::text()), in,
                        values::getter<Get, Row, NoRow>(nullptr)} {}
  template <values::GetterOf<Row> Get>
  Property(Text at, Text about, Names names, Get /*get*/, Presence in = {})
      : UntypedProperty{at, about, values::shape_of<values::Got<Get, Row>, NoRow>(names), in,
                        values::getter<Get, Row, NoRow>(nullptr)} {}
  template <class Inner, values::GetterOf<Row> Get>
  Property(Text at, Text about, const Object<Inner>& inner, Get /*get*/, Presence in = {})
      : UntypedProperty{at, about, values::shape_of<values::Got<Get, Row>, Inner>(inner), in,
                        values::getter<Get, Row, Inner>(&inner)} {}
  // For a value that is written by hand, which must then be of `type`.
  template <std::invocable<Writer&, const Row&> Write>
  Property(Text at, Text about, Shape type, Write /*write*/, Presence in = {})
      : UntypedProperty{at, about, type, in, {[](Writer& out, const void* row, const void*) {
                          Write{}(out, *static_cast<const Row*>(row));
                        }}} {}
};

template <class Row>
struct Object : Schema {
  Object(std::string_view slurm_name, std::initializer_list<Property<Row>> properties)
      : Schema{Type::Object, slurm_name} {
    for (const auto& property : properties) add(property);
  }
  // For members that come from another table. Their texts must outlive the schema.
  void add(const Property<Row>& property) { add_property(*this, property); }
  void write(Writer& out, const Row& row) const { out.object(*this, &row); }
};

}  // namespace sluice::render
