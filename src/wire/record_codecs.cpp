// One file for all that holds a JobRecord, so that its code is compiled once.
#include "model/batch.h"
#include "model/burst_buffer.h"
#include "model/device_settings.h"
#include "model/hooks.h"
#include "model/host_devices.h"
#include "model/node_tally.h"
#include "model/plugins.h"
#include "wire/buffers.h"
#include "wire/care.h"
#include "wire/codec_definition.h"
#include "wire/figures.h"
#include "wire/hook_requests.h"
#include "wire/logins.h"
#include "wire/node_link.h"
#include "wire/notices.h"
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

// These two decode in place, which a listing of millions of records notices.
sluice::Result<std::shared_ptr<const sluice::JobSpec>> sluice::wire::decode_spec(std::string_view bytes) {
  return detail::guarded(bytes, [&](detail::Budget& budget) -> std::shared_ptr<const JobSpec> {
    auto spec = std::make_shared<JobSpec>();
    detail::get_members(bytes, *spec, budget);
    return spec;
  });
}

sluice::Result<sluice::JobPtr> sluice::wire::decode_with_spec(std::string_view record_without_spec,
                                                              std::shared_ptr<const JobSpec> spec) {
  return detail::guarded(record_without_spec, [&](detail::Budget& budget) -> JobPtr {
    auto job = std::make_shared<JobRecord>();
    protozero::pbf_reader in(record_without_spec.data(), record_without_spec.size());
    bool more = in.next();
    std::uint32_t tag = 0;
    boost::pfr::for_each_field(*job, [&]<class T>(T& member) {
      if constexpr (std::is_same_v<T, decltype(job->spec)>) {
        std::string blank;
        detail::get_member(in, more, ++tag, blank, budget);
        member = std::move(spec);
      } else {
        detail::get_member(in, more, ++tag, member, budget);
      }
    });
    if (more && in.tag() <= tag) throw detail::Refusal{"its fields are out of order"};
    return job;
  });
}
