#include "store/postgres/pipeline.h"

#include <poll.h>

#include <array>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "store/postgres/libpq.h"

namespace sluice::store::postgres {
namespace {

// How soon a hang-up is noticed.
constexpr std::chrono::milliseconds kWaitSlice{100};
// Less means more round trips in a big commit; more, more memory.
constexpr std::size_t kMostRequests = 1024;
constexpr std::size_t kMostBytes = 4 << 20;
constexpr int kBinary = 1;
constexpr std::string_view kDiskFull = "53100";

std::string one_line(std::string_view text) { return join(split_copy(text, " \t\n"), " "); }

std::string_view field_of(const PGresult* result, int code) {
  const char* text = pq().PQresultErrorField(result, code);
  return text != nullptr ? text : "";
}

// Without the details, which may quote a record.
Error error_in(const PGresult* result) {
  const auto message = field_of(result, PG_DIAG_MESSAGE_PRIMARY);
  return {field_of(result, PG_DIAG_SQLSTATE) == kDiskFull ? ErrorCode::DiskFull : ErrorCode::Other,
          one_line(message.empty() ? pq().PQresultErrorMessage(result) : message)};
}

// A commit whose wait for a replica is cancelled still succeeds, with a warning.
void on_notice(void* replica_lacks_commit, const PGresult* notice) {
  if (field_of(notice, PG_DIAG_SOURCE_FUNCTION) == "SyncRepWaitForLSN")
    *static_cast<bool*>(replica_lacks_commit) = true;
}

PGconn* dial(const std::string& url) {
  // The URL replaces what comes before it, and not what comes after.
  const auto settings = std::to_array<std::pair<const char*, const char*>>({
      {"connect_timeout", "3"},
      {"keepalives_idle", "10"},
      {"keepalives_interval", "5"},
      {"keepalives_count", "3"},
      {"fallback_application_name", "sluice"},
      {"dbname", url.c_str()},
      {"target_session_attrs", "read-write"},
  });
  std::array<const char*, settings.size() + 1> keys{};
  auto values = keys;
  for (std::size_t at = 0; at < settings.size(); ++at) std::tie(keys[at], values[at]) = settings[at];
  return pq().PQconnectdbParams(keys.data(), values.data(), 1);
}

}  // namespace

void Pipeline::Close::operator()(PGconn* connection) const { pq().PQfinish(connection); }

Result<std::unique_ptr<Pipeline>> Pipeline::connect(const Location& location, std::chrono::seconds patience) {
  SLUICE_TRY(load_libpq());
  std::unique_ptr<Pipeline> pipeline(new Pipeline(location, patience));
  PGconn* connection = dial(location.url());
  pipeline->connection_.reset(connection);
  if (pq().PQstatus(connection) != CONNECTION_OK || pq().PQsetnonblocking(connection, 1) != 0 ||
      pq().PQenterPipelineMode(connection) == 0) {
    return pipeline->give_up(pq().PQerrorMessage(connection));
  }
  pq().PQsetNoticeReceiver(connection, on_notice, &pipeline->replica_lacks_commit_);
  return pipeline;
}

Result<> Pipeline::send(const std::string& sql, const std::string& name, std::span<const Parameter> parameters) {
  if (is_broken()) return fail("the connection is lost");
  const int count = static_cast<int>(parameters.size());
  std::vector<Oid> types(count);
  std::vector<const char*> values(count);
  std::vector<int> lengths(count);
  const std::vector<int> formats(count, kBinary);
  for (int at = 0; at < count; ++at) {
    types[at] = std::to_underlying(parameters[at].type());
    values[at] = parameters[at].bytes().data();
    lengths[at] = static_cast<int>(parameters[at].bytes().size());
    sent_bytes_ += lengths[at];
  }
  PGconn* connection = connection_.get();
  if (!name.empty() && compiled_.insert(name).second) {
    awaited_.push_back(name);
    if (pq().PQsendPrepare(connection, name.c_str(), sql.c_str(), count, types.data()) == 0) {
      return give_up(pq().PQerrorMessage(connection));
    }
  }
  awaited_.emplace_back();
  const int sent = name.empty() ? pq().PQsendQueryParams(connection, sql.c_str(), count, types.data(), values.data(),
                                                         lengths.data(), formats.data(), kBinary)
                                : pq().PQsendQueryPrepared(connection, name.c_str(), count, values.data(),
                                                           lengths.data(), formats.data(), kBinary);
  return sent != 0 ? Result<>() : give_up(pq().PQerrorMessage(connection));
}

bool Pipeline::is_full() const { return awaited_.size() >= kMostRequests || sent_bytes_ >= kMostBytes; }

Result<Rows> Pipeline::finish() {
  if (is_broken()) return fail("the connection is lost");
  if (pq().PQpipelineSync(connection_.get()) == 0) return give_up(pq().PQerrorMessage(connection_.get()));
  const auto awaited = std::exchange(awaited_, {});
  sent_bytes_ = 0;
  Result<Rows> outcome;
  for (std::size_t request = 0;;) {
    auto rows = next();
    if (!rows) return outcome ? std::move(rows) : std::move(outcome);
    if (rows->get() == nullptr) {
      if (++request <= awaited.size()) continue;
      return give_up(outcome ? "the server's answer is cut short" : outcome.error().detail);
    }
    const auto status = pq().PQresultStatus(rows->get());
    if (status == PGRES_PIPELINE_SYNC) break;
    const bool succeeded = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
    if (!succeeded && request < awaited.size()) compiled_.erase(awaited[request]);
    if (outcome) outcome = succeeded ? std::move(rows) : fail(error_in(rows->get()));
  }
  if (replica_lacks_commit_) return give_up("a commit's wait for its replicas was cancelled");
  return outcome;
}

Result<Rows> Pipeline::next() {
  PGconn* connection = connection_.get();
  while (true) {
    const int unsent = pq().PQflush(connection);
    if (pq().PQisBusy(connection) == 0) return Rows(pq().PQgetResult(connection));
    if (unsent < 0) break;
    SLUICE_TRY(await_server(unsent != 0));
    if (pq().PQconsumeInput(connection) == 0) break;
  }
  return give_up(pq().PQerrorMessage(connection));
}

// It counts slices and not the clock, so that the time for which this process was stopped is not held against the
// server.
Result<> Pipeline::await_server(bool has_output) {
  pollfd watch{pq().PQsocket(connection_.get()), static_cast<short>(has_output ? POLLIN | POLLOUT : POLLIN), 0};
  for (std::chrono::milliseconds waited{}; waited < patience_; waited += kWaitSlice) {
    if (::poll(&watch, 1, kWaitSlice.count()) > 0) return {};
    if (location_.hang_ups() != hang_ups_) return give_up("the controller has hung up");
  }
  return give_up(format("the server has not answered for {} s", patience_.count()));
}

bool Pipeline::has_ended() const {
  if (is_broken() || location_.hang_ups() != hang_ups_) return true;
  pollfd watch{pq().PQsocket(connection_.get()), POLLRDHUP, 0};
  return watch.fd < 0 || ::poll(&watch, 1, 0) > 0;
}

std::unexpected<Error> Pipeline::give_up(std::string_view cause) {
  auto failure = fail(one_line(cause));
  connection_.reset();
  return failure;
}

}  // namespace sluice::store::postgres
