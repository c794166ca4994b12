// The small languages of options' and keys' values.
#include <tuple>

#include "base/endpoint.h"
#include "base/hostlist.h"
#include "base/index_set.h"
#include "base/signals.h"
#include "base/time.h"
#include "base/units.h"
#include "config/hook_keys.h"
#include "config/store_url.h"
#include "fuzzer.h"
#include "model/changeable_features.h"
#include "model/cloud.h"
#include "model/constraint.h"
#include "model/distribution.h"
#include "model/frequency.h"
#include "model/gather_interval.h"
#include "model/gres_binding.h"
#include "model/gres_request.h"
#include "model/job_states.h"
#include "model/license.h"
#include "model/mcs.h"
#include "model/purge_age.h"
#include "model/rest.h"
#include "model/sluid.h"
#include "model/step.h"
#include "steps/bind_options.h"
#include "wire/join_token.h"

namespace sluice::fuzz {
namespace {

void host_lists(std::string_view text) {
  const auto names = expand_hostlist(text);
  if (names && names->size() < 1000) require(expand_hostlist(fold_hostlist(*names)).value() == *names);
}

void job_ids(std::string_view text) {
  if (const auto set = IndexSet::parse(text, 4'000'000)) {
    const auto again = IndexSet::parse(set->to_string(), 4'000'000);
    require(again && again->size() == set->size() && again->difference(*set).empty());
  }
  for (const auto& ref : parse_job_refs(text).value_or(std::vector<JobRef>{})) {
    require(parse_job_ref(to_string(ref)).has_value());
  }
  std::ignore = parse_step_id(text);
  std::ignore = parse_states(text);
  std::ignore = parse_sluid(text);
  std::ignore = config::parse_exit_codes(text);
}

void times(std::string_view text) {
  if (const auto duration = parse_duration(text)) {
    require(*duration >= 0 && *duration <= kForever);
    std::ignore = format_duration(*duration);
  }
  std::ignore = parse_time_limit(text);
  for (const Tense tense : {Tense::Future, Tense::Past}) {
    if (const auto instant = parse_instant(text, kNow, tense)) std::ignore = format_instant(*instant);
  }
  if (const auto age = parse_purge_age(text)) std::ignore = cutoff_of(*age, kNow);
  std::ignore = parse_gather_interval(text, 30);
}

void constraints(std::string_view text) {
  const auto constraint = parse_constraint(text);
  if (!constraint) return;
  require(constraint->every_node.holds(constraint->names));
  std::ignore = feature_sets({.helpers = {{.features = {"a", "b"}}}}, *constraint);
}

void dependencies(std::string_view text) {
  if (const auto parsed = parse_dependencies(text)) require(to_string(*parsed).empty() == parsed->terms.empty());
}

void resources(std::string_view text) {
  if (const auto size = parse_memory(text)) std::ignore = format_memory(*size);
  if (const auto list = parse_tres_list(text)) std::ignore = to_string(*list);
  if (const auto licenses = parse_licenses(text)) std::ignore = to_string(licenses->items);
  std::ignore = define_licenses(text);
  if (const auto money = parse_money(text)) std::ignore = format_money(*money);
  for (const auto member : {&Resources::tres_per_job, &Resources::tres_per_node, &Resources::tres_per_task}) {
    Resources asked{.tasks = 3};
    asked.*member = text;
    if (derive_counts_from_gres(asked)) std::ignore = least_gpus_on_node(asked);
  }
}

void bindings(std::string_view text) {
  if (const auto spread = parse_distribution(text)) require(parse_distribution(to_string(*spread)) == spread);
  if (parse_gres_bindings(text)) std::ignore = merge_gres_bindings(text, "gres/gpu:closest");
  for (const auto& option : {steps::parse_cpu_bind(text), steps::parse_memory_bind(text)}) {
    if (option && !option->entries.empty()) std::ignore = steps::format_mask(option->entry_for(5));
  }
  std::ignore = parse_signal(text);
  if (parse_cpu_frequency(text)) std::ignore = most_frequency_name(text);
  std::ignore = parse_gpu_frequency(text);
}

void addresses(std::string_view text) {
  std::ignore = parse_endpoint(text);
  std::ignore = parse_rest_address(text);
  std::ignore = parse_token_rules(text);
  std::ignore = parse_label_rules(text);
  std::ignore = config::check_store_url(text);
  if (const auto token = wire::parse_join_token(text)) {
    require(wire::parse_join_token(wire::join_token_text(*token)).value().secret == token->secret);
  }
}

}  // namespace

std::vector<Fuzzer> value_fuzzers() {
  return {
      {"host-lists", host_lists, {"rack[1-2]-n[01-04,9],login", "n3,n1,n2 n09 n10", "a[8-11]b"}},
      {"job-ids", job_ids, {"1,3-9:2,20-30", "12_[1-4,7].batch,13+1,14_3.0", "PD,running", "s0000000000G01"}},
      {"times", times, {"1-12:30:05", "now+2hours", "2037-03-04T05:06:07", "03/04/37", "4:30pm", "uts17", "30days"}},
      {"constraints", constraints, {"a&(b|c)", "[a*2&(b|c)*1]", "[rack1|rack2]&fast"}},
      {"dependencies", dependencies, {"afterok:1:2_3,after:4+10,singleton", "afternotok:7_*?aftercorr:8"}},
      {"resources",
       resources,
       {"2G", "0.19", "cpu=4,mem=2G,gres/gpu=-1", "matlab:2,ansys", "a|power(rack1):10",
        "gres/gpu:a100:2,gres/shard:1k"}},
      {"bindings",
       bindings,
       {"*:block:cyclic,Pack", "plane=4", "gres/gpu:verbose,map:0,1*2+gres/nic:closest", "v,mask_cpu:0x0f,0xf0*2",
        "prefer,map_mem:0,1", "sigusr1", "low-2400000:OnDemand", "450,memory=high,verbose"}},
      {"addresses",
       addresses,
       {"https://[::1]:6820", "[::1]:6817", "jwt_key=/k,max_token_lifespan=60", "enforced,select:a|b",
        "postgresql://me:secret@db:5432/sluice?sslmode=require",
        wire::join_token_text({std::string(wire::kPublicKeyBytes, 'k'), std::string(wire::kJoinSecretBytes, 's')})}},
  };
}

}  // namespace sluice::fuzz
