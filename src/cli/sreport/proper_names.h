#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace sluice::cli::sreport {

// Users' full names. A look-up takes tens of microseconds at best, so for many users it lists the directory once.
class ProperNames {
 public:
  std::string of(std::string_view login);

 private:
  void list_directory();

  std::unordered_map<std::string, std::string> known_;
  std::size_t look_ups_ = 0;
  bool listing_is_partial_ = false;  // A user was found whom it lacks.
};

}  // namespace sluice::cli::sreport
