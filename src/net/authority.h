// A cluster's certificate authority. Keys are Ed25519.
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

  // Writes a fresh key and a certificate that never expires, for load_credentials(), with mode 0600. It does not
  // wait for the disk: after a power cut, issue again.
  Result<> issue(const PeerIdentity& holder, const std::string& path) const;
  // Whether that file is whole, and is what issue() wrote for this holder.
  bool has_issued(const PeerIdentity& holder, const std::string& path) const;
  // For a key that another host holds: its certificate and the authority's, for install_certificates().
  Result<std::string> certify(const PeerIdentity& holder, std::string_view public_key, const Proof& proof) const;
  std::string public_key() const;

 private:
  explicit Authority(std::shared_ptr<const KeyFile> file) : file_(std::move(file)) {}

  std::shared_ptr<const KeyFile> file_;
};

std::uint64_t random_serial();

// The public half of the key in that file. If there is no such file, it makes one, with mode 0600.
Result<std::string> open_own_key(const std::string& path);
// Writes the key of `key_path` with these certificates to `path`, which may be the same file.
Result<> install_certificates(const std::string& key_path, std::string_view certificates, const std::string& path);

}  // namespace sluice::net
