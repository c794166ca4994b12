// What the controller counts, for sdiag and for Prometheus.
#pragma once

namespace sluice::wire {

struct FigureQuery {};
struct Figures {};

}  // namespace sluice::wire
