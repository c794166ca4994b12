// Writes JSON or YAML into one buffer, which it hands to a sink as it fills. Whatever it is given, the text is valid.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::render {

struct Schema;

using ApiVersion = std::uint32_t;  // The N of v0.0.N.
constexpr ApiVersion kOldestApi = 44;
constexpr ApiVersion kNewestApi = 45;

// "v0.0.44". The empty text and "latest" are the newest.
Result<ApiVersion> parse_api_version(std::string_view text);
std::string api_version_name(ApiVersion version);

// Compact JSON is also YAML's compact form.
enum class Syntax : std::uint8_t { CompactJson, PrettyJson, Yaml };

// Takes the next piece of a document. A failure ends the document.
using Sink = std::function<Result<>(std::string_view)>;

class Writer {
 public:
  // Without a sink, all stays in the buffer until take().
  explicit Writer(Syntax syntax = Syntax::CompactJson, ApiVersion version = kNewestApi, Sink sink = {});
  ~Writer();

  // In an object each value follows key(), and in a list element().
  void open_object() { open('{'); }
  void close_object() { close('}'); }
  void open_list() { open('['); }
  void close_list() { close(']'); }
  Writer& key(std::string_view name);
  Writer& element();

  void text(std::string_view value);
  void integer(std::int64_t value);
  void natural(std::uint64_t value);
  void real(double value);
  void boolean(bool value) { scalar(value ? "true" : "false"); }
  void null() { scalar("null"); }

  // `row` is of the type that the schema's getters take. Object::write() checks that.
  void object(const Schema& schema, const void* row);
  void members(const Schema& schema, const void* row);
  // "", 0, [], an unset number, or an object of such values.
  void blank(const Schema& schema);

  // Hands the buffer to the sink if it is worth a write. Returns status().
  const Result<>& spill();
  const Result<>& end_document();
  // The first failure: the sink's, or one that was noted.
  const Result<>& status() const { return status_; }
  void note(Result<> outcome);
  bool started() const { return started_; }  // Whether the sink has been given anything.
  std::string take();                        // Leaves the writer ready for another document.

  ApiVersion version() const { return version_; }
  Syntax syntax() const { return syntax_; }

 private:
  struct Place {
    std::uint16_t depth = 0;
    bool first = true;        // The open object or list has nothing yet.
    bool after_dash = false;  // YAML's "-" has just been written.
    bool operator==(const Place&) const = default;
  };
  struct Plan;

  void open(char bracket);
  void close(char bracket);
  void begin_entry();
  void begin_scalar();
  void scalar(std::string_view literal);
  void flush();
  const Plan& plan_for(const Schema& schema);
  void draft(const Schema& schema, Plan& plan);

  Syntax syntax_;
  ApiVersion version_;
  Sink sink_;
  std::string buffer_;
  Place place_;
  std::vector<std::unique_ptr<Plan>> plans_;
  Result<> status_;
  bool started_ = false;
  bool sink_failed_ = false;
};

}  // namespace sluice::render
