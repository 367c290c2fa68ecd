// Plain descriptions of what Writer logs. It keeps none after a call returns.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_CONTENT_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_CONTENT_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace penstock::tensorboard {

// An image, row by row from the top, with the channels of a pixel together.
struct Pixels {
  int width = 0;
  int height = 0;
  // A pixel has 1 channel for grey, 2 for grey and alpha, 3 for RGB or 4 for
  // RGBA.
  int channels = 3;
  std::span<const uint8_t> bytes;
};

// A sound is a sequence of frames, each with one sample for each channel.
// Samples are clipped to [-1, 1], and NaN is silence.
struct Sound {
  int frames_per_second = 0;
  int channels = 1;
  std::span<const float> samples;
};

// A curve with a shaded margin. It is given by the tags of three scalars.
struct Band {
  std::string value;
  std::string lower;
  std::string upper;
};

// A chart of several scalars. Set either `lines` or `bands`.
struct Chart {
  std::string title;
  // Regular expressions, which TensorBoard matches from the start of a tag.
  std::vector<std::string> lines;
  std::vector<Band> bands;
};

struct ChartGroup {
  std::string title;
  std::vector<Chart> charts;
  bool collapsed = false;
};

// One label for each point. Tabs and line breaks become spaces, and a blank
// label becomes "(blank)", since the projector's format can hold neither.
struct LabelColumn {
  std::string name;
  std::vector<std::string> labels;
};

struct Points {
  int dimensions = 0;
  // All coordinates of the first point, then those of the second, and so on.
  // They must be finite.
  std::span<const float> coordinates;
  std::vector<LabelColumn> columns;
  // Give no thumbnails, or one for each point, all of the same shape.
  std::vector<Pixels> thumbnails;
};

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_CONTENT_H_
