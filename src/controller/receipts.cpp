#include "controller/receipts.h"

#include "wire/requests.h"

namespace sluice::controller {
namespace {

// Longer than a command goes on retrying (wire/client.cpp).
constexpr Seconds kReceiptLife = 300;
constexpr Seconds kKeyLife = 24 * 3600;
constexpr std::size_t kMaxKeysOfUser = 1'000'000;
// Dropping many at once spares most commits a second page.
constexpr Seconds kDropInterval = 5;

// The caller's uid and a colon come first.
std::string caller_in(const std::string& token) { return token.substr(0, token.find(':')); }

}  // namespace

Receipts::Receipts(std::vector<Receipt> stored, Instant now)
    : of_commands_{kReceiptLife, 1}, lasting_{kKeyLife, Receipt::kFirstLasting} {
  for (auto& receipt : stored) {
    remember(receipt.token, std::move(receipt.reply), now);
    shelf_of(receipt.token).next_serial = receipt.serial + 1;
  }
}

const std::string* Receipts::find(const std::string& token) const {
  const auto found = replies_.find(token);
  return found == replies_.end() ? nullptr : &found->second.reply;
}

void Receipts::acknowledge(const std::string& token) {
  const auto found = replies_.find(token);
  if (found == replies_.end() || found->second.entry == nullptr || &shelf_of(token) == &lasting_) return;
  found->second.entry->token = nullptr;
  replies_.erase(found);
}

void Receipts::finish(const std::string& token, const std::string& reply, Instant now, Batch& batch) {
  drop_old(of_commands_, now, batch);
  drop_old(lasting_, now, batch);
  remember(token, reply, now);
  batch.receipts.push_back({shelf_of(token).next_serial++, token, reply});
}

bool Receipts::has_room_for(const std::string& token) {
  return &shelf_of(token) != &lasting_ || keys_of_[caller_in(token)] < kMaxKeysOfUser;
}

Receipts::Shelf& Receipts::shelf_of(const std::string& token) {
  return std::string_view(token).substr(token.find(':') + 1).starts_with(wire::kLastingToken) ? lasting_ : of_commands_;
}

void Receipts::drop_old(Shelf& shelf, Instant now, Batch& batch) {
  auto& entries = shelf.by_serial;
  if (entries.empty() || entries.front().expiry + kDropInterval > now) return;
  for (; !entries.empty() && entries.front().expiry <= now; entries.pop_front()) {
    if (entries.front().token == nullptr) continue;
    if (&shelf == &lasting_) --keys_of_[caller_in(*entries.front().token)];
    replies_.erase(replies_.find(*entries.front().token));
  }
  batch.dropped_receipts.emplace_back(shelf.first_serial, shelf.next_serial - entries.size());
}

void Receipts::remember(const std::string& token, std::string reply, Instant now) {
  const auto entry = replies_.try_emplace(token).first;
  auto& shelf = shelf_of(token);
  auto& kept = entry->second;
  if (kept.entry == nullptr && &shelf == &lasting_) ++keys_of_[caller_in(token)];
  // A token that was acknowledged may have been stored twice, and each serial needs its entry.
  if (kept.entry != nullptr) kept.entry->token = nullptr;
  kept = {std::move(reply), &shelf.by_serial.emplace_back(now + shelf.life, &entry->first)};
}

}  // namespace sluice::controller
