// A cluster's certificate authority. Keys are Ed25519, and certificates do not expire.
#pragma once

#include <memory>
#include <string>

#include "base/error.h"
#include "net/link.h"

namespace sluice::net {

struct KeyFile;

class Authority {
 public:
  // Makes a new authority in that file, with mode 0600, if there is none.
  static Result<Authority> open(const std::string& path);

  // Writes a fresh key and its certificate for load_credentials(), with mode 0600. It does not wait for the disk:
  // after a power cut, issue again.
  Result<> issue(const PeerIdentity& holder, const std::string& path) const;
  // Whether that file is whole, and is what issue() wrote for this holder.
  bool has_issued(const PeerIdentity& holder, const std::string& path) const;

 private:
  explicit Authority(std::shared_ptr<const KeyFile> file) : file_(std::move(file)) {}

  std::shared_ptr<const KeyFile> file_;
};

}  // namespace sluice::net
