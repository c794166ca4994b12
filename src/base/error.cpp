#include "base/error.h"

#include <cerrno>
#include <cstring>

#include "base/text.h"

namespace sluice {

std::string_view code_text(ErrorCode code) {
  using enum ErrorCode;
  switch (code) {
    case Other:
    case Unspecified: break;
    case AccessDenied: return "Access/permission denied";
    case InvalidUser: return "Invalid user id";
    case InvalidJobId: return "Invalid job id specified";
    case AlreadyDone: return "Job/step already completing or completed";
    case JobPending: return "Job is pending execution";
    case JobNotPending: return "Job is no longer pending execution";
    case JobNotRunning: return "Job is not running";
    case JobNotSuspended: return "Job is not suspended";
    case JobSuspended: return "Job is current suspended, requested operation disabled";
    case JobHeld: return "Job is in held state, pending scheduler release";
    case Disabled: return "Requested operation is presently disabled";
    case NotSupported: return "Requested operation not supported on this system";
    case InvalidPartition: return "Invalid partition name specified";
    case NoDefaultPartition: return "No partition specified or system default partition";
    case PartitionNotAvailable: return "Required partition not available (inactive or drain)";
    case PartitionInUse: return "Partition is in use";
    case GroupNotPermitted: return "User's group not permitted to use this partition";
    case InvalidTimeLimit: return "Requested time limit is invalid (missing or exceeds some limit)";
    case InvalidNodeCount: return "Node count specification invalid";
    case InvalidCpuCount: return "CPU count specification invalid";
    case InvalidMemory: return "Memory required by task is not available";
    case TooManyCpus: return "More processors requested than permitted";
    case BadTaskCount: return "Task count specification invalid";
    case NodeConfigUnavailable: return "Requested node configuration is not available";
    case PartitionConfigUnavailable: return "Requested partition configuration not available now";
    case NodesBusy: return "Requested nodes are busy";
    case NodeNotAvailable: return "Required node not available (down, drained or reserved)";
    case InvalidFeature: return "Invalid feature specification";
    case InvalidPrefer: return "Invalid preferred feature specification";
    case InvalidNodeName: return "Invalid node name specified";
    case InvalidNodeState: return "Invalid node state specified";
    case InvalidNodeTransition: return "Invalid node state transition";
    case InvalidGres: return "Invalid generic resource (gres) specification";
    case InvalidReservation: return "Requested reservation is invalid";
    case ReservationAccess: return "Access denied to requested reservation";
    case ReservationOverlap: return "Requested reservation overlaps with another reservation";
    case ReservationInUse: return "Requested reservation is in use";
    case ReservationExists: return "Duplicate reservation name";
    case ReservationStarted: return "Reservation already started";
    case ReservationNotUsable: return "Requested reservation not usable now";
    case InvalidMcsLabel: return "Invalid mcs_label specified";
    case InvalidTime: return "Invalid time specified";
    case InvalidLicense: return "Invalid license specification";
    case InvalidArray: return "Invalid job array specification";
    case InvalidAccount: return "Invalid account or account/partition combination specified";
    case InvalidQos: return "Invalid qos specification";
    case Dependency: return "Job dependency problem";
    case CircularDependency: return "Circular job dependency";
    case TooManyJobs: return "Unable to create job record, try again";
    case TooLarge: return "Pathname of a file, directory or other parameter too long";
    case ScriptMissing: return "Job script not specified";
    case DiskFull: return "No space left on the controller's disk";
    case Unreachable: return "Unable to contact slurm controller (connect failure)";
    case Malformed: return "Malformed message";
    case JobFinished: return "Job has already finished";
    case InvalidWckey: return "Invalid wckey specification";
    case AccountingPolicy:
      return "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
    case RateLimited: return "Too many requests; try again later";
    case NotAuthenticated: return "Protocol authentication error";
    case NotFound: return "Nothing found with query";
    case InvalidRequest: return "Invalid request";
    case MissingSize: return "Job size specification needs to be provided";
    case MissingTimeLimit: return "Time limit specification required, but not provided";
    case BurstBufferPermission: return "Burst Buffer permission denied";
    case BurstBufferLimit: return "Burst Buffer resource limit exceeded";
    case InvalidBurstBuffer: return "Burst Buffer request invalid";
    case InvalidNice: return "Invalid --nice value";
  }
  return "Unspecified error";
}

std::string describe(const Error& error) {
  if (error.detail.empty()) return std::string(code_text(error.code));
  if (error.code == ErrorCode::Other) return error.detail;
  return format("{}: {}", code_text(error.code), error.detail);
}

std::unexpected<Error> fail_errno(std::string_view what) {
  const int cause = errno;
  return fail(format("{}: {}", what, std::strerror(cause)));
}

}  // namespace sluice
