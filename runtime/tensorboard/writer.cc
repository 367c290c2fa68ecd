#include "penstock/runtime/tensorboard/writer.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/event_file.h"
#include "penstock/runtime/tensorboard/internal/events.h"
#include "penstock/runtime/tensorboard/internal/media.h"
#include "penstock/runtime/tensorboard/internal/projector.h"
#include "penstock/runtime/tensorboard/internal/short_scalar.h"
#include "penstock/runtime/tensorboard/internal/sink.h"
#include "penstock/runtime/tensorboard/internal/wire.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::tensorboard {
namespace {

using ::penstock::internal::IsUtf8;

using internal::Heading;
using internal::Sink;
using internal::WallTime;

// An event may be half as large as the largest message that TensorBoard's two
// processes can pass to each other.
constexpr size_t kEventBytes = size_t{128} << 20;

// A tag must be UTF-8, since one event that does not parse stops TensorBoard
// from loading any run.
bool IsTag(std::string_view tag) { return !tag.empty() && IsUtf8(tag); }

std::string Quoted(std::string_view text) {
  const std::string_view start = text.substr(0, 100);
  return absl::StrCat(
      "'",
      IsUtf8(start) ? absl::Utf8SafeCHexEscape(start) : absl::CHexEscape(start),
      "'");
}

absl::Status BadTag(std::string_view tag) {
  return absl::InvalidArgumentError(
      absl::StrCat("the TensorBoard tag ", Quoted(tag), " is ",
                   tag.empty() ? "empty" : "not UTF-8"));
}

absl::Status CheckText(std::string_view text) {
  if (IsUtf8(text)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " is not UTF-8"));
}

absl::Status CheckChart(const Chart& chart) {
  absl::Status status = CheckText(chart.title);
  for (const std::string& line : chart.lines) status.Update(CheckText(line));
  for (const Band& band : chart.bands) {
    status.Update(
        CheckText(absl::StrCat(band.value, " ", band.lower, " ", band.upper)));
  }
  if (chart.lines.empty() == chart.bands.empty()) {
    status.Update(absl::InvalidArgumentError(absl::StrCat(
        "chart ", Quoted(chart.title), " must have either lines or bands")));
  }
  return status;
}

// `encode` appends records or returns why not. It runs outside the sink's lock.
template <typename Encode>
void Log(Sink& sink, std::string_view tag, int64_t step, Encode encode) {
  if (!IsTag(tag)) {
    sink.Report(BadTag(tag));
    return;
  }
  std::string records;
  absl::Status status = encode(records, Heading{WallTime(), tag, step});
  if (records.size() > kEventBytes) {
    status.Update(absl::InvalidArgumentError("the event is over 128 MiB"));
  }
  if (status.ok()) {
    sink.Add(records);
  } else {
    sink.Report(
        absl::Status(status.code(),
                     absl::StrCat("cannot log ", Quoted(tag), " at step ", step,
                                  " to TensorBoard: ", status.message())));
  }
}

}  // namespace

Writer::Writer(std::string_view directory, WriterOptions options) {
  std::string records;
  if (options.resume_at_step) {
    internal::AppendRestart(records, WallTime(), *options.resume_at_step);
  }
  sink_ = {new Sink(directory, options.flush_interval, records), Close()};
}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::Close::operator()(Sink* sink) const {
  if (!sink->IsInherited()) delete sink;
}

void Writer::Scalar(std::string_view tag, int64_t step, double value) {
  const auto single = static_cast<float>(value);
  if (tag.size() <= internal::kShortTagBytes && IsTag(tag)) [[likely]] {
    const double now = WallTime();
    sink_->AddInPlace(internal::kShortScalarBytes, [&](char* out) {
      return internal::EncodeShortScalar(out, now, tag, step, single);
    });
    return;
  }
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    internal::AppendScalar(records, heading.wall_time, tag, step, single);
    return absl::OkStatus();
  });
}

