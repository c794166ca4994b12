// Prometheus's text format.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "net/http.h"
#include "wire/figures.h"

namespace sluice::api {

// name="value", whatever bytes the value has. Several are joined by commas.
std::string label(std::string_view name, std::string_view value);

constexpr double kMicrosecondsPerSecond = 1e6;
constexpr std::uint64_t kBytesPerMegabyte = 1 << 20;

class Exposition {
 public:
  explicit Exposition(net::HttpResponse& response) : response_(response) {}
  Exposition(const Exposition&) = delete;
  ~Exposition() { response_.write(text_); }

  // Each begins a family, to which the samples that follow belong.
  Exposition& gauge(std::string_view name, std::string_view help);
  Exposition& counter(std::string_view name, std::string_view help) { return family(name, "counter", help); }
  Exposition& histogram(std::string_view name, std::string_view help) { return family(name, "histogram", help); }

  void sample(std::uint64_t value, std::string_view labels = {});
  void real_sample(double value, std::string_view labels = {});
  // The bounds and the sum are in units of which `per_second` make a second.
  void buckets(const wire::Histogram& histogram, std::span<const std::int64_t> bounds, double per_second,
               std::string_view labels = {});

 private:
  Exposition& family(std::string_view name, std::string_view type, std::string_view help);
  void line(std::string_view suffix, std::string_view labels, std::string_view value);

  net::HttpResponse& response_;
  std::string name_;
  std::string text_;
};

}  // namespace sluice::api
