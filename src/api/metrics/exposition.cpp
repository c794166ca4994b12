#include "api/metrics/exposition.h"

#include "base/text.h"
#include "render/json_text.h"

namespace sluice::api {
namespace {

constexpr std::size_t kBytesPerWrite = 64 << 10;

}  // namespace

std::string label(std::string_view name, std::string_view value) {
  auto text = std::string(name).append("=\"");
  for (const char c : render::as_utf8(value)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

Exposition& Exposition::gauge(std::string_view name, std::string_view help) {
  // Prometheus keeps that ending for counters, but dashboards know some gauges by it.
  return family(name, name.ends_with("_total") ? "untyped" : "gauge", help);
}

Exposition& Exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  name_ = name;
  text_ += format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

void Exposition::line(std::string_view suffix, std::string_view labels, std::string_view value) {
  text_.append(name_).append(suffix);
  if (!labels.empty()) text_.append("{").append(labels).append("}");
  text_.append(" ").append(value).append("\n");
  if (text_.size() < kBytesPerWrite) return;
  response_.write(text_);
  text_.clear();
}

void Exposition::sample(std::uint64_t value, std::string_view labels) { line("", labels, std::to_string(value)); }

void Exposition::real_sample(double value, std::string_view labels) { line("", labels, format("{}", value)); }

void Exposition::buckets(const wire::Histogram& histogram, std::span<const std::int64_t> bounds, double per_second,
                         std::string_view labels) {
  const auto in_seconds = [&](auto amount) { return format("{}", static_cast<double>(amount) / per_second); };
  std::uint64_t count = 0;
  for (std::size_t index = 0; index <= bounds.size(); ++index) {
    count += index < histogram.counts.size() ? histogram.counts[index] : 0;
    const auto bound = label("le", index < bounds.size() ? in_seconds(bounds[index]) : "+Inf");
    line("_bucket", labels.empty() ? bound : format("{},{}", labels, bound), std::to_string(count));
  }
  line("_sum", labels, in_seconds(histogram.sum));
  line("_count", labels, std::to_string(count));
}

}  // namespace sluice::api
