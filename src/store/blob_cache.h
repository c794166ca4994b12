#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include "model/batch.h"

namespace sluice::store {

// The most recently used blobs.
class BlobCache {
 public:
  explicit BlobCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  std::shared_ptr<const std::string> find(const std::string& digest) {
    const auto found = places_.find(digest);
    if (found == places_.end()) return nullptr;
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    return found->second->bytes;
  }

  void add(const Blob& blob) {
    if (find(blob.digest)) return;
    places_[blob.digest] = newest_first_.insert(newest_first_.begin(), blob);
    bytes_ += cost(blob);
    while (bytes_ > max_bytes_) remove(newest_first_.back().digest);
  }

  void remove(const std::string& digest) {
    const auto entry = places_.extract(digest);
    if (!entry) return;
    bytes_ -= cost(*entry.mapped());
    newest_first_.erase(entry.mapped());
  }

 private:
  static std::size_t cost(const Blob& blob) { return blob.bytes->size() + 256; }

  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::list<Blob> newest_first_;
  std::unordered_map<std::string, std::list<Blob>::iterator> places_;
};

}  // namespace sluice::store
