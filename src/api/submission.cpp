// The routes that make jobs.
#include <openssl/sha.h>
#include <sys/resource.h>

#include <algorithm>

#include "api/body.h"
#include "api/call.h"
#include "api/job_description.h"
#include "api/refusal.h"
#include "api/routes.h"
#include "base/process.h"
#include "base/text.h"
#include "base/time.h"
#include "model/batch_script.h"
#include "model/limits.h"
#include "net/user_directory.h"

namespace sluice::api {
namespace {

namespace json = boost::json;
using namespace render;

constexpr std::size_t kMaxKeyBytes = 255;
constexpr std::size_t kDigestBytes = 16;
constexpr std::uint32_t kUsualUmask = 022;

constexpr std::pair<std::string_view, int> kLimits[] = {
    {"cpu", RLIMIT_CPU},         {"fsize", RLIMIT_FSIZE}, {"data", RLIMIT_DATA},   {"stack", RLIMIT_STACK},
    {"core", RLIMIT_CORE},       {"rss", RLIMIT_RSS},     {"nproc", RLIMIT_NPROC}, {"nofile", RLIMIT_NOFILE},
    {"memlock", RLIMIT_MEMLOCK}, {"as", RLIMIT_AS}};

std::string digest_of(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest.substr(0, kDigestBytes);
}

std::vector<std::string> texts_in(const json::object& object, std::string_view name) {
  std::vector<std::string> texts;
  if (const auto* list = object.if_contains(name)) {
    texts.reserve(list->as_array().size());
    for (const auto& item : list->as_array()) texts.emplace_back(item.as_string());
  }
  return texts;
}

Result<> look_up_identity(JobRequest& request) {
  if (!request.user.empty()) {
    const auto user = net::find_user(request.user);
    request.spec.run_as_user = user ? user->uid : parse_number<UserId>(request.user);
    if (!request.spec.run_as_user)
      return fail(ErrorCode::InvalidUser, format("user_id {} is unknown", printable(request.user)));
  }
  if (!request.group.empty()) {
    const auto group = net::find_group(request.group);
    request.spec.run_as_group = group ? group : parse_number<GroupId>(request.group);
    if (!request.spec.run_as_group) return refuse_request(format("group_id {} is unknown", printable(request.group)));
  }
  return {};
}

Result<JobRequest> read_component(Call& call, const json::object& description, const JobRequest* previous) {
  for (const auto* member : {"job_id", "end_time", "site_factor"}) {
    const auto text = member_text(description, member);
    if (!text.empty() && text != "0") return fail(ErrorCode::NotSupported, format("a new job cannot have {}", member));
  }
  const auto options = options_in(description);
  SLUICE_TRY(options);
  JobRequest request;
  const Instant now = wall_clock();
  for (const auto& [member, option, text] : *options) {
    if (text.empty() || (member == "begin_time" && text == "now") || (member == "deadline" && text == "now")) continue;
    const auto verdict = apply_job_option(request, *option, {.flag = option->syntax.flag(), .text = text, .now = now});
    if (verdict) continue;
    if (option->syntax.help.empty())
      return fail(ErrorCode::NotSupported, format("{} is not supported by Sluice", member));
    return refuse_request(format("{} cannot be '{}'", member, printable(text)));
  }
  if (const auto inherited = previous == nullptr ? Verdict() : inherit_job_options(request, *previous); !inherited) {
    return refuse_request(inherited.error().message);
  }
  const auto warnings = reconcile_job_options(request);
  if (!warnings) return refuse_request(warnings.error().message);
  call.warnings.insert(call.warnings.end(), warnings->begin(), warnings->end());
  const auto named = split(request.spec.clusters);
  const auto is_this = [&](std::string_view name) { return name == "all" || iequals(name, call.cluster_name); };
  if (!named.empty() && std::ranges::none_of(named, is_this)) {
    return refuse_request(format("clusters may name only this cluster, {}", call.cluster_name));
  }
  SLUICE_TRY(look_up_identity(request));
  return request;
}

Result<std::vector<ResourceLimit>> read_limits(const Call& call, const json::object& description) {
  static const auto schema = [] {
    Object<> limits{"", {}};
    for (const auto& [name, resource] : kLimits) limits.add({name, "", types::number64()});
    return limits;
  }();
  std::vector<ResourceLimit> limits;
  if (!description.contains("rlimits")) return limits;
  auto given = description.at("rlimits");
  std::vector<std::string> unknown;
  if (!conform(given, schema, call.version, unknown) || !unknown.empty()) {
    return refuse_request("rlimits takes numbers, under names such as stack and nofile");
  }
  for (const auto& [name, resource] : kLimits) {
    const auto text = member_text(given.as_object(), name);
    if (!text.empty()) limits.push_back({resource, parse_number<std::uint64_t>(text).value_or(RLIM_INFINITY), true});
  }
  return limits;
}

Result<> add_script(Call& call, const json::object& first, const JobRequest& request, Submit& submit) {
  submit.script = member_text(first, "script");
  if (submit.script.empty()) submit.script = member_text(call.body->as_object(), "script");
  if (submit.script.empty()) return fail(ErrorCode::ScriptMissing, "the job has no script");
  if (auto sound = check_script(submit.script); !sound) {
    std::ranges::replace(sound.error().detail, '\n', ' ');
    return refuse_request(std::move(sound.error().detail));
  }
  if (submit.script.contains("\n#SBATCH"))
    call.warnings.emplace_back("the script's #SBATCH lines are not read; give those options as members of the job");
  auto limits = read_limits(call, first);
  SLUICE_TRY(limits);
  submit.environment = {texts_in(first, "environment"), kUsualUmask, std::move(*limits)};
  for (const auto& variable : submit.environment.variables) {
    // Only its place is named, since the text may be a secret.
    if (variable.find('=') + 1 <= 1) {
      return refuse_request(
          format("environment[{}] is not NAME=value", &variable - submit.environment.variables.data()));
    }
  }
  pass_on_to_steps(request, submit.environment.variables);
  auto words = texts_in(first, "argv");
  for (auto& spec : submit.components) {
    if (spec.work_dir.empty()) return refuse_request("the job lacks current_working_directory");
    if (words.empty()) continue;
    spec.arguments.assign(words.begin() + 1, words.end());
  }
  return {};
}

Result<std::vector<const json::object*>> descriptions_in(const json::object& body, std::string_view list_name) {
  std::vector<const json::object*> descriptions;
  if (const auto* list = body.if_contains(list_name)) {
    for (const auto& item : list->as_array()) descriptions.push_back(&item.as_object());
  }
  if (descriptions.empty() != body.contains("job"))
    return refuse_request(format("the body needs either job or {}", list_name));
  if (descriptions.empty()) descriptions.push_back(&body.at("job").as_object());
  if (descriptions.size() > kMaxComponents) {
    return refuse_request(format("a heterogeneous job may have at most {} components", kMaxComponents));
  }
  return descriptions;
}

Result<Submit> read_submission(Call& call, JobKind kind) {
  static const auto host = full_host_name();
  const bool is_batch = kind == JobKind::Batch;
  const auto descriptions = descriptions_in(call.body->as_object(), is_batch ? "jobs" : "hetjob");
  SLUICE_TRY(descriptions);
  Submit submit;
  std::optional<JobRequest> last;
  for (const auto* description : *descriptions) {
    auto request = read_component(call, *description, last ? &*last : nullptr);
    SLUICE_TRY(request);
    auto& spec = submit.components.emplace_back(request->spec);
    spec.kind = kind;
    if (spec.name.empty()) spec.name = is_batch ? "sbatch" : "allocation";
    if (spec.work_dir.empty() && !is_batch) spec.work_dir = "/";
    if (!spec.work_dir.empty() && !spec.work_dir.starts_with('/'))
      return refuse_request("current_working_directory must start with /");
    spec.submit_dir = spec.work_dir;
    spec.submit_host = host;
    submit.test_only = submit.test_only || request->test_only;
    submit.immediate = submit.immediate || member_text(*description, "immediate") == "yes";
    last = std::move(*request);
  }
  for (const auto* member : {"script", "argv", "environment", "rlimits"}) {
    if (is_batch || !descriptions->front()->contains(member)) continue;
    call.warnings.push_back(format("an allocation runs no script, so {} was ignored", member));
  }
  if (is_batch) SLUICE_TRY(add_script(call, *descriptions->front(), *last, submit));
  return submit;
}

Result<wire::Submitted> make_job(Call& call, JobKind kind) {
  auto submit = read_submission(call, kind);
  SLUICE_TRY(submit);
  std::string token;
  if (const auto key = call.request.header("Idempotency-Key")) {
    if (key->empty() || key->size() > kMaxKeyBytes)
      return refuse_request(format("an Idempotency-Key has 1 to {} bytes", kMaxKeyBytes));
    token = format("{}{}", wire::kLastingToken, digest_of(*key));
    submit->fingerprint = digest_of(format("{} {}", call.route->operation, call.request.body));
  }
  const auto fingerprint = submit->fingerprint;
  auto job = wire::Client::as<wire::Submitted>(call.controller().exchange(std::move(*submit), std::move(token)));
  SLUICE_TRY(job);
  if (job->fingerprint != fingerprint) {
    call.response.set_status(422);
    return refuse_request(format("that Idempotency-Key made job {}, from another body", job->id));
  }
  return job;
}

using Made = const wire::Submitted&;
constexpr std::string_view kMessageHelp = "What the site has to say of the job";

const Object<wire::Submitted>& submitted_schema() {
  static const Object<wire::Submitted> schema{
      "openapi_job_submit_response",
      {
          {"job_id", "The new job's id", [](Made job) { return job.id; }},
          {"step_id", "The step that runs the script", [] { return "batch"; }},
          {"job_submit_user_msg", kMessageHelp, [](Made job) { return join(job.warnings, "\n"); }},
      }};
  return schema;
}

const Object<wire::Submitted>& allocated_schema() {
  static const Object<wire::Submitted> schema{
      "openapi_job_alloc_resp",
      {
          {"job_id", "The new job's id", [](Made job) { return job.id; }},
          {"job_submit_user_msg", kMessageHelp, [](Made job) { return join(job.warnings, "\n"); }},
      }};
  return schema;
}

const Object<>& submit_request() {
  static const Object<> schema{
      "job_submit_req",
      {
          {"script", "The older place of the job's script", types::text()},
          {"jobs", "The components of a heterogeneous job", list_of(batch_description_schema())},
          {"job", "Any other job", batch_description_schema()},
      }};
  return schema;
}

const Object<>& allocate_request() {
  static const Object<> schema{
      "job_alloc_req",
      {
          {"hetjob", "The components of a heterogeneous job", list_of(job_description_schema())},
          {"job", "Any other job", job_description_schema()},
      }};
  return schema;
}

template <JobKind Kind, auto ReplySchema>
Result<> post_submission(Call& call) {
  const auto job = make_job(call, Kind);
  SLUICE_TRY(job);
  return call.reply().write(ReplySchema(), *job);
}

constexpr Route kSubmissionRoutes[] = {
    {"POST",
     "/slurm/{version}/job/submit",
     "post_job_submit",
     "Submit a batch job. With an Idempotency-Key header, a retry gets the same job",
     post_submission<JobKind::Batch, submitted_schema>,
     untyped<submitted_schema>,
     {},
     untyped<submit_request>},
    {"POST",
     "/slurm/{version}/job/allocate",
     "post_job_allocate",
     "Ask for an allocation with no script, which lasts until it is cancelled or its time is up",
     post_submission<JobKind::Unattended, allocated_schema>,
     untyped<allocated_schema>,
     {},
     untyped<allocate_request>},
};

}  // namespace

std::span<const Route> submission_routes() { return kSubmissionRoutes; }

}  // namespace sluice::api