void Writer::Histogram(std::string_view tag, int64_t step,
                       const Distribution& values) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    internal::AppendHistogram(records, heading, values.Buckets());
    return absl::OkStatus();
  });
}

void Writer::Image(std::string_view tag, int64_t step, const Pixels& pixels) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    const absl::StatusOr<std::string> png = internal::EncodePng(pixels);
    if (png.ok())
      internal::AppendImage(records, heading, *png, pixels.width,
                            pixels.height);
    return png.status();
  });
}

void Writer::EncodedImage(std::string_view tag, int64_t step,
                          std::string_view file) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    if (!internal::IsImageFile(file)) {
      return absl::InvalidArgumentError(
          "the bytes are not the content of a PNG, JPEG or GIF file");
    }
    internal::AppendImage(records, heading, file, 0, 0);
    return absl::OkStatus();
  });
}

void Writer::Audio(std::string_view tag, int64_t step, const Sound& sound) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    const absl::StatusOr<std::string> wav = internal::EncodeWav(sound);
    if (wav.ok()) internal::AppendAudio(records, heading, *wav);
    return wav.status();
  });
}

void Writer::Text(std::string_view tag, int64_t step, std::string_view text) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    internal::AppendMarkdown(records, heading, internal::Fenced(text));
    return CheckText(text);
  });
}

void Writer::Markdown(std::string_view tag, int64_t step,
                      std::string_view text) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    internal::AppendMarkdown(records, heading, text);
    return CheckText(text);
  });
}

void Writer::PrCurve(std::string_view tag, int64_t step,
                     const Predictions& predictions) {
  Log(*sink_, tag, step, [&](std::string& records, const Heading& heading) {
    if (predictions.invalid_ > 0) {
      return absl::InvalidArgumentError(absl::StrCat(
          predictions.invalid_, " of the scores are not between 0 and 1"));
    }
    const auto& [negatives, positives] = predictions.counts_;
    internal::AppendPrCurve(records, heading, negatives, positives);
    return absl::OkStatus();
  });
}

void Writer::Layout(const std::vector<ChartGroup>& groups) {
  Log(*sink_, "layout", 0, [&](std::string& records, const Heading& heading) {
    absl::Status status;
    for (const ChartGroup& group : groups) {
      status.Update(CheckText(group.title));
      for (const Chart& chart : group.charts) status.Update(CheckChart(chart));
    }
    internal::AppendLayout(records, heading.wall_time, groups);
    return status;
  });
}

void Writer::Embedding(std::string_view tag, int64_t step,
                       const Points& points) {
  Log(*sink_, tag, step, [&](std::string&, const Heading&) {
    // The projector looks only in folders that have an event file.
    if (absl::Status status = sink_->Touch(); !status.ok()) return status;
    return internal::WriteEmbedding(sink_->directory(), tag, step, points);
  });
}

void Writer::Hyperparameters(
    const std::map<std::string, Hyperparameter>& values,
    std::string_view group) {
  Log(*sink_, "hyperparameters", 0,
      [&](std::string& records, const Heading& heading) {
        absl::Status status = CheckText(group);
        for (const auto& [name, value] : values) {
          status.Update(CheckText(name));
          if (const auto* text = std::get_if<std::string>(&value.value())) {
            status.Update(CheckText(*text));
          }
        }
        internal::AppendSessionStart(records, heading.wall_time, values, group);
        return status;
      });
}

void Writer::EndSession(Outcome outcome) {
  std::string records;
  internal::AppendSessionEnd(records, WallTime(), outcome == Outcome::kSuccess);
  sink_->Add(records);
}

absl::Status Writer::Flush() { return sink_->Flush(); }

absl::Status LogScalar(std::string_view directory, std::string_view tag,
                       int64_t step, double value) {
  if (!IsTag(tag)) return BadTag(tag);
  std::string record;
  internal::AppendScalar(record, WallTime(), tag, step,
                         static_cast<float>(value));
  return internal::AppendEvents(std::string(directory), record);
}

}  // namespace penstock::tensorboard
