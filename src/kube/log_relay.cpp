#include "kube/log_relay.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "base/file.h"
#include "base/folder.h"
#include "base/poller.h"
#include "base/process.h"
#include "base/text.h"
#include "kube/api.h"
#include "kube/places.h"

namespace sluice::kube {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxLineBytes = 16 << 10;
constexpr std::size_t kMaxWaitingBytes = 4 << 20;
constexpr std::size_t kMaxLinesInBatch = 500;
constexpr Seconds kPostTimeout = 10;
constexpr Milliseconds kExitPatience = 1500;

struct Line {
  std::int64_t microseconds = 0;
  std::string_view level;
  std::string message;
};

Line parse_line(std::string_view text) {
  Line line{unix_microseconds(), "info"};
  if (const auto end = text.find("] "); text.starts_with("[2") && end != std::string_view::npos)
    text.remove_prefix(end + 2);
  if (text.starts_with("sluice: ")) text.remove_prefix(std::string_view("sluice: ").size());
  for (const std::string_view level : {"error", "warning", "debug"}) {
    if (!text.starts_with(format("{}: ", level))) continue;
    line.level = level;
    text.remove_prefix(level.size() + 2);
    break;
  }
  line.message = trim(text);
  // JSON must be UTF-8.
  if (!Json::parse(Json(line.message).dump()))
    std::ranges::replace_if(line.message, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return line;
}

class Relay {
 public:
  Relay(const Json& settings, UniqueFd input)
      : input_(std::move(input)),
        endpoint_(settings.at("logs.endpoint").text()),
        labels_(settings.at("logs.labels").text_map()) {
    labels_["cluster"] = settings["cluster"].text();
    labels_["role"] = settings["role"].text();
    labels_["pod"] = short_host_name();
    std::thread([this] { read_lines(); }).detach();
    if (endpoint_.empty()) return;
    // This loads the image's libcurl, before a shared root hides it.
    net::HttpClient loader;
    loader.hang_up();
    std::ignore = loader.send({.url = endpoint_});
    std::thread([this] { ship(); }).detach();
  }

  bool is_done() {
    int unread = 0;
    ::ioctl(input_.get(), FIONREAD, &unread);
    const std::scoped_lock lock(mutex_);
    return unread == 0 && waiting_.empty();
  }

 private:
  void read_lines() {
    std::string unread;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(input_.get(), buffer.data(), buffer.size()))) > 0;) {
      unread.append(buffer.data(), count);
      while (unread.contains('\n') || unread.size() > kMaxLineBytes) {
        const auto end = std::min(unread.find('\n'), kMaxLineBytes);
        take(parse_line(std::string_view(unread).substr(0, end)));
        unread.erase(0, unread[end] == '\n' ? end + 1 : end);
      }
    }
  }

  void take(Line line) {
    if (line.message.empty()) return;
    const auto record = shape(R"({"time": $1, "level": $2, "message": $3, "labels": $4})",
                              {timestamp(line.microseconds), line.level, line.message, labels_});
    std::ignore = write_all(STDOUT_FILENO, record.dump() + '\n');
    const std::scoped_lock lock(mutex_);
    if (endpoint_.empty() || waiting_bytes_ > kMaxWaitingBytes) return;
    waiting_bytes_ += sizeof line + line.message.size();
    waiting_.push_back(std::move(line));
    has_lines_.notify_one();
  }

  // A batch leaves the queue once the endpoint has taken or refused it.
  void ship() {
    net::HttpClient http;
    for (std::string complaint;; std::this_thread::sleep_for(complaint.empty() ? 200ms : 2s)) {
      std::unique_lock lock(mutex_);
      has_lines_.wait(lock, [this] { return !waiting_.empty(); });
      const std::vector batch(waiting_.begin(),
                              waiting_.begin() + static_cast<int>(std::min(waiting_.size(), kMaxLinesInBatch)));
      lock.unlock();
      const auto reply = http.send({"POST", endpoint_, headers(), body_of(batch).dump(), kPostTimeout});
      const auto trouble = !reply                     ? reply.error().detail
                           : reply->status / 100 == 2 ? ""
                                                      : format("status {}", reply->status);
      if (std::exchange(complaint, trouble) != trouble && !trouble.empty())
        take({unix_microseconds(), "warning", "cannot ship the log: " + trouble});
      if (!reply || reply->status >= 500 || reply->status == 429) continue;
      lock.lock();
      for (const auto& line : batch) waiting_bytes_ -= sizeof line + line.message.size();
      waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(batch));
    }
  }

  static Texts headers() {
    Texts lines{"Content-Type: application/json"};
    for (const auto& name : list_folder(kLogHeadersFolder)) {
      const auto value = name.starts_with('.') ? fail("") : read_file(resolve_path(kLogHeadersFolder, name));
      if (value) lines.push_back(format("{}: {}", name, trim(*value)));
    }
    return lines;
  }

  Json body_of(const std::vector<Line>& batch) const {
    std::vector<Json> attributes;
    for (const auto& [key, value] : labels_)
      attributes.push_back(shape(R"({"key": $1, "value": {"stringValue": $2}})", {key, value}));
    std::vector<Json> records;
    records.reserve(batch.size());
    for (const auto& line : batch) {
      records.push_back(shape(R"({"timeUnixNano": $1, "severityText": $2, "body": {"stringValue": $3}})",
                              {format("{}000", line.microseconds), to_upper(line.level), line.message}));
    }
    return shape(R"({"resourceLogs": [{"resource": {"attributes": $1}, "scopeLogs": [{"logRecords": $2}]}]})",
                 {attributes, records});
  }

  UniqueFd input_;
  std::string endpoint_;
  TextMap labels_;
  std::mutex mutex_;
  std::condition_variable has_lines_;
  std::deque<Line> waiting_;
  std::size_t waiting_bytes_ = 0;
};

// Its threads run until the process ends.
Relay* relay = nullptr;

}  // namespace

Result<> start_log_relay(const Json& settings) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  ::dup2(UniqueFd(ends[1]).get(), STDERR_FILENO);
  relay = new Relay(settings, UniqueFd(ends[0]));
  return {};
}

void exit_after_logs(int status) {
  // Twice in a row, since a line may be between the pipe and the queue.
  int calm_looks = 0;
  for (const auto deadline = now_ms() + kExitPatience; relay != nullptr && calm_looks < 2 && now_ms() < deadline;) {
    std::this_thread::sleep_for(20ms);
    calm_looks = relay->is_done() ? calm_looks + 1 : 0;
  }
  ::_exit(status);
}

}  // namespace sluice::kube
