// The OpenAPI 3 document, made from the table of routes and their schemas.
#include <algorithm>
#include <map>
#include <set>

#include "api/call.h"
#include "api/routes.h"
#include "base/text.h"
#include "base/version.h"
#include "render/reply.h"

namespace sluice::api {
namespace {

using namespace render;

constexpr std::string_view kVersionMark = "{version}";

struct Operation {
  const Route* route = nullptr;
  ApiVersion version = kNewestApi;
};

std::map<std::string, std::vector<Operation>> operations_by_path() {
  std::map<std::string, std::vector<Operation>> paths;
  for (const auto* route : all_routes()) {
    const auto mark = route->path.find(kVersionMark);
    if (mark == std::string_view::npos) {
      paths[std::string(route->path)].push_back({route});
      continue;
    }
    for (auto version = std::max(kOldestApi, route->first_version); version <= kNewestApi; ++version) {
      const auto path = std::string(route->path).replace(mark, kVersionMark.size(), api_version_name(version));
      paths[path].push_back({route, version});
    }
  }
  return paths;
}

std::string_view tag_of(const Route& route) {
  return route.path.contains(kVersionMark) ? split(route.path, "/").front() : "sluice";
}

std::string id_of(const Operation& operation) {
  const auto& route = *operation.route;
  if (!route.path.contains(kVersionMark)) return format("{}_{}", tag_of(route), route.operation);
  return format("{}_v00{}_{}", tag_of(route), operation.version, route.operation);
}

std::string_view type_name(Type type) {
  switch (type) {
    case Type::Text: return "string";
    case Type::Integer: return "integer";
    case Type::Real: return "number";
    case Type::Boolean: return "boolean";
    case Type::List: return "array";
    default: return "object";
  }
}

class Document {
 public:
  explicit Document(Writer& out) : out_(out) {}
  void write();

 private:
  struct Use {
    const Schema* schema = nullptr;
    ApiVersion version = kNewestApi;
    bool nullable = false;
    bool operator==(const Use&) const = default;
  };

  template <class Fill>
  void object(std::string_view key, Fill fill) {
    out_.key(key).open_object();
    fill();
    out_.close_object();
  }
  void texts(std::string_view key, const std::vector<std::string_view>& values);
  void write_operation(const Operation& operation);
  void write_parameters(const Route& route);
  void write_content(const Schema& schema, ApiVersion version);
  void write_security();
  // Both write into an open object.
  void refer_to(const Use& use);
  void describe(const Use& use);
  void describe_members(const Use& use);

