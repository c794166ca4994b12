#include "render/reply.h"

#include "base/text.h"
#include "base/version.h"
#include "render/error_numbers.h"

namespace sluice::render {
namespace {

std::string plugin_text(const Meta& meta, std::string_view prefix) {
  if (meta.plugin == Plugin::None) return "";
  return format("{}{}", prefix, meta.plugin == Plugin::Slurmctld ? "slurmctld" : "slurmdbd");
}

const Object<Meta>& meta_schema() {
  using M = const Meta&;
  static const Object<Meta> schema{
      "openapi_meta",
      {
          {"plugin.type", "The part of the API that answered", [](M m) { return plugin_text(m, "openapi/"); }},
          {"plugin.name", "Its name", [](M m) { return plugin_text(m, "Slurm OpenAPI "); }},
          {"plugin.data_parser", "The version of the reply's form", types::text(),
           [](Writer& out, M) { out.text("data_parser/" + api_version_name(out.version())); }},
          {"plugin.accounting_storage", "Accounting is always kept", [] { return "accounting_storage/slurmdbd"; }},
          {"client.source", "The caller's address", [](M m) -> auto& { return m.source; }},
          {"client.user", "The caller", [](M m) -> auto& { return m.user; }},
          {"client.group", "The caller's group", [](M m) -> auto& { return m.group; }},
          {"command", "The command that printed this", [](M m) -> auto& { return m.command; }},
          {"slurm.version.major", "The year of the Slurm release", [] { return split(kSlurmLevel, ".")[0]; }},
          {"slurm.version.micro", "Its maintenance number", [] { return split(kSlurmLevel, ".")[2]; }},
          {"slurm.version.minor", "Its month", [] { return split(kSlurmLevel, ".")[1]; }},
          {"slurm.release", "The Slurm release that Sluice answers as", [] { return kSlurmLevel; }},
          {"slurm.cluster", "The cluster's name", [](M m) -> auto& { return m.cluster; }},
      }};
  return schema;
}

}  // namespace

Problem problem_of(const Error& error, std::string_view source) {
  const auto sentence = error.code == ErrorCode::Other ? "Unspecified error" : code_text(error.code);
  return {error.detail.empty() ? std::string(sentence) : error.detail, slurm_error_number(error.code),
          std::string(sentence), std::string(source)};
}

const Object<Envelope>& envelope_schema() {
  static const Object<Problem> problem{
      "openapi_error",
      {
          {"description", "What went wrong", [](const Problem& p) -> auto& { return p.description; }},
          {"error_number", "Slurm's number for the error", [](const Problem& p) { return p.number; }},
          {"error", "Slurm's sentence for that number", [](const Problem& p) -> auto& { return p.error; }},
          {"source", "Where it went wrong", [](const Problem& p) -> auto& { return p.source; }},
      }};
  static const Object<Warning> warning{
      "openapi_warning",
      {
          {"description", "What was amiss", [](const Warning& w) -> auto& { return w.description; }},
          {"source", "Where", [](const Warning& w) -> auto& { return w.source; }},
      }};
  using E = const Envelope&;
  static const Object<Envelope> schema{
      "",
      {
          {"meta", "Who asked, and who answered", meta_schema(), [](E e) -> auto& { return e.meta; }},
          {"errors", "Why the request failed", problem, [](E e) -> auto& { return e.errors; }},
          {"warnings", "What was amiss, without failing it", warning, [](E e) -> auto& { return e.warnings; }},
      }};
  return schema;
}

const Object<Envelope>& paging_schema() {
  static const Object<Envelope> schema{"",
                                       {{"next_cursor", "The `cursor` of the next page. Absent from the last.",
                                         [](const Envelope& e) -> auto& { return e.next_cursor; }}}};
  return schema;
}

const Object<>& bare_reply() {
  static const Object<> schema{"openapi_resp", {}};
  return schema;
}

Result<> Reply::write_untyped(const Schema& schema, const void* row) {
  out_.open_object();
  out_.members(schema, row);
  if (auto status = out_.status(); !status) {
    if (!started()) {
      out_.take();
      return status;
    }
    errors.push_back(problem_of(status.error()));
  }
  return finish();
}

Result<> Reply::write_blank(const Schema& schema, std::int64_t last_update) {
  out_.open_object();
  for (const auto& member : schema.members) {
    if (!member.is_in(version())) continue;
    out_.key(member.name);
    if (member.schema.get() != &types::number64()) {
      out_.blank(*member.schema);
    } else {
      const Number64 instant(last_update);
      out_.object(types::number64(), &instant);
    }
  }
  return finish();
}

Result<> Reply::finish() {
  if (!next_cursor.empty()) out_.members(paging_schema(), static_cast<const Envelope*>(this));
  out_.members(envelope_schema(), static_cast<const Envelope*>(this));
  out_.close_object();
  return out_.end_document();
}

}  // namespace sluice::render
