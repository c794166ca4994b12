// A whole reply, as Slurm's commands and REST API give it: its own members, and then meta, errors and warnings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/schema.h"

namespace sluice::render {

// Which of Slurm's REST plugins would have answered. None, for a command.
enum class Plugin : std::uint8_t { None, Slurmctld, Slurmdbd };

struct Meta {
  Plugin plugin = Plugin::None;
  std::string source;  // The client's address.
  std::string user;
  std::string group;
  std::vector<std::string> command;
  std::string cluster;
};

struct Problem {
  std::string description;
  int number = 0;     // Slurm's.
  std::string error;  // Slurm's sentence for the number.
  std::string source;
};
Problem problem_of(const Error& error, std::string_view source = {});

struct Warning {
  std::string description;
  std::string source;
};

struct Envelope {
  Meta meta;
  std::vector<Problem> errors;
  std::vector<Warning> warnings;
  std::string next_cursor;  // Set by a listing that was cut short, as it is written.
};
// A reply's own schema leaves these members out.
const Object<Envelope>& envelope_schema();
// What comes before them if there is a next_cursor.
const Object<Envelope>& paging_schema();
// Of a reply that has no others.
const Object<>& bare_reply();

class Reply : public Envelope {
 public:
  Reply(Syntax syntax, ApiVersion version, Meta about, Sink sink, std::vector<Warning> so_far = {})
      : Envelope{.meta = std::move(about), .warnings = std::move(so_far)}, out_(syntax, version, std::move(sink)) {}

  // If an Each fails before the sink has had a byte, it never gets one, and write_blank() may follow. If it fails
  // later, the document is still closed, with the cause among its errors. Either way the failure is returned.
  template <class Row>
  Result<> write(const Object<Row>& schema, const Row& row) {
    return write_untyped(schema, &row);
  }
  // With blank members: the reply to a request that failed, once `errors` says why.
  Result<> write_blank(const Schema& schema = bare_reply(), std::int64_t last_update = 0);

  bool started() const { return out_.started(); }
  ApiVersion version() const { return out_.version(); }

 private:
  Result<> write_untyped(const Schema& schema, const void* row);
  Result<> finish();

  Writer out_;
};

// The schema of a reply that is one list.
template <class Row>
Object<Each<Row>> list_reply(std::string_view slurm_name, std::string_view member, std::string_view description,
                             const Object<Row>& row) {
  return {slurm_name, {{member, description, row, [](const Each<Row>& rows) -> auto& { return rows; }, kRequired}}};
}

// `rows` must outlive the result.
template <class Row>
Each<Row> each_of(const std::vector<Row>& rows) {
  return [&rows](const Emit<Row>& emit) -> Result<> {
    for (const auto& row : rows) SLUICE_TRY(emit(row));
    return {};
  };
}

}  // namespace sluice::render
