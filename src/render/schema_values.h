// The part of schema.h that turns the C++ type of a getter's value into its shape, and writes it.
#pragma once

namespace sluice::render::values {

template <class Get, class Row>
concept GetterOf = std::is_empty_v<Get> && (std::invocable<Get> || std::invocable<Get, const Row&>);

template <class Get, class Row>
decltype(auto) get(const void* row) {
  if constexpr (std::invocable<Get>) {
    return Get{}();
  } else {
    return Get{}(*static_cast<const Row*>(row));
  }
}
template <class Get, class Row>
using Got = std::remove_cvref_t<decltype(get<Get, Row>(nullptr))>;

template <class T>
concept IsText = std::convertible_to<const T&, std::string_view>;
template <class T>
concept IsNumber = requires { T::endless(); };
template <class T>
concept IsOptional = std::is_pointer_v<T> || requires(const T& value) { value.has_value(); };

// `Inner` is the row of the nested object, if there is one. `leaf` is its shape, or else that of a text.
template <class T, class Inner>
Shape shape_of(Shape leaf) {
  if constexpr (std::same_as<T, Inner> || std::derived_from<T, Inner> || IsText<T>) {
    return leaf;
  } else if constexpr (std::same_as<T, Each<Inner>>) {
    return list_of(leaf);
  } else if constexpr (std::same_as<T, bool>) {
    return types::boolean();
  } else if constexpr (std::integral<T>) {
    return types::integer();
  } else if constexpr (std::floating_point<T>) {
    return types::real();
  } else if constexpr (IsNumber<T>) {
    return T::schema();
  } else if constexpr (IsOptional<T>) {
    return or_null(shape_of<std::remove_cvref_t<decltype(*std::declval<T>())>, Inner>(leaf));
  } else {
    return list_of(shape_of<std::remove_cvref_t<decltype(*std::declval<T&>().begin())>, Inner>(leaf));
  }
}

template <class Inner, class T>
void write(Writer& out, const T& value, const Object<Inner>* inner) {
  if constexpr (std::same_as<T, Inner> || std::derived_from<T, Inner>) {
    inner->write(out, value);
  } else if constexpr (std::same_as<T, Each<Inner>>) {
    out.open_list();
    out.note(value([&](const Inner& row) {
      inner->write(out.element(), row);
      return out.spill();
    }));
    out.close_list();
  } else if constexpr (IsText<T>) {
    out.text(value);
  } else if constexpr (std::same_as<T, bool>) {
    out.boolean(value);
  } else if constexpr (std::unsigned_integral<T>) {
    out.natural(value);
  } else if constexpr (std::integral<T>) {
    out.integer(value);
  } else if constexpr (std::floating_point<T>) {
    out.real(value);
  } else if constexpr (IsNumber<T>) {
    out.object(T::schema(), &value);
  } else if constexpr (IsOptional<T>) {
    if (value) return write(out, *value, inner);
    out.null();
  } else {
    out.open_list();
    for (const auto& element : value) {
      write(out.element(), element, inner);
      out.spill();
    }
    out.close_list();
  }
}

template <class Get, class Row, class Inner>
Getter getter(const Object<Inner>* inner) {
  return {[](Writer& out, const void* row, const void* table) {
            write(out, get<Get, Row>(row), static_cast<const Object<Inner>*>(table));
          },
          inner, std::invocable<Get>};
}

}  // namespace sluice::render::values
