#include "model/job_option_setters.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/time.h"
#include "model/frequency.h"
#include "model/gather_interval.h"

namespace sluice {
namespace {

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::any_of(split(words, " "), [&](std::string_view known) { return iequals(known, word); });
}

}  // namespace

std::unexpected<Refusal> refuse_unsupported(const OptionValue& value) {
  return refuse(format("--{} is not supported by Sluice", value.flag), 1);
}

Verdict read_count(const OptionValue& value, std::uint32_t& count, std::uint32_t least) {
  const auto number = parse_number<std::int32_t>(trim(value.text));
  if (!number || *number < std::int64_t{least}) {
    return refuse(format("Invalid numeric value \"{}\" for --{}.", printable(value.text), value.flag), 1);
  }
  count = *number;
  return {};
}

Verdict read_flag(const OptionValue& value, bool& flag) {
  const auto number = parse_number<int>(value.text);
  const bool off = number == 0 || is_among(value.text, "no n off false");
  if (!off && !number && !value.text.empty() && !is_among(value.text, "yes y on true set")) return refuse();
  flag = !off;
  return {};
}

namespace setters {

Verdict read_instant(const OptionValue& value, Instant& instant) {
  const auto parsed = parse_instant(value.text, value.now);
  if (!parsed) return refuse();
  instant = *parsed;
  return {};
}

Verdict unneeded(JobRequest& /*request*/, const OptionValue& /*value*/) { return {}; }

Verdict unsupported(JobRequest& /*request*/, const OptionValue& value) { return refuse_unsupported(value); }

Verdict unsupported_unless_off(JobRequest& /*request*/, const OptionValue& value) {
  bool on = true;
  return read_flag(value, on) && !on ? Verdict() : refuse_unsupported(value);
}

Verdict time_limit(JobRequest& request, const OptionValue& value) {
  const auto limit = parse_time_limit(value.text);
  if (!limit) return refuse();
  request.spec.time_limit = *limit == 0 ? kForever : *limit;
  return {};
}

Verdict time_min(JobRequest& request, const OptionValue& value) {
  const auto limit = parse_time_limit(value.text);
  if (!limit) return refuse();
  request.spec.time_min = *limit;
  return {};
}

Verdict delay_boot(JobRequest& request, const OptionValue& value) {
  request.spec.delay_boot = parse_duration(value.text);
  return request.spec.delay_boot ? Verdict() : refuse();
}

// [{R|B}:]SIGNAL[@SECONDS]
Verdict warning_signal(JobRequest& request, const OptionValue& value) {
  const auto [head, tail] = split_once(value.text, ':');
  const auto scopes = tail ? to_upper(head) : "";
  const auto [name, seconds] = split_once(tail.value_or(head), '@');
  const auto signal = parse_signal(name);
  const auto before = parse_number<std::uint16_t>(seconds.value_or("60"));
  if (!signal || !before || scopes.find_first_not_of("BR") != std::string::npos) return refuse();
  request.spec.warning = {*signal, *before, scopes.contains('B'), scopes.contains('R')};
  return {};
}

Verdict immediate(JobRequest& request, const OptionValue& value) {
  std::uint32_t seconds = 1;
  if (value.present) SLUICE_TRY(read_count(value, seconds, 0));
  request.immediate = seconds;
  return {};
}

Verdict nice(JobRequest& request, const OptionValue& value) {
  std::string_view digits = value.text;
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const auto number = digits.empty() ? 100 : parse_number<std::int64_t>(digits);
  if (!number) return refuse();
  if (*number > kMaxNice || *number < -kMaxNice) {
    return refuse(format("Invalid --nice value, out of range (+/- {})", kMaxNice));
  }
  request.spec.nice = static_cast<std::int32_t>(*number);
  return {};
}

Verdict priority(JobRequest& request, const OptionValue& value) {
  constexpr std::int64_t kTop = std::numeric_limits<std::uint32_t>::max() - 2;
  const auto number = iequals(value.text, "TOP") ? kTop : parse_number<std::int64_t>(value.text);
  if (!number) return refuse();
  if (*number < 0) return refuse("Priority must be >= 0");
  if (*number > kTop) return refuse(format("Priority must be < {}", kTop + 1));
  request.spec.priority = static_cast<std::uint32_t>(*number);
  return {};
}

Verdict requeue(JobRequest& request, const OptionValue& value) {
  request.spec.expedite = iequals(value.text, "expedite");
  request.spec.requeue = true;
  return request.spec.expedite ? Verdict() : read_flag(value, *request.spec.requeue);
}

Verdict no_requeue(JobRequest& request, const OptionValue& value) {
  bool forbidden = false;
  SLUICE_TRY(read_flag(value, forbidden));
  if (forbidden) request.spec.requeue = false;
  return {};
}

Verdict oom_kill_step(JobRequest& request, const OptionValue& value) {
  return read_flag(value, request.spec.oom_kill_step.emplace());
}

Verdict kill_on_invalid_dependency(JobRequest& request, const OptionValue& value) {
  return read_flag(value, request.spec.kill_on_invalid_dependency.emplace());
}

Verdict open_mode(JobRequest& request, const OptionValue& value) {
  const bool append = istarts_with("append", value.text);
  if (value.text.empty() || (!append && !istarts_with("truncate", value.text))) return refuse();
  request.spec.open_mode = append ? OpenMode::Append : OpenMode::Truncate;
  return {};
}

// As in Slurm, repeating the option adds types, and an unknown type is passed over if a known one stands beside it.
Verdict mail_types(JobRequest& request, const OptionValue& value) {
  constexpr std::string_view kAll = "INVALID_DEPEND BEGIN END FAIL REQUEUE STAGE_OUT";
  const auto known = format("ARRAY_TASKS {} TIME_LIMIT_50 TIME_LIMIT_80 TIME_LIMIT_90 TIME_LIMIT", kAll);
  const auto asked = join(split_copy(value.text, ", "), " ");
  const bool repeated = request.find(value.flag) != nullptr;
  const auto before = repeated ? join(split_copy(request.spec.mail_types), " ") : "";
  const bool none = is_among("NONE", asked);
  bool any_known = false;
  std::vector<std::string> types;
  for (auto& type : split_copy(known, " ")) {
    const bool named = is_among(type, asked) || (is_among("ALL", asked) && is_among(type, kAll));
    any_known |= named;
    if (!none && (named || is_among(type, before))) types.push_back(std::move(type));
  }
  if (!any_known && !none) return refuse();
  request.spec.mail_types = join(types);
  return {};
}

Verdict profile(JobRequest& request, const OptionValue& value) {
  for (const auto type : split(value.text)) {
    if (!is_among(type, "all none energy task lustre filesystem network")) {
      return refuse(format("invalid --profile={} option", printable(value.text)));
    }
  }
  request.spec.profile = value.text;
  return {};
}

Verdict cpu_frequency(JobRequest& request, const OptionValue& value) {
  if (!parse_cpu_frequency(value.text)) return refuse("Invalid --cpu-freq argument");
  request.spec.cpu_frequency = value.text;
  return {};
}

// REST's tres_freq begins with "gpu:".
Verdict gpu_frequency(JobRequest& request, const OptionValue& value) {
  const auto text = std::string_view(value.text).substr(value.text.starts_with("gpu:") ? 4 : 0);
  if (!parse_gpu_frequency(text)) return refuse(format("Invalid --gpu-freq argument: {}", printable(value.text)));
  request.spec.gpu_frequency = text;
  return {};
}

Verdict x11(JobRequest& request, const OptionValue& value) {
  if (!value.text.empty() && !is_among(value.text, "all first last")) return refuse();
  request.spec.x11 = value.text.empty() ? "all" : to_lower(value.text);
  return {};
}

Verdict accounting_frequency(JobRequest& request, const OptionValue& value) {
  if (!parse_gather_interval(value.text, 0)) {
    return refuse(format("Invalid --acctg-freq specification: {}", printable(value.text)));
  }
  request.accounting_frequency = value.text;
  return {};
}

// Older releases took a time-out and a mode of su, as in "10L".
Verdict get_user_env(JobRequest& request, const OptionValue& value) {
  if (value.text.find_first_not_of("0123456789SLsl") != std::string::npos) return refuse();
  request.get_user_env = true;
  return {};
}

Verdict propagate(JobRequest& request, const OptionValue& value) {
  request.propagate = value.present ? value.text : "ALL";
  return {};
}

Verdict wait_all_nodes(JobRequest& request, const OptionValue& value) {
  if (!is_among(value.text, "0 1")) return refuse();
  request.spec.wait_all_nodes = value.text == "1";
  return {};
}

Verdict verbose(JobRequest& request, const OptionValue& value) {
  if (value.present) return read_count(value, request.verbosity, 0);
  ++request.verbosity;
  return {};
}

}  // namespace setters
}  // namespace sluice
