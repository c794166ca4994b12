#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace sluice::net {

// First in, first out, in linear time. An empty one holds no memory.
class ByteQueue {
 public:
  std::string_view view() const { return std::string_view(bytes_).substr(start_); }
  std::size_t size() const { return bytes_.size() - start_; }
  bool empty() const { return size() == 0; }

  void append(std::string_view bytes) {
    if (start_ > size()) bytes_.erase(0, std::exchange(start_, 0));
    bytes_ += bytes;
  }
  void drop(std::size_t count) {
    start_ += count;
    if (empty()) clear();
  }
  void clear() {
    std::string().swap(bytes_);
    start_ = 0;
  }

 private:
  std::string bytes_;
  std::size_t start_ = 0;
};

}  // namespace sluice::net
