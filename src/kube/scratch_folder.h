#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/process.h"

namespace sluice::kube {

// A private folder that goes with this object. If it cannot be made, using its files fails and says why.
class ScratchFolder {
 public:
  ScratchFolder() : path_(resolve_path(environment_value("TMPDIR").value_or("/tmp"), "sluice-XXXXXX")) {
    is_made_ = ::mkdtemp(path_.data()) != nullptr;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    if (std::error_code ignored; is_made_) std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return resolve_path(path_, name); }

 private:
  std::string path_;
  bool is_made_ = false;
};

}  // namespace sluice::kube
