#include "node/energy.h"

#include <algorithm>

#include "base/text.h"
#include "log/log.h"
#include "model/device_settings.h"
#include "node/devices.h"
#include "node/job.h"

namespace sluice::node {
namespace {

// RAPL's counters can wrap within five minutes, and must not do so twice between readings.
constexpr Seconds kLongestInterval = 120;
constexpr std::uint64_t kMillion = 1'000'000;

NoteKey start_key(AttemptId attempt) { return {attempt, NoteKind::Energy}; }
NoteKey total_key(AttemptId attempt) { return {attempt, NoteKind::Energy, 0, 1}; }

std::vector<std::string> gpus_of(const Job& job) {
  std::vector<std::string> files;
  const NodeShare* share = job.own_share();
  if (share == nullptr) return files;
  for (const auto& gres : share->gres) {
    if (!gres.files.empty() && (gres.name == kGpu || is_gpu_share(gres.name))) files.push_back(gres.files.front());
  }
  return files;
}

class EnergyStage final : public Stage {
 public:
  explicit EnergyStage(Services& services) : services_(services) {}

  std::string_view name() const override { return "energy"; }

  void configure(const wire::Welcome& welcome) override {
    const DeviceSettings site = welcome.devices ? **welcome.devices : DeviceSettings{};
    if (site.energy == source_ && site.node_interval == interval_) return;
    source_ = site.energy;
    interval_ = site.node_interval;
    if (std::exchange(first_, std::nullopt)) services_.controller.report_power({});
    sample_in(0);
  }

  bool applies_to(const Job& job) const override {
    return source_ == EnergySource::Rapl || (source_ == EnergySource::Gpu && !gpus_of(job).empty());
  }

  void prepare(const Job& job, const Done& done) override {
    read(gpus_of(job), [this, key = start_key(job.attempt()), done](std::optional<std::uint64_t> now) {
      if (now) services_.journal.put_bytes(key, std::to_string(*now));
      done({});
    });
  }

  void clean_up(const Job& job, const Done& done) override {
    const auto start = parse_number<std::uint64_t>(services_.journal.bytes(start_key(job.attempt())));
    if (!start || source_ == EnergySource::None) return done({});
    read(gpus_of(job), [this, key = total_key(job.attempt()), start, done](std::optional<std::uint64_t> now) {
      if (now > start) services_.journal.put_bytes(key, std::to_string((*now - *start) / kMillion));
      done({});
    });
  }

 private:
  struct Sample {
    std::uint64_t microjoules = 0;
    Milliseconds time = 0;
  };

  // With no `gpus`, all of them.
  void read(std::vector<std::string> gpus, std::function<void(std::optional<std::uint64_t>)> on_read) {
    gpus.insert(gpus.begin(),
                {"energy", services_.options.spool_folder, source_ == EnergySource::Gpu ? "gpu" : "rapl"});
    services_.programs.run("", devices_program(services_.options.supervisor_path, std::move(gpus)),
                           [this, on_read = std::move(on_read)](const ProgramResult& result) {
                             if (!result.succeeded() && !has_failed_)
                               log::warning("cannot read energy: {}", result.explanation());
                             has_failed_ = !result.succeeded();
                             on_read(has_failed_ ? std::nullopt : parse_number<std::uint64_t>(result.output));
                           });
  }

  void sample_in(Seconds delay) {
    timer_.reset();
    if (source_ == EnergySource::None) return;
    timer_ = services_.loop.after(delay * 1000, [this] {
      read({}, [this, source = source_](std::optional<std::uint64_t> now) {
        if (now && interval_ != 0 && source == source_) report({*now, now_ms()});
        sample_in(interval_ != 0 ? std::min(interval_, kLongestInterval) : kLongestInterval);
      });
    });
  }

  void report(Sample now) {
    if (!first_ || now.microjoules < last_.microjoules) first_ = last_ = now;
    if (now.time == last_.time) return;
    const auto watts_since = [&](const Sample& then) {
      return static_cast<std::uint32_t>((now.microjoules - then.microjoules) / 1000 / (now.time - then.time));
    };
    services_.controller.report_power({.watts = watts_since(last_),
                                       .average_watts = watts_since(*first_),
                                       .joules = (now.microjoules - first_->microjoules) / kMillion});
    last_ = now;
  }

  Services& services_;
  EnergySource source_ = EnergySource::None;
  Seconds interval_ = 0;
  net::Handle timer_;
  std::optional<Sample> first_;
  Sample last_;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<Stage> energy_stage(Services& services) { return std::make_unique<EnergyStage>(services); }

std::uint64_t joules_of(const Journal& journal, AttemptId attempt) {
  return parse_number<std::uint64_t>(journal.bytes(total_key(attempt))).value_or(0);
}

}  // namespace sluice::node
