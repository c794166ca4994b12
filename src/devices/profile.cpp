#include "devices/profile.h"

#include <utility>
#include <vector>

#include "base/text.h"
#include "base/time.h"

namespace sluice::devices {
namespace {

constexpr std::size_t kFullBytes = 256 << 10;

std::string tag(std::string_view name, std::string_view value) {
  if (value.empty()) return {};
  std::string text = format(",{}=", name);
  for (const char letter : printable(value)) {
    if (std::string_view(", =\\").contains(letter)) text += '\\';
    text += letter;
  }
  return text;
}

}  // namespace

std::string Profile::tags(std::uint32_t task) const {
  // Slurm's steps without a number are negative here: -5 is the script.
  auto text = format(",job={},step={},task={}{}", work_.job, static_cast<std::int32_t>(work_.step), task,
                     tag("host", work_.node));
  for (const auto& name : work_.site.influx.extra_tags) {
    text += tag(name, name == "cluster" ? work_.cluster
                      : name == "sluid" ? work_.sluid
                      : name == "user"  ? work_.owner.user
                                        : std::to_string(work_.owner.uid));
  }
  return text;
}

void Profile::add(std::string_view dataset, std::uint32_t task, std::span<const Field> fields) {
  const auto labels = tags(task);
  const Instant now = wall_clock();
  std::vector<std::string> grouped;
  for (const auto& [name, value] : fields) {
    if (work_.site.influx.grouped_fields) {
      grouped.push_back(format("{}={:.2f}", name, value));
    } else {
      lines_ += format("{}{} value={:.2f} {}\n", name, labels, value, now);
    }
  }
  if (!grouped.empty()) lines_ += format("{}{} {} {}\n", dataset, labels, join(grouped), now);
}

bool Profile::is_due() const {
  return lines_.size() >= kFullBytes || now_ms() - last_sent_ >= work_.site.influx.send_interval * 1000;
}

Result<> Profile::send() {
  if (lines_.empty()) return {};
  const InfluxSettings& influx = work_.site.influx;
  std::string url = format("{}{}/write?precision=s", influx.host.contains("://") ? "" : "http://", influx.host);
  for (const auto& [name, value] : {std::pair("db", influx.database), std::pair("rp", influx.retention_policy),
                                    std::pair("u", influx.user), std::pair("p", influx.password)}) {
    if (!value.empty()) url += format("&{}={}", name, net::url_escaped(value));
  }
  const auto reply = client_.send({.method = "POST",
                                   .url = std::move(url),
                                   .headers = {"Content-Type: text/plain"},
                                   .body = std::exchange(lines_, {}),
                                   .timeout = influx.timeout});
  last_sent_ = now_ms();
  // The client's own words might have the password.
  if (!reply) return fail(format("InfluxDB at {} cannot be reached", influx.host));
  if (reply->status / 100 != 2)
    return fail(format("InfluxDB at {} answered with status {}", influx.host, reply->status));
  return {};
}

}  // namespace sluice::devices
