#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace sluice {

// Travels between releases: add values at the end only.
enum class ErrorCode : std::uint8_t {
  Other,  // Error::detail is the whole message.
  AccessDenied,
  InvalidUser,
  InvalidJobId,
  AlreadyDone,
  JobPending,
  JobNotPending,
  JobNotRunning,
  JobNotSuspended,
  JobSuspended,
  JobHeld,
  Disabled,
  NotSupported,
  InvalidPartition,
  NoDefaultPartition,
  PartitionNotAvailable,
  PartitionInUse,
  GroupNotPermitted,
  InvalidTimeLimit,
  InvalidNodeCount,
  InvalidCpuCount,
  InvalidMemory,
  TooManyCpus,
  BadTaskCount,
  NodeConfigUnavailable,
  PartitionConfigUnavailable,
  NodesBusy,
  NodeNotAvailable,
  InvalidFeature,
  InvalidPrefer,
  InvalidNodeName,
  InvalidNodeState,
  InvalidNodeTransition,
  InvalidGres,
  InvalidReservation,
  InvalidLicense,
  InvalidArray,
  InvalidAccount,
  InvalidQos,
  Dependency,
  CircularDependency,
  TooManyJobs,
  TooLarge,
  ScriptMissing,
  DiskFull,
  Unreachable,
  Malformed,
  JobFinished,
  InvalidNice,
  ReservationAccess,
  ReservationOverlap,
  ReservationInUse,
  ReservationExists,
  ReservationStarted,
  ReservationNotUsable,
  InvalidMcsLabel,
  InvalidTime,
  InvalidWckey,
  AccountingPolicy,
  RateLimited,
  NotAuthenticated,
  NotFound,
  InvalidRequest,
  Unspecified,  // A site's script gave no code. Unlike with Other, the detail is an extra line.
  MissingSize,
  MissingTimeLimit,
  BurstBufferPermission,
  BurstBufferLimit,
  InvalidBurstBuffer,
};

struct Error {
  ErrorCode code = ErrorCode::Other;
  // With a code, an extra line that commands print before the code's own text.
  std::string detail;
};

template <class T = void>
using Result = std::expected<T, Error>;

// The sentence that Slurm has for the code; clients match on it.
std::string_view code_text(ErrorCode code);
// One line with all that is known.
std::string describe(const Error& error);

inline std::unexpected<Error> fail(ErrorCode code, std::string detail = {}) {
  return std::unexpected(Error{code, std::move(detail)});
}
inline std::unexpected<Error> fail(std::string message) { return fail(ErrorCode::Other, std::move(message)); }
inline std::unexpected<Error> fail(Error error) { return std::unexpected(std::move(error)); }
// "what: <strerror(errno)>"
std::unexpected<Error> fail_errno(std::string_view what);

}  // namespace sluice

// Returns the failure of a Result from the enclosing function.
#define SLUICE_TRY(...)                                        \
  do {                                                         \
    if (auto&& sluice_tried = (__VA_ARGS__); !sluice_tried) {  \
      return std::unexpected(std::move(sluice_tried.error())); \
    }                                                          \
  } while (false)
