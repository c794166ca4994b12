#include <array>

#include "wire/codec_definition.h"

namespace sluice::wire::detail {

void put_number(std::string& out, std::uint32_t tag, std::uint64_t value) {
  protozero::pbf_writer(out).add_uint64(tag, value);
}

void put_bytes(std::string& out, std::uint32_t tag, std::string_view bytes) {
  protozero::pbf_writer(out).add_bytes(tag, bytes.data(), bytes.size());
}

std::size_t open_message(std::string& out, std::uint32_t tag) {
  put_bytes(out, tag, "");
  return out.size();
}

void close_message(std::string& out, std::size_t start) {
  std::array<char, protozero::max_varint_length> length{};
  const int size = protozero::add_varint_to_buffer(length.data(), out.size() - start);
  out[start - 1] = length[0];
  if (size > 1) out.insert(start, length.data() + 1, size - 1);
}

std::uint64_t get_number(protozero::pbf_reader& in) {
  if (in.wire_type() != protozero::pbf_wire_type::varint) throw Refusal{"a field is not a number"};
  return in.get_uint64();
}

std::string_view get_bytes(protozero::pbf_reader& in) {
  if (in.wire_type() != protozero::pbf_wire_type::length_delimited) throw Refusal{"a field is not text or a record"};
  const auto view = in.get_view();
  return {view.data(), view.size()};
}

void check_runs(const IndexSet& set) {
  std::uint64_t lowest = 0;
  for (const auto& run : set.runs) {
    if (run.step == 0 || run.first < lowest || run.first > run.last || (run.last - run.first) % run.step != 0) {
      throw Refusal{"a set of indices is out of order"};
    }
    lowest = std::uint64_t{run.last} + 1;
  }
}

}  // namespace sluice::wire::detail
