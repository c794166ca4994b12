#include "documents/past_jobs.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "documents/listing.h"
#include "documents/past_job_fields.h"

namespace sluice::documents {
namespace {

using namespace render;

// The store keeps a key and an attempt in one number.
constexpr std::uint64_t kHighestKey = std::uint64_t{1} << 38;

const Object<Each<PastRow>>& past_jobs_reply_schema() {
  static const auto schema = list_reply("openapi_slurmdbd_jobs_resp", "jobs", "The jobs", past_job_schema());
  return schema;
}

// Before the listing, which keeps the connection busy.
Result<> fetch_scripts(wire::Client& client, Context& context, PastJobs& all) {
  if (all.selection.query().filter.jobs.empty()) {
    return fail(ErrorCode::InvalidRequest, "scripts are shown only for jobs that are named by id");
  }
  SLUICE_TRY(list_history(client, all.selection, context, [&](const JobRow& job, auto /*steps*/) -> Result<> {
    all.scripts[job.base_id()];
    return {};
  }));
  for (auto& [id, text] : all.scripts) {
    auto script = client.ask<wire::Script>(wire::GetScript{{id}});
    if (!script && script.error().code != ErrorCode::ScriptMissing) return fail(script.error());
    if (script) text = std::move(script->text);
  }
  return {};
}

}  // namespace

const Schema& past_jobs_reply() { return past_jobs_reply_schema(); }

Result<Listed> write_past_jobs(wire::Client& client, PastJobQuery query, Reply& reply) {
  auto& selection = query.selection;
  selection.shows_reasons = true;
  auto tres = fetch_tres(client);
  SLUICE_TRY(tres);
  PastJobs all{selection, std::move(*tres)};
  Context context{.now = wall_clock(), .cluster = reply.meta.cluster};
  if (query.with_scripts) SLUICE_TRY(fetch_scripts(client, context, all));
  Listed outcome;
  const Each<PastRow> rows = [&](const Emit<PastRow>& emit) -> Result<> {
    const auto visit = [&](const JobRow& job, std::span<const StepRecord> steps) {
      auto clip = selection.clip();
      if (selection.truncates()) clip.until = std::min(clip.until, context.now);
      return emit({{job, steps, nullptr, clip}, all});
    };
    const auto listed = list_history(client, selection, context, visit, query.limit);
    SLUICE_TRY(listed);
    outcome = *listed;
    if (query.must_exist && !outcome.found) return fail(ErrorCode::InvalidJobId);
    if (const auto& rest = outcome.rest) {
      reply.next_cursor = seal_cursor(format("{}.{}", static_cast<std::uint64_t>(rest->job), rest->number));
    }
    return {};
  };
  SLUICE_TRY(reply.write(past_jobs_reply_schema(), rows));
  return outcome;
}

Result<AttemptId> read_history_cursor(std::string_view cursor) {
  if (cursor.empty()) return AttemptId{};
  const auto position = open_cursor(cursor);
  SLUICE_TRY(position);
  const auto [first, second] = split_once(*position, '.');
  const auto key = parse_number<std::uint64_t>(first);
  const auto number = parse_number<std::uint32_t>(second.value_or(""));
  if (!key || *key > kHighestKey || !number) return bad_cursor();
  return AttemptId{JobKey{*key}, *number};
}

}  // namespace sluice::documents
