#include "api/router.h"

#include <algorithm>
#include <boost/url/pct_string_view.hpp>
#include <set>

#include "base/text.h"

namespace sluice::api {
namespace {

constexpr std::size_t kMaxParameters = 1000;

struct Pattern {
  const Route* route = nullptr;
  std::vector<std::string_view> segments;
};

bool is_placeholder(std::string_view segment) { return segment.starts_with('{'); }

// Those with fewer placeholders come first, so that job/submit wins over job/{job_id}.
const std::vector<Pattern>& patterns() {
  static const auto all = [] {
    std::vector<Pattern> made;
    made.reserve(all_routes().size());
    for (const auto* route : all_routes()) made.push_back({route, split(route->path, "/")});
    std::ranges::stable_sort(made, {},
                             [](const auto& one) { return std::ranges::count_if(one.segments, is_placeholder); });
    return made;
  }();
  return all;
}

std::optional<render::ApiVersion> version_in(std::string_view segment) {
  const auto version = segment.starts_with('v') ? render::parse_api_version(segment) : fail("");
  return version ? std::optional(*version) : std::nullopt;
}

bool matches(const Pattern& pattern, const std::vector<std::string>& segments) {
  return std::ranges::equal(pattern.segments, segments, [&](std::string_view wanted, std::string_view given) {
    if (wanted == "{version}") return version_in(given) >= pattern.route->first_version;
    return is_placeholder(wanted) || wanted == given;
  });
}

Result<std::string> decoded(std::string_view text, bool plus_is_space) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) return fail(ErrorCode::InvalidRequest, "a % in the URL is not followed by two hexadecimal digits");
  boost::urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  auto plain = encoded->decode(options);
  if (plain.contains('\0')) return fail(ErrorCode::InvalidRequest, "the URL has a NUL character");
  return plain;
}

Result<std::vector<std::string>> segments_of(std::string_view target) {
  std::vector<std::string> segments;
  for (const auto piece : split(split_once(target, '?').before, "/")) {
    auto segment = decoded(piece, false);
    SLUICE_TRY(segment);
    segments.push_back(std::move(*segment));
  }
  return segments;
}

Result<> check(const Parameter& parameter, std::string_view value) {
  const auto refuse = [&](std::string_view wanted) {
    return fail(ErrorCode::InvalidRequest, format("{} must be {}, not '{}'", parameter.name, wanted, printable(value)));
  };
  if (parameter.type == Parameter::Type::Flag && !parse_truth(value)) return refuse("true or false");
  if (parameter.type == Parameter::Type::Integer && !(parse_number<std::int64_t>(value) >= 0)) {
    return refuse("a whole number that is not negative");
  }
  return {};
}

}  // namespace

std::optional<bool> parse_truth(std::string_view text) {
  const auto word = to_lower(text);
  if (word.empty() || word == "true" || word == "yes" || word == "1") return true;
  return word == "false" || word == "no" || word == "0" ? std::optional(false) : std::nullopt;
}

Result<> find_route(Call& call) {
  const auto segments = segments_of(call.request.target);
  SLUICE_TRY(segments);
  const auto& method = call.request.method;
  std::set<std::string> other_methods;
  for (const auto& pattern : patterns()) {
    if (!matches(pattern, *segments)) continue;
    if (pattern.route->method != method && !(method == "HEAD" && pattern.route->only_reads())) {
      other_methods.emplace(pattern.route->method);
      continue;
    }
    call.route = pattern.route;
    for (std::size_t at = 0; at < segments->size(); ++at) {
      const auto wanted = pattern.segments[at];
      if (wanted == "{version}") call.version = *version_in((*segments)[at]);
      if (is_placeholder(wanted)) call.parameters.emplace_back(wanted.substr(1, wanted.size() - 2), (*segments)[at]);
    }
    return {};
  }
  if (other_methods.empty()) {
    return fail(ErrorCode::NotFound, "there is no such path; /openapi/v3 lists them all, for v0.0.44 and v0.0.45");
  }
  const auto allowed = join(std::vector(other_methods.begin(), other_methods.end()), ", ");
  call.response.set_status(405);
  call.response.set_header("Allow", allowed);
  return fail(ErrorCode::InvalidRequest, format("this path takes only {}", allowed));
}

Result<> read_parameters(Call& call) {
  const auto pairs = split(split_once(call.request.target, '?').after.value_or(""), "&");
  if (pairs.size() > kMaxParameters) {
    return fail(ErrorCode::InvalidRequest, format("the query has over {} parameters", kMaxParameters));
  }
  const auto known = call.route->parameters;
  const auto of_path = std::ssize(call.parameters);
  for (const auto pair : pairs) {
    const auto halves = split_once(pair, '=');
    auto name = decoded(halves.before, true);
    auto value = name ? decoded(halves.after.value_or(""), true) : name;
    SLUICE_TRY(value);
    const auto earlier = std::ranges::find(call.parameters, *name, &std::pair<std::string, std::string>::first);
    const bool is_of_path = earlier - call.parameters.begin() < of_path;
    if (is_of_path || std::ranges::find(known, *name, &Parameter::name) == known.end()) {
      // A misspelt condition must not widen what is changed.
      const auto problem = format("the query parameter {} is unknown", printable(*name));
      if (!call.route->only_reads()) return fail(ErrorCode::InvalidRequest, problem);
      call.warnings.push_back(problem + ", and was ignored");
    } else if (earlier == call.parameters.end()) {
      call.parameters.emplace_back(std::move(*name), std::move(*value));
    } else {
      earlier->second.append(",").append(*value);
    }
  }
  for (const auto& parameter : known) {
    if (parameter.type == Parameter::Type::Integer && call.route->only_reads()) {
      std::erase(call.parameters, std::pair(std::string(parameter.name), std::string()));
    }
    if (const auto value = call.parameter(parameter.name)) SLUICE_TRY(check(parameter, *value));
  }
  return {};
}

}  // namespace sluice::api
