#include "store/postgres/values.h"

#include <bit>
#include <utility>

#include "store/postgres/libpq.h"

namespace sluice::store::postgres {
namespace {

constexpr std::uint32_t kNullLength = 0xffffffff;

template <class Number>
void append_big_endian(std::string& bytes, Number number) {
  if constexpr (std::endian::native == std::endian::little) number = std::byteswap(number);
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

class ResultRow final : public Row {
 public:
  ResultRow(const PGresult* result, int row) : result_(result), row_(row) {}

  // Booleans, and integers of any width.
  std::int64_t number(int column) const override {
    const auto digits = bytes(column);
    std::uint64_t number = !digits.empty() && static_cast<signed char>(digits.front()) < 0 ? ~std::uint64_t{0} : 0;
    for (const char digit : digits) number = number << 8 | static_cast<unsigned char>(digit);
    return static_cast<std::int64_t>(number);
  }

  std::string_view bytes(int column) const override {
    return {pq_.PQgetvalue(result_, row_, column), static_cast<std::size_t>(pq_.PQgetlength(result_, row_, column))};
  }

  Value value(int column) const override {
    if (pq_.PQgetisnull(result_, row_, column) != 0) return nullptr;
    return Type{pq_.PQftype(result_, column)} == Type::Bytes ? Value(bytes(column)) : Value(number(column));
  }

  int columns() const override { return pq_.PQnfields(result_); }

 private:
  const Libpq& pq_ = pq();
  const PGresult* result_;
  int row_;
};

}  // namespace

Parameter::Parameter(const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    type_ = Type::Number;
    append_big_endian(own_, *number);
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    type_ = Type::Bytes;
    borrowed_ = text->empty() ? std::string_view("") : *text;
  }
}

bool Array::add(const Value& value) {
  const Parameter element(value);
  const bool is_null = element.type() == Type::Unknown;
  append_big_endian(elements_, is_null ? kNullLength : static_cast<std::uint32_t>(element.bytes().size()));
  elements_ += element.bytes();
  ++count_;
  return is_null || element.type() == element_;
}

Parameter Array::take() {
  constexpr std::uint32_t kDimensions = 1;
  constexpr std::uint32_t kMayHaveNulls = 1;
  constexpr std::uint32_t kFirstIndex = 1;
  std::string bytes;
  for (const auto word : {kDimensions, kMayHaveNulls, std::to_underlying(element_), count_, kFirstIndex}) {
    append_big_endian(bytes, word);
  }
  bytes += std::exchange(elements_, {});
  count_ = 0;
  return {element_ == Type::Number ? Type::NumberArray : Type::BytesArray, std::move(bytes)};
}

void Rows::Clear::operator()(PGresult* result) const { pq().PQclear(result); }
int Rows::count() const { return pq().PQntuples(get()); }
std::size_t Rows::bytes() const { return pq().PQresultMemorySize(get()); }

Result<> Rows::visit(const OnRow& on_row) const {
  for (int row = 0; on_row && row < count(); ++row) SLUICE_TRY(on_row(ResultRow(get(), row)));
  return {};
}

}  // namespace sluice::store::postgres
