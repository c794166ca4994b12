#include "store/stretch_block.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace sluice::store {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array kColumns{&Stretch::seconds, &Stretch::wait, &Stretch::payer, &Stretch::charge};

struct Header {
  Instant first_start = 0;
  std::uint32_t count = 0;
  std::array<std::uint8_t, kColumns.size()> widths{};
};
// Lets every number be read as a whole word.
constexpr std::size_t kPadding = sizeof(std::uint64_t);

template <class Get>
std::uint8_t put_column(std::string& block, std::span<const Stretch> stretches, Get get) {
  std::uint64_t all_bits = 0;
  for (const auto& stretch : stretches) all_bits |= get(stretch);
  const auto width = static_cast<std::uint8_t>((std::bit_width(all_bits) + 7) / 8);
  for (const auto& stretch : stretches) {
    const std::uint64_t value = get(stretch);
    block.append(reinterpret_cast<const char*>(&value), width);
  }
  return width;
}

template <class Set>
void get_column(const char*& bytes, std::size_t width, std::span<Stretch> stretches, Set set) {
  const std::uint64_t mask = width == sizeof(mask) ? ~std::uint64_t{0} : (std::uint64_t{1} << 8 * width) - 1;
  const char* next = bytes;
  for (auto& stretch : stretches) {
    std::uint64_t word = 0;
    std::memcpy(&word, next, sizeof(word));
    set(stretch, word & mask);
    next += width;
  }
  bytes = next;
}

}  // namespace

std::string encode_block(std::span<const Stretch> stretches) {
  Header header{std::ranges::min(stretches, {}, &Stretch::start).start, static_cast<std::uint32_t>(stretches.size())};
  std::string block(sizeof(header), '\0');
  for (std::size_t column = 0; column < kColumns.size(); ++column) {
    header.widths[column] = put_column(block, stretches, [&](const Stretch& one) { return one.*kColumns[column]; });
  }
  // The starts take whatever is left, so their width needs no note.
  put_column(block, stretches, [&](const Stretch& one) { return one.start - header.first_start; });
  std::memcpy(block.data(), &header, sizeof(header));
  block.append(kPadding, '\0');
  return block;
}

Result<> append_block(std::vector<Stretch>& stretches, std::string_view block) {
  constexpr std::size_t kMostStretches = 1 << 24;
  const auto garbled = [] { return fail("the stored usage is garbled"); };
  Header header;
  if (block.size() < sizeof(header) + kPadding) return garbled();
  std::memcpy(&header, block.data(), sizeof(header));
  const std::size_t column_bytes = block.size() - sizeof(header) - kPadding;
  if (header.count == 0 || header.count > kMostStretches || column_bytes % header.count != 0) return garbled();
  std::size_t start_width = column_bytes / header.count;
  for (const auto width : header.widths) {
    if (width > sizeof(std::uint32_t) || width > start_width) return garbled();
    start_width -= width;
  }
  if (start_width > sizeof(Instant)) return garbled();
  stretches.resize(stretches.size() + header.count);
  const auto added = std::span(stretches).last(header.count);
  const char* bytes = block.data() + sizeof(header);
  for (std::size_t column = 0; column < kColumns.size(); ++column) {
    get_column(bytes, header.widths[column], added,
               [member = kColumns[column]](Stretch& one, std::uint64_t value) { one.*member = value; });
  }
  get_column(bytes, start_width, added, [first = header.first_start](Stretch& one, std::uint64_t offset) {
    one.start = static_cast<Instant>(first + offset);
  });
  return {};
}

}  // namespace sluice::store
