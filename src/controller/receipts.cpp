#include "controller/receipts.h"

namespace sluice::controller {
namespace {

// Longer than a command goes on retrying (cli/client.cpp).
constexpr Seconds kReceiptLife = 300;
// Dropping many at once spares most commits a second page.
constexpr Seconds kDropInterval = 5;

}  // namespace

Receipts::Receipts(std::vector<Receipt> stored, Instant now) {
  for (auto& receipt : stored) {
    remember(receipt.token, std::move(receipt.reply), now);
    next_serial_ = receipt.serial + 1;
  }
}

const std::string* Receipts::find(const std::string& token) const {
  const auto found = replies_.find(token);
  return found == replies_.end() ? nullptr : &found->second;
}

void Receipts::finish(const std::string& token, const std::string& reply, Instant now, Batch& batch) {
  if (!by_serial_.empty() && by_serial_.front().expiry + kDropInterval <= now) {
    for (; !by_serial_.empty() && by_serial_.front().expiry <= now; by_serial_.pop_front()) {
      replies_.erase(replies_.find(*by_serial_.front().token));
    }
    batch.drop_receipts_below = next_serial_ - by_serial_.size();
  }
  remember(token, reply, now);
  batch.receipts.push_back({next_serial_++, token, reply});
}

void Receipts::remember(const std::string& token, std::string reply, Instant now) {
  const auto entry = replies_.try_emplace(token).first;
  if (entry->second.empty()) by_serial_.push_back({now + kReceiptLife, &entry->first});
  entry->second = std::move(reply);
}

}  // namespace sluice::controller
