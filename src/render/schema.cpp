#include "render/schema.h"

#include <algorithm>

#include "base/text.h"

namespace sluice::render {
namespace {

std::shared_ptr<const Schema> schema_of(const Shape& shape) {
  // Shares no ownership: what a table names is static.
  std::shared_ptr<const Schema> schema(std::shared_ptr<const Schema>(), shape.schema);
  if (!shape.names.empty()) schema = std::make_shared<Schema>(Schema{.type = Type::Text, .values = split(shape.names)});
  for (auto lists = shape.lists; lists > 0; --lists) {
    schema = std::make_shared<Schema>(Schema{.type = Type::List, .element = schema});
  }
  return schema;
}

template <Type kType>
const Schema& scalar() {
  static const Schema schema{kType};
  return schema;
}

template <class N>
Schema number_schema(Type type, std::string_view name) {
  Object<N> schema{name,
                   {{"set", "Whether `number` holds the value", [](const N& n) { return n.set; }},
                    {"infinite", "Whether there is no limit", [](const N& n) { return n.infinite; }},
                    {"number", "The value, if it is set", [](const N& n) { return n.number; }}}};
  schema.type = type;
  return schema;
}

}  // namespace

Shape::Shape(Names of) : schema(&types::text()), names(of.all) {}

const Member* Schema::find(std::string_view member, ApiVersion version) const {
  const auto found =
      std::ranges::find_if(members, [&](const Member& m) { return m.name == member && m.is_in(version); });
  return found == members.end() ? nullptr : &*found;
}

void add_property(Schema& object, const UntypedProperty& property) {
  const auto [name, rest] = split_once(property.path, '.');
  if (!rest) {
    object.members.push_back({name, property.description, schema_of(property.shape), property.presence,
                              property.shape.nullable, false, property.getter});
    return;
  }
  auto group = std::ranges::find_if(object.members, [&](const Member& m) { return m.is_group && m.name == name; });
  if (group == object.members.end()) {
    group = object.members.insert(group, {name, "", std::make_shared<Schema>(), property.presence, false, true});
  }
  auto& presence = group->presence;
  presence = {std::min(presence.since, property.presence.since), std::max(presence.until, property.presence.until),
              presence.required || property.presence.required};
  // A copy, since a copy of the object may share the group.
  auto members = std::make_shared<Schema>(*group->schema);
  auto inner = property;
  inner.path = *rest;
  add_property(*members, inner);
  group->schema = std::move(members);
}

namespace types {

const Schema& text() { return scalar<Type::Text>(); }
const Schema& integer() { return scalar<Type::Integer>(); }
const Schema& real() { return scalar<Type::Real>(); }
const Schema& boolean() { return scalar<Type::Boolean>(); }
const Schema& any() { return scalar<Type::Any>(); }

const Schema& number16() {
  static const auto schema = number_schema<Number16>(Type::Number, "uint16_no_val_struct");
  return schema;
}
const Schema& number() {
  static const auto schema = number_schema<Number>(Type::Number, "uint32_no_val_struct");
  return schema;
}
const Schema& number64() {
  static const auto schema = number_schema<Number64>(Type::Number, "uint64_no_val_struct");
  return schema;
}
const Schema& real_number() {
  static const auto schema = number_schema<RealNumber>(Type::RealNumber, "float64_no_val_struct");
  return schema;
}

}  // namespace types
}  // namespace sluice::render
