#include "cloud/bigquery.h"

#include <array>
#include <boost/json/value.hpp>

#include "base/text.h"
#include "cloud/google_client.h"
#include "model/job_tres.h"
#include "render/writer.h"

namespace sluice::cloud {
namespace {

using render::Writer;

// BigQuery takes 10 MB in a call. With every byte of its texts escaped, a row stays under 2 MB.
constexpr std::size_t kCallBytes = 4 << 20;
constexpr std::size_t kTextBytes = 16 << 10;

struct Row {
  const JobRecord& job;
  const std::string& cluster;

  std::string key() const { return format("{}/{}/{}", cluster, static_cast<std::uint64_t>(job.key), job.attempt); }
};

struct Column {
  std::string_view name;
  std::string_view type;
  void (*write)(Writer& out, const Row& row);
};

void text(Writer& out, std::string_view value) { value.empty() ? out.null() : out.text(value.substr(0, kTextBytes)); }
void number_if(Writer& out, bool is_set, std::int64_t value) { is_set ? out.integer(value) : out.null(); }
void time(Writer& out, std::int64_t value) { number_if(out, value != 0 && value != kForever, value); }

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SLUICE_COLUMN(name, type, ...)                 \
  Column {                                             \
    name, type, [](Writer& out, const Row& row) {      \
      [[maybe_unused]] const JobRecord& job = row.job; \
      __VA_ARGS__;                                     \
    }                                                  \
  }

// A table that exists keeps its columns, so only add to these.
constexpr std::array kColumns{
    SLUICE_COLUMN("row_key", "STRING", text(out, row.key())),
    SLUICE_COLUMN("cluster", "STRING", text(out, row.cluster)),
    SLUICE_COLUMN("job_id", "STRING", text(out, display_id(job))),
    SLUICE_COLUMN("job_id_raw", "INTEGER", out.integer(job.id)),
    SLUICE_COLUMN("attempt", "INTEGER", out.integer(job.attempt)),
    SLUICE_COLUMN("array_job_id", "INTEGER", job.array ? out.integer(job.array->id) : out.null()),
    SLUICE_COLUMN("het_job_id", "INTEGER", job.het ? out.integer(job.het->leader) : out.null()),
    SLUICE_COLUMN("job_name", "STRING", text(out, job.spec->name)),
    SLUICE_COLUMN("user_name", "STRING", text(out, job.owner.user)),
    SLUICE_COLUMN("uid", "INTEGER", out.integer(job.owner.uid)),
    SLUICE_COLUMN("group_name", "STRING", text(out, job.owner.group)),
    SLUICE_COLUMN("gid", "INTEGER", out.integer(job.owner.gid)),
    SLUICE_COLUMN("account", "STRING", text(out, job.spec->account)),
    SLUICE_COLUMN("qos", "STRING", text(out, job.spec->qos)),
    SLUICE_COLUMN("wckey", "STRING", text(out, job.spec->wckey)),
    SLUICE_COLUMN("partition_name", "STRING",
                  text(out, job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition)),
    SLUICE_COLUMN("reservation", "STRING", text(out, reservation_of(job))),
    SLUICE_COLUMN("state", "STRING", text(out, state_name(job.state))),
    SLUICE_COLUMN("reason", "STRING", text(out, reason_name(job.reason))),
    SLUICE_COLUMN("exit_code", "INTEGER", out.integer(job.exit.code)),
    SLUICE_COLUMN("exit_signal", "INTEGER", out.integer(job.exit.signal)),
    SLUICE_COLUMN("priority", "INTEGER", out.integer(job.priority)),
    SLUICE_COLUMN("submit_time", "TIMESTAMP", time(out, job.submit_time)),
    SLUICE_COLUMN("eligible_time", "TIMESTAMP", time(out, job.eligible_time)),
    SLUICE_COLUMN("start_time", "TIMESTAMP", time(out, job.start_time)),
    SLUICE_COLUMN("end_time", "TIMESTAMP", time(out, job.end_time)),
    SLUICE_COLUMN("elapsed_seconds", "INTEGER", out.integer(elapsed(job, job.end_time))),
    SLUICE_COLUMN("suspended_seconds", "INTEGER", out.integer(job.suspended_for)),
    SLUICE_COLUMN("time_limit_seconds", "INTEGER", time(out, job.time_limit)),
    SLUICE_COLUMN("node_list", "STRING", text(out, job.allocation.node_list)),
    SLUICE_COLUMN("nodes", "INTEGER", out.natural(job.allocation.shares.size())),
    SLUICE_COLUMN("cpus", "INTEGER", out.integer(allocated_cpus(job.allocation))),
    SLUICE_COLUMN("memory_mb", "INTEGER", out.natural(allocated_memory(job.allocation))),
    SLUICE_COLUMN("requested_tres", "STRING", text(out, to_string(tres_asked(job)))),
    SLUICE_COLUMN("allocated_tres", "STRING", text(out, to_string(tres_held(job)))),
    SLUICE_COLUMN("constraints", "STRING", text(out, job.spec->resources.constraint)),
    SLUICE_COLUMN("work_dir", "STRING", text(out, job.spec->work_dir)),
    SLUICE_COLUMN("comment", "STRING", text(out, job.spec->comment)),
    SLUICE_COLUMN("admin_comment", "STRING", text(out, job.spec->admin_comment)),
    SLUICE_COLUMN("system_comment", "STRING", text(out, job.system_comment)),
};

std::string json_of(const Row& row) {
  Writer out;
  out.open_object();
  out.key("insertId").text(row.key());
  out.key("json").open_object();
  for (const auto& column : kColumns) column.write(out.key(column.name), row);
  out.close_object();
  out.close_object();
  return out.take();
}

}  // namespace

JobsTable::JobsTable(BigQuerySettings settings, std::string cluster)
    : settings_(std::move(settings)),
      cluster_(std::move(cluster)),
      client_(std::make_unique<GoogleClient>(GoogleAccess{settings_.key_file, settings_.metadata_host})) {
  const auto names = split(settings_.table, ".");
  tables_url_ = format("{}{}projects/{}/datasets/{}/tables", settings_.url, settings_.url.ends_with('/') ? "" : "/",
                       names.at(0), names.at(1));
  table_ = names.at(2);
}

JobsTable::~JobsTable() = default;

void JobsTable::hang_up() { client_->hang_up(); }

Result<std::vector<JobsTable::Refusal>> JobsTable::insert(std::span<const JobPtr> jobs) {
  std::vector<Refusal> refusals;
  while (!jobs.empty()) {
    std::string rows;
    std::size_t count = 0;
    for (; count < jobs.size() && rows.size() < kCallBytes; ++count) {
      rows += format("{}{}", count == 0 ? "" : ",", json_of({*jobs[count], cluster_}));
    }
    SLUICE_TRY(post(rows, jobs.first(count), refusals));
    jobs = jobs.subspan(count);
  }
  return refusals;
}

Result<> JobsTable::post(const std::string& rows, std::span<const JobPtr> jobs, std::vector<Refusal>& refusals) {
  const GoogleCall call{"POST", format("{}/{}/insertAll", tables_url_, table_),
                        format(R"({{"skipInvalidRows":true,"ignoreUnknownValues":true,"rows":[{}]}})", rows)};
  auto reply = client_->call(call);
  if (!reply && reply.error().status == 404) {
    SLUICE_TRY(create());
    reply = client_->call(call);
  }
  if (!reply) return fail(describe(reply.error()));
  const auto* failures = reply->if_contains("insertErrors");
  if (failures == nullptr || !failures->is_array()) return {};
  for (const auto& entry : failures->get_array()) {
    const auto* failure = entry.if_object();
    const auto index = failure != nullptr ? static_cast<std::size_t>(number_at(*failure, "index")) : jobs.size();
    if (index >= jobs.size()) return fail("the reply names a row that was not sent");
    boost::json::error_code absent;
    const auto* first = entry.find_pointer("/errors/0", absent);
    const auto cause = first != nullptr && first->is_object() ? first->get_object() : boost::json::object{};
    refusals.push_back({jobs[index], printable(format("{} {}: {}", text_at(cause, "reason"), text_at(cause, "location"),
                                                      text_at(cause, "message")))});
  }
  return {};
}

Result<> JobsTable::create() {
  const auto names = split_copy(settings_.table, ".");
  std::vector<std::string> fields;
  fields.reserve(kColumns.size());
  for (const auto& column : kColumns)
    fields.push_back(format(R"({{"name":"{}","type":"{}"}})", column.name, column.type));
  const auto made = client_->call(
      {"POST", tables_url_,
       format(R"({{"tableReference":{{"projectId":"{}","datasetId":"{}","tableId":"{}"}},"schema":{{"fields":[{}]}},)"
              R"("timePartitioning":{{"type":"MONTH","field":"end_time"}}}})",
              names[0], names[1], names[2], join(fields))});
  if (made || made.error().status == 409) return {};
  return fail(format("the table cannot be made: {}", describe(made.error())));
}

}  // namespace sluice::cloud
