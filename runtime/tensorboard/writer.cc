#include "penstock/runtime/tensorboard/writer.h"

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/event_file.h"
#include "penstock/runtime/tensorboard/internal/events.h"
#include "penstock/runtime/tensorboard/internal/sink.h"
#include "penstock/runtime/tensorboard/internal/wire.h"

namespace penstock::tensorboard {
namespace {

// One event that does not parse stops TensorBoard from loading any run.
absl::Status CheckTag(std::string_view tag) {
  if (!tag.empty() && internal::IsUtf8(tag)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the TensorBoard tag '", absl::CHexEscape(tag.substr(0, 100)), "' is ",
      tag.empty() ? "empty" : "not UTF-8"));
}

}  // namespace

Writer::Writer(std::string_view directory, WriterOptions options)
    : sink_(std::make_unique<internal::Sink>(directory,
                                             options.flush_interval)) {}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::Scalar(std::string_view tag, int64_t step, double value) {
  if (absl::Status status = CheckTag(tag); !status.ok()) {
    sink_->Report(std::move(status));
    return;
  }
  const double now = internal::WallTime();
  sink_->Add([&](std::string& records) {
    internal::AppendScalar(records, now, tag, step, static_cast<float>(value));
  });
}

void Writer::Hyperparameters(
    const std::map<std::string, Hyperparameter>& values,
    std::string_view group) {
  bool valid = internal::IsUtf8(group);
  for (const auto& [name, value] : values) {
    const auto* text = std::get_if<std::string>(&value.value());
    valid &= internal::IsUtf8(name) && (!text || internal::IsUtf8(*text));
  }
  if (!valid) {
    sink_->Report(absl::InvalidArgumentError("a hyperparameter is not UTF-8"));
    return;
  }
  sink_->Add([&](std::string& records) {
    internal::AppendSessionStart(records, internal::WallTime(), values, group);
  });
}

void Writer::EndSession(Outcome outcome) {
  sink_->Add([&](std::string& records) {
    internal::AppendSessionEnd(records, internal::WallTime(),
                               outcome == Outcome::kSuccess);
  });
}

absl::Status Writer::Flush() { return sink_->Flush(); }

absl::Status LogScalar(std::string_view directory, std::string_view tag,
                       int64_t step, double value) {
  if (absl::Status status = CheckTag(tag); !status.ok()) return status;
  std::string record;
  internal::AppendScalar(record, internal::WallTime(), tag, step,
                         static_cast<float>(value));

  // Never destroyed, so that threads may log while the process exits.
  static auto* const mutex = new std::mutex;
  static auto* const file = new internal::EventFile;
  const std::lock_guard lock(*mutex);
  return file->Append(std::string(directory), record);
}

}  // namespace penstock::tensorboard
