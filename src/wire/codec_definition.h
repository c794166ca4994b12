// Slow to compile: include it only to use SLUICE_CODEC.
//
// Members may be integers, doubles, bools, enums, std::string, other aggregates, and std::optional, std::vector,
// std::shared_ptr<const T> or std::variant of those. A number or string that is absent decodes as 0 or "", whatever
// the member's initialiser says.
#pragma once

#include <bit>
#include <boost/pfr/core.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <memory>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <variant>
#include <vector>

#include "base/index_set.h"
#include "model/federation.h"
#include "model/job_spec.h"
#include "wire/codec.h"

namespace sluice::wire {
namespace detail {

template <class T, template <class...> class Template>
constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Plain = Number<T> || std::is_same_v<T, std::string>;
// A job must never run without an option that its submitter gave.
template <class T>
concept Strict = std::is_same_v<T, JobSpec> || std::is_same_v<T, Resources>;

struct Refusal {
  const char* why;
};

// An absent field costs two bytes on the wire and its full size in memory; this bounds what a message can claim.
class Budget {
 public:
  explicit Budget(std::size_t encoded_bytes) : left_((16 << 20) + 64 * encoded_bytes) {}
  void spend(std::size_t bytes) {
    if (bytes > left_) throw Refusal{"it would take too much memory"};
    left_ -= bytes;
  }

 private:
  std::size_t left_;
};

void put_number(std::string& out, std::uint32_t tag, std::uint64_t value);
void put_bytes(std::string& out, std::uint32_t tag, std::string_view bytes);
// A nested message goes between these. They keep an empty one, which protozero's writer would drop.
std::size_t open_message(std::string& out, std::uint32_t tag);
void close_message(std::string& out, std::size_t start);
std::uint64_t get_number(protozero::pbf_reader& in);
std::string_view get_bytes(protozero::pbf_reader& in);
void check_runs(const IndexSet& set);

template <class T>
void put_members(std::string& out, const T& value);
template <class T>
void get_members(std::string_view bytes, T& value, Budget& budget);

template <class T>
void put(std::string& out, std::uint32_t tag, const T& value) {
  if constexpr (Number<T>) {
    put_number(out, tag, static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, double>) {
    put_number(out, tag, std::bit_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    put_bytes(out, tag, value);
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    if (value) put(out, tag, *value);
  } else if constexpr (kIs<T, std::vector>) {
    for (const auto& element : value) put(out, tag, element);
  } else {
    const auto start = open_message(out, tag);
    put_members(out, value);
    close_message(out, start);
  }
}

template <class T>
void put_member(std::string& out, std::uint32_t tag, const T& member) {
  if constexpr (Plain<T>) {
    if (member == T{}) return;
  }
  put(out, tag, member);
}

template <class T>
void put_members(std::string& out, const T& value) {
  if constexpr (kIs<T, std::variant>) {
    std::visit([&](const auto& chosen) { put(out, value.index() + 1, chosen); }, value);
  } else if constexpr (!std::is_empty_v<T>) {
    std::uint32_t tag = 0;
    boost::pfr::for_each_field(value, [&](const auto& member) { put_member(out, ++tag, member); });
  }
}

template <class T>
void get(protozero::pbf_reader& in, T& value, Budget& budget) {
  if constexpr (Number<T>) {
    value = static_cast<T>(get_number(in));
  } else if constexpr (std::is_same_v<T, double>) {
    value = std::bit_cast<double>(get_number(in));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = get_bytes(in);
  } else if constexpr (kIs<T, std::optional>) {
    get(in, value.emplace(), budget);
  } else if constexpr (kIs<T, std::shared_ptr>) {
    budget.spend(sizeof(*value));
    auto fresh = std::make_shared<std::remove_const_t<typename T::element_type>>();
    get(in, *fresh, budget);
    value = std::move(fresh);
  } else if constexpr (kIs<T, std::vector>) {
    budget.spend(sizeof(typename T::value_type));
    get(in, value.emplace_back(), budget);
  } else {
    get_members(get_bytes(in), value, budget);
  }
}

template <class T>
void clear_member(T& member) {
  if constexpr (Number<T> || std::is_same_v<T, double>) member = T{};
  if constexpr (std::is_same_v<T, std::string>) member.clear();
}

// What is absent stays blank, and a blank record that holds a pointer must not pass for a whole one.
template <class T>
void check_absent(const T& member) {
  if constexpr (kIs<T, std::shared_ptr>) {
    if (!member) throw Refusal{"a record is missing"};
  } else if constexpr (kIs<T, std::variant>) {
    if (const auto* first = std::get_if<0>(&member)) check_absent(*first);
  } else if constexpr (std::is_aggregate_v<T> && !std::is_empty_v<T>) {
    boost::pfr::for_each_field(member, [](const auto& inner) { check_absent(inner); });
  }
}

// Reads the fields with this tag that come next. Writers emit fields in ascending order.
template <class T>
void get_member(protozero::pbf_reader& in, bool& more, std::uint32_t tag, T& member, Budget& budget) {
  clear_member(member);
  if (!more || in.tag() != tag) return check_absent(member);
  for (; more && in.tag() == tag; more = in.next()) get(in, member, budget);
}

template <class T, std::size_t... Index>
void get_alternative(protozero::pbf_reader& in, T& value, Budget& budget, std::index_sequence<Index...> /*all*/) {
  const bool known =
      in.next() && ((in.tag() == Index + 1 && (get(in, value.template emplace<Index>(), budget), true)) || ...);
  if (!known) throw Refusal{"this release does not know its kind"};
}

template <class T>
void get_members(std::string_view bytes, T& value, Budget& budget) {
  protozero::pbf_reader in(bytes.data(), bytes.size());
  if constexpr (kIs<T, std::variant>) {
    get_alternative(in, value, budget, std::make_index_sequence<std::variant_size_v<T>>{});
  } else if constexpr (!std::is_empty_v<T>) {
    bool more = in.next();
    std::uint32_t tag = 0;
    boost::pfr::for_each_field(value, [&](auto& member) { get_member(in, more, ++tag, member, budget); });
    if (more && in.tag() <= tag) throw Refusal{"its fields are out of order"};
    if (more && Strict<T>) throw Refusal{"it has a job option that this release does not know"};
    if constexpr (std::is_same_v<T, IndexSet>) check_runs(value);
  }
}

// Calls `read` with a Budget, and turns what it throws into a failure.
template <class Read>
auto guarded(std::string_view bytes, Read read) -> Result<std::invoke_result_t<Read, Budget&>> {
  try {
    Budget budget(bytes.size());
    return read(budget);
  } catch (const Refusal& refusal) {
    return fail(ErrorCode::Malformed, refusal.why);
  } catch (const protozero::exception&) {
    return fail(ErrorCode::Malformed, "it is cut short or garbled");
  }
}

}  // namespace detail

template <class T>
std::string encode(const T& value) {
  std::string out;
  detail::put_members(out, value);
  return out;
}

template <class T>
Result<T> decode(std::string_view bytes) {
  return detail::guarded(bytes, [&](detail::Budget& budget) {
    T value{};
    detail::get_members(bytes, value, budget);
    return value;
  });
}

}  // namespace sluice::wire

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in parentheses.
#define SLUICE_CODEC(Type)                                      \
  template std::string sluice::wire::encode<Type>(const Type&); \
  template sluice::Result<Type> sluice::wire::decode<Type>(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)
