#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace sluice {

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(other.release()) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~UniqueFd() { reset(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

 private:
  int fd_ = -1;
};

constexpr std::size_t kDefaultReadLimit = 64 << 20;

// Both fail with TooLarge as soon as there are more than `limit` bytes.
Result<std::string> read_all(int fd, std::size_t limit = kDefaultReadLimit);
Result<std::string> read_file(const std::string& path, std::size_t limit = kDefaultReadLimit);
Result<> write_all(int fd, std::string_view bytes);

enum class Durability { ProcessCrash, PowerLoss };
// Readers see the old content or the new, never a part.
Result<> replace_file(const std::string& path, std::string_view bytes, mode_t mode, Durability survives);
// Like mkdir -p.
Result<> make_folders(const std::string& path, mode_t mode);

std::string_view folder_of(std::string_view path);
std::string_view file_name_of(std::string_view path);
// `path` if it is absolute, else beneath `folder`.
std::string resolve_path(std::string_view folder, std::string_view path);

}  // namespace sluice
