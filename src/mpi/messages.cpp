#include "mpi/messages.h"

#include "base/text.h"
#include "mpi/hub.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::mpi::Message);
SLUICE_CODEC(sluice::mpi::Puts);

namespace sluice::mpi {
namespace {

constexpr char kMoreFollows = '+';
constexpr char kLastPiece = '.';
// Leaves room for a fence's list of ranks.
constexpr std::size_t kMaxWholeBytes = kMaxExchangeBytes + (16 << 20);
constexpr std::size_t kMaxAbortTextBytes = 1024;

}  // namespace

Abort abort_called_by(Rank rank, int status, std::string_view text) {
  text = trim(text.substr(0, kMaxAbortTextBytes));
  const auto detail = text.empty() ? "" : ": " + printable(text);
  return {.status = status, .reason = format("task {} aborted the MPI program with status {}{}", rank, status, detail)};
}

Abort abort_for_absence_of(Rank rank) {
  return {.reason = format("task {} has ended, but other tasks wait for it in an MPI fence", rank)};
}

Abort abort_for_pmix_failure(std::string_view node, std::string_view why) {
  return {.reason = format("the PMIx server on {} failed: {}", node, why)};
}

void send_in_pieces(const Message& message, const std::function<void(std::string)>& send) {
  const auto bytes = wire::encode(message);
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto piece = rest.substr(0, kMaxMessageBytes - 1);
    rest.remove_prefix(piece.size());
    send(std::string(1, rest.empty() ? kLastPiece : kMoreFollows).append(piece));
  }
}

Result<std::optional<Message>> Assembler::add(std::string_view piece) {
  if (!piece.starts_with(kLastPiece) && !piece.starts_with(kMoreFollows)) return fail("a message is garbled");
  if (bytes_.size() + piece.size() > kMaxWholeBytes) {
    bytes_ = {};
    return fail(format("a message exceeds the limit of {} MiB", kMaxExchangeBytes >> 20));
  }
  bytes_ += piece.substr(1);
  if (piece.starts_with(kMoreFollows)) return std::nullopt;
  auto message = wire::decode<Message>(std::exchange(bytes_, {}));
  if (!message) return fail(message.error());
  return std::move(*message);
}

}  // namespace sluice::mpi
