// The scalars of a log folder, thinned out for drawing.
//
//   for (const Curve& curve : ReadCurves("logs").curves) Draw(curve.points);

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_CURVES_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_CURVES_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/reader.h"

namespace penstock::tensorboard {

struct CurvePoint {
  int64_t step = 0;
  double wall_time = 0;
  double value = 0;
};

struct Curve {
  std::string run;
  std::string tag;
  // In the order written, and never empty. A curve that is too long keeps its
  // first and last points, and the lowest and the highest of each stretch, so
  // that a spike stays in sight. Values may be NaN or infinite.
  std::vector<CurvePoint> points;
  // These figures cover all points, also those that were not kept. The extremes
  // are those of the finite values, and NaN if there is none.
  int64_t count = 0;
  double min = std::numeric_limits<double>::quiet_NaN();
  double max = std::numeric_limits<double>::quiet_NaN();
};

struct Curves {
  // The curves are sorted by run, and then by tag.
  std::vector<Curve> curves;
  // The status that Reader::Read gave. After an error, the curves hold all that
  // could be read.
  absl::Status status;
};

// Each run's and tag's final curve, without the points that a resumption
// abandoned. A curve has at most `max_points` points, or 6 if that is more.
Curves ReadCurves(std::string_view path, size_t max_points = 1000,
                  ReaderOptions options = {});

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_CURVES_H_
