// One file for all that holds a JobRecord, so that its code is compiled once.
#include "model/batch.h"
#include "wire/codec_definition.h"
#include "wire/node_link.h"
#include "wire/packed_job.h"
#include "wire/requests.h"

SLUICE_CODEC(sluice::wire::Request);
SLUICE_CODEC(sluice::wire::Reply);
SLUICE_CODEC(sluice::wire::FromNode);
SLUICE_CODEC(sluice::wire::ToNode);
SLUICE_CODEC(sluice::JobSpec);
SLUICE_CODEC(sluice::JobRecord);
SLUICE_CODEC(sluice::StepRecord);
SLUICE_CODEC(sluice::NodeRecord);
SLUICE_CODEC(sluice::Event);
SLUICE_CODEC(sluice::Environment);
SLUICE_CODEC(sluice::UsageRecord);
SLUICE_CODEC(sluice::Counters);
SLUICE_CODEC(sluice::PartitionEdits);
SLUICE_CODEC(sluice::StoredReservations);

std::string sluice::wire::encode_without_spec(const JobRecord& job) {
  std::string out;
  std::uint32_t tag = 0;
  boost::pfr::for_each_field(job, [&]<class T>(const T& member) {
    if constexpr (std::is_same_v<T, decltype(job.spec)>) {
      detail::put_bytes(out, ++tag, "");
    } else {
      detail::put_member(out, ++tag, member);
    }
  });
  return out;
}
