// A connection in libpq's pipeline mode: statements are sent without waiting, and their results are read together.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "store/location.h"
#include "store/postgres/values.h"

struct pg_conn;

namespace sluice::store::postgres {

class Pipeline {
 public:
  // It is given up once the server has been silent for `patience`, or the location hangs up.
  static Result<std::unique_ptr<Pipeline>> connect(const Location& location, std::chrono::seconds patience);

  // A statement with a name is compiled once.
  Result<> send(const std::string& sql, const std::string& name = "", std::span<const Parameter> parameters = {});
  // Waits for all that was sent. Returns the first failure, or else the rows of the last statement.
  Result<Rows> finish();
  // Whether so much has been sent that it is time to finish().
  bool is_full() const;

  bool is_broken() const { return !connection_; }
  // Between statements: whether it has broken or been hung up meanwhile.
  bool has_ended() const;

 private:
  struct Close {
    void operator()(pg_conn* connection) const;
  };

  Pipeline(const Location& location, std::chrono::seconds patience)
      : location_(location), hang_ups_(location.hang_ups()), patience_(patience) {}
  // The next result, which is null after each statement's.
  Result<Rows> next();
  Result<> await_server(bool has_output);
  std::unexpected<Error> give_up(std::string_view cause);

  Location location_;
  std::uint64_t hang_ups_;
  std::chrono::seconds patience_;
  std::unique_ptr<pg_conn, Close> connection_;
  std::unordered_set<std::string> compiled_;
  std::vector<std::string> awaited_;  // For each request that was sent, the name that it compiles, if it does.
  std::size_t sent_bytes_ = 0;
  bool replica_lacks_commit_ = false;
};

}  // namespace sluice::store::postgres