  Writer& out_;
  std::map<const Schema*, bool> replies_;  // And whether each may have a next_cursor.
  std::map<std::string, Use> components_;
  std::set<std::string> unwritten_;
};

void Document::texts(std::string_view key, const std::vector<std::string_view>& values) {
  if (values.empty()) return;
  out_.key(key).open_list();
  for (const auto value : values) out_.element().text(value);
  out_.close_list();
}

// The first schema to bear a name gets it. Another is written in place.
void Document::refer_to(const Use& use) {
  if (use.schema->name.empty()) return describe(use);
  const auto name = format("{}_{}", api_version_name(use.version), use.schema->name);
  const auto [component, is_new] = components_.try_emplace(name, use);
  if (component->second != use) return describe(use);
  if (is_new) unwritten_.insert(name);
  out_.key("$ref").text("#/components/schemas/" + name);
}

void Document::describe(const Use& use) {
  const auto& schema = *use.schema;
  if (schema.type == Type::Any) return;
  out_.key("type").text(type_name(schema.type));
  if (schema.type == Type::Integer) out_.key("format").text("int64");
  if (schema.type == Type::Real) out_.key("format").text("double");
  if (use.nullable) out_.key("nullable").boolean(true);
  texts("enum", schema.values);
  if (schema.type == Type::List) object("items", [&] { refer_to({schema.element.get(), use.version}); });
  if (type_name(schema.type) == "object") describe_members(use);
}

void Document::describe_members(const Use& use) {
  std::vector<const Schema*> parts{use.schema};
  if (const auto reply = replies_.find(use.schema); reply != replies_.end()) {
    if (reply->second) parts.push_back(&paging_schema());
    parts.push_back(&envelope_schema());
  }
  std::vector<std::string_view> required;
  object("properties", [&] {
    for (const auto* part : parts) {
      for (const auto& member : part->members) {
        if (!member.is_in(use.version)) continue;
        if (part != use.schema && use.schema->find(member.name, use.version) != nullptr) continue;
        if (member.presence.required) required.push_back(member.name);
        object(member.name, [&] {
          refer_to({member.schema.get(), use.version, member.nullable});
          if (!member.description.empty()) out_.key("description").text(member.description);
        });
      }
    }
  });
  texts("required", required);
}

void Document::write_content(const Schema& schema, ApiVersion version) {
  object("content", [&] {
    for (const auto* media_type : {"application/json", "application/yaml"}) {
      object(media_type, [&] { object("schema", [&] { refer_to({&schema, version}); }); });
    }
  });
}

void Document::write_parameters(const Route& route) {
  if (route.parameters.empty()) return;
  out_.key("parameters").open_list();
  for (const auto& parameter : route.parameters) {
    using enum Parameter::Type;
    const bool in_path = route.path.contains(format("{{{}}}", parameter.name));
    out_.element().open_object();
    out_.key("name").text(parameter.name);
    out_.key("in").text(in_path ? "path" : "query");
    out_.key("description").text(parameter.description);
    out_.key("required").boolean(in_path);
    const auto& schema = parameter.type == Flag      ? types::boolean()
                         : parameter.type == Integer ? types::integer()
                                                     : types::text();
    object("schema", [&] { describe({&schema}); });
    out_.close_object();
  }
  out_.close_list();
}

void Document::write_operation(const Operation& operation) {
  const auto& route = *operation.route;
  texts("tags", {tag_of(route)});
  out_.key("summary").text(route.summary);
  out_.key("operationId").text(id_of(operation));
  write_parameters(route);
  if (route.body != nullptr) {
    object("requestBody", [&] {
      out_.key("required").boolean(true);
      write_content(route.body(), operation.version);
    });
  }
  if (route.serves_strangers) {
    out_.key("security").open_list();
    out_.close_list();
  }
  const Schema& reply = route.reply != nullptr && route.media_type.empty() ? route.reply() : bare_reply();
  object("responses", [&] {
    object("200", [&] {
      out_.key("description").text("Success");
      if (route.media_type.empty()) return write_content(reply, operation.version);
      object("content", [&] { object(split_once(route.media_type, ';').before, [] {}); });
    });
    object("default", [&] {
      out_.key("description").text("A failure, which `errors` describes");
      write_content(reply, operation.version);
    });
  });
}

void Document::write_security() {
  constexpr std::pair<std::string_view, std::string_view> kHeaders[] = {{"user", "X-SLURM-USER-NAME"},
                                                                        {"token", "X-SLURM-USER-TOKEN"}};
  for (const auto& header : kHeaders) {
    object(header.first, [&] {
      out_.key("type").text("apiKey");
      out_.key("name").text(header.second);
      out_.key("in").text("header");
    });
  }
  object("bearerAuth", [&] {
    out_.key("type").text("http");
    out_.key("scheme").text("bearer");
    out_.key("bearerFormat").text("JWT");
  });
}

void Document::write() {
  replies_[&bare_reply()] = false;
  for (const auto* route : all_routes()) {
    if (route->reply == nullptr) continue;
    replies_[&route->reply()] |= std::ranges::count(route->parameters, "cursor", &Parameter::name) != 0;
  }
  out_.open_object();
  out_.key("openapi").text("3.0.3");
  object("info", [&] {
    out_.key("title").text("Sluice REST API");
    out_.key("description").text(format("Slurm's REST API, and more, from Sluice {}", kVersion));
    out_.key("version").text(format("Slurm-{}", kSlurmLevel));
  });
  out_.key("servers").open_list();
  out_.element().open_object();
  out_.key("url").text("/");
  out_.close_object();
  out_.close_list();
  out_.key("security").open_list();
  for (const auto* schemes : {"user,token", "token", "bearerAuth"}) {
    out_.element().open_object();
    for (const auto scheme : split(schemes)) {
      out_.key(scheme).open_list();
      out_.close_list();
    }
    out_.close_object();
  }
  out_.close_list();
  object("paths", [&] {
    for (const auto& path : operations_by_path()) {
      object(path.first, [&] {
        for (const auto& one : path.second) object(to_lower(one.route->method), [&] { write_operation(one); });
      });
    }
  });
  object("components", [&] {
    object("schemas", [&] {
      while (!unwritten_.empty()) {
        const auto name = std::move(unwritten_.extract(unwritten_.begin()).value());
        object(name, [&] { describe(components_.at(name)); });
      }
    });
    object("securitySchemes", [&] { write_security(); });
  });
  out_.close_object();
}

Result<> serve_as(Call& call, bool yaml) {
  Writer out(yaml ? Syntax::Yaml : Syntax::CompactJson);
  Document(out).write();
  call.response.set_header("Content-Type", yaml ? "application/yaml" : "application/json");
  call.response.write(out.take() + '\n');
  return {};
}

Result<> serve_document(Call& call) { return serve_as(call, call.wants_yaml); }
Result<> serve_json(Call& call) { return serve_as(call, false); }
Result<> serve_yaml(Call& call) { return serve_as(call, true); }

constexpr Route row(std::string_view path, std::string_view operation, Result<> (*handle)(Call&),
                    std::string_view media_type = "application/json") {
  return {.method = "GET",
          .path = path,
          .operation = operation,
          .summary = "This document",
          .handle = handle,
          .media_type = media_type};
}

constexpr Route kOpenApiRoutes[] = {
    row("/openapi", "get_openapi", serve_document),
    row("/openapi/v3", "get_openapi_v3", serve_document),
    row("/openapi.json", "get_openapi_json", serve_json),
    row("/openapi.yaml", "get_openapi_yaml", serve_yaml, "application/yaml"),
};

}  // namespace

std::span<const Route> openapi_routes() { return kOpenApiRoutes; }

}  // namespace sluice::api
