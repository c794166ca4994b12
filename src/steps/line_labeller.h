#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sluice::steps {

// Cuts one stream of one task into whole lines, so that those of different tasks never mix.
class LineLabeller {
 public:
  // A longer line is passed on in pieces.
  static constexpr std::size_t kLongestLine = 64 << 10;

  LineLabeller() = default;
  // Each line starts with "RANK: ", as wide as the highest of `tasks`.
  LineLabeller(std::uint32_t rank, std::uint32_t tasks);

  // Appends to `out` the lines that `bytes` completes.
  void add(std::string_view bytes, std::string& out);
  // Appends the unfinished line too. With `final`, a labelled one gets its newline.
  void flush(std::string& out, bool final);

 private:
  void emit(std::string_view text, std::string& out);

  std::string label_;
  std::string partial_;
  bool mid_line_ = false;
};

}  // namespace sluice::steps
