#include "sim/plot.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.h"
#include "sim/figures.h"

namespace sluice::sim {
namespace {

// In pixels. Each column of a panel is the mean over its stretch of time.
constexpr int kColumns = 800;
constexpr int kPanelHeight = 180;
constexpr int kMargin = 70;
constexpr int kTicks = 4;

// The mean of a level in each column.
class Series {
 public:
  // From and to are in columns.
  void add(double from, double to, double level) {
    rise(from, level);
    rise(to, -level);
  }

  std::vector<double> means() const {
    std::vector<double> means(kColumns);
    std::partial_sum(rises_.begin(), rises_.begin() + kColumns, means.begin());
    return means;
  }

 private:
  void rise(double at, double by) {
    const auto column = static_cast<std::size_t>(at);
    const auto part = at - static_cast<double>(column);
    rises_[column] += by * (1 - part);
    rises_[column + 1] += by * part;
  }

  std::array<double, kColumns + 2> rises_{};
};

struct Unit {
  std::string_view name;
  double seconds = 0;
};

Unit unit_for(double span) {
  for (const auto unit : {Unit{"days", 86'400}, Unit{"hours", 3600}, Unit{"minutes", 60}}) {
    if (span >= kTicks * unit.seconds) return unit;
  }
  return {"seconds", 1};
}

// The first of 1, 2, 5, 10, 20, ... of which kTicks reach `most`.
double tick_for(double most) {
  for (double decade = 1;; decade *= 10) {
    for (const double step : {decade, 2 * decade, 5 * decade}) {
      if (step * kTicks >= most) return step;
    }
  }
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return format("<text x=\"{:.0f}\" y=\"{:.0f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, text);
}

// With its origin at the lower left.
std::string panel(int row, std::string_view title, std::string_view colour, const std::vector<double>& means,
                  double tick, double span) {
  auto svg = format("<g transform=\"translate({},{})\">\n", kMargin, (row + 1) * (kPanelHeight + kMargin));
  svg += label(0, -kPanelHeight - 10, "start", title);
  for (int line = 0; line <= kTicks; ++line) {
    const int y = -line * kPanelHeight / kTicks;
    svg += format("<path d=\"M0 {}h{}\" stroke=\"#ddd\"/>\n", y, kColumns);
    svg += label(-8, y + 4, "end", format("{:.0f}", line * tick));
  }
  const auto time_tick = tick_for(span / 2);
  for (int line = 0; line * time_tick <= span; ++line) {
    svg += label(line * time_tick / span * kColumns, 18, "middle", format("{:.0f}", line * time_tick));
  }
  svg += format(R"(<path fill="{}" d="M0 0)", colour);
  for (const auto mean : means) svg += format("V{:.1f}h1", -mean / (tick * kTicks) * kPanelHeight);
  return svg + "V0z\"/>\n</g>\n";
}

}  // namespace

std::string plot_svg(const Schedule& schedule) {
  const auto span = static_cast<double>(std::max<Seconds>(span_of(schedule), 1));
  Series used;
  Series waiting;
  for (const auto& run : schedule.runs) {
    const auto column = [&](Seconds time) {
      return static_cast<double>(time - schedule.runs.front().submit_time) / span * kColumns;
    };
    const auto share_of_time = static_cast<double>(run.run_time) / static_cast<double>(run.end_time - run.start_time);
    used.add(column(run.start_time), column(run.end_time),
             100 * share_of_time * run.size / static_cast<double>(schedule.processors));
    waiting.add(column(run.submit_time), column(run.start_time), 1);
  }
  const auto unit = unit_for(span);
  const auto figures = figures_of(schedule);
  const auto queue = waiting.means();
  constexpr int kWidth = kColumns + 2 * kMargin;
  constexpr int kHeight = 2 * kPanelHeight + 3 * kMargin;
  return format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                "font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
                kWidth, kHeight) +
         label(kWidth / 2.0, 25, "middle",
               format("{} jobs on {} processors: mean wait {:.0f} s, mean bounded slowdown {:.2f}", figures.jobs,
                      schedule.processors, figures.mean_wait, figures.mean_bounded_slowdown)) +
         panel(0, "Processors in use, %", "#3572a5", used.means(), 100.0 / kTicks, span / unit.seconds) +
         panel(1, "Jobs waiting", "#d9822b", queue, tick_for(std::ranges::max(queue)), span / unit.seconds) +
         label(kWidth / 2.0, kHeight - 25, "middle", format("{} since the first submission", unit.name)) + "</svg>\n";
}

}  // namespace sluice::sim
