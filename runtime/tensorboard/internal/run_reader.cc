#include "penstock/runtime/tensorboard/internal/run_reader.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/internal/parse.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/internal/record_scanner.h"
#include "penstock/runtime/tensorboard/internal/resumptions.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard::internal {
namespace {

constexpr uint64_t kNoEnd = std::numeric_limits<uint64_t>::max();

ValueKind KindOf(std::string_view plugin) {
  if (plugin == "scalars") return ValueKind::kScalar;
  if (plugin == "histograms") return ValueKind::kHistogram;
  if (plugin == "images") return ValueKind::kImage;
  if (plugin == "audio") return ValueKind::kAudio;
  if (plugin == "text") return ValueKind::kText;
  return ValueKind::kOther;
}

// Whether the file has a summary beyond `step` before the offset `end`.
bool HasPassed(const std::string& path, uint64_t end, int64_t step,
               size_t max_record_bytes) {
  Problems ignored;
  RecordScanner scanner(path, {}, {Verify::kEverything, end, max_record_bytes},
                        ignored);
  for (ScannedRecord record; scanner.Next(record);) {
    ParsedEvent event;
    if (ParseEvent(record.payload, event) && !event.summary.empty() &&
        event.step > step) {
      return true;
    }
  }
  return false;
}

}  // namespace

void RunReader::Read(const std::set<std::string>& paths,
                     const ReadRequest& request) {
  resumptions_.clear();
  std::vector<Survey> surveys;
  surveys.reserve(paths.size());
  for (const std::string& path : paths) {
    surveys.push_back(
        request.keep_abandoned
            ? Survey()
            : FindResumptions(path, surveys.size(), request.max_record_bytes));
  }
  size_t index = 0;
  for (const std::string& path : paths) {
    const auto [end, last_written] = surveys[index];
    ReadFile(path, end, Abandonment(resumptions_, index, last_written),
             request);
    ++index;
  }
}

RunReader::Survey RunReader::FindResumptions(const std::string& path,
                                             size_t index,
                                             size_t max_record_bytes) {
  Problems left_to_second_scan;
  RecordScanner scanner(path, bookmarks_[path],
                        {Verify::kLengths, kNoEnd, max_record_bytes},
                        left_to_second_scan);
  Survey survey = {.end = scanner.end()};
  for (ScannedRecord record; scanner.Next(record);) {
    if (ParsedEvent event; ParseShortSummaryEvent(record.payload, event)) {
      survey.last_written = event.wall_time;
      continue;
    }
    ParsedEvent event;
    if (!ParseEvent(record.payload, event)) continue;
    survey.last_written = event.wall_time;
    if (!event.resumes || !record.Intact()) continue;
    // Some programs log a few values before they say that they start. So the
    // run's first start spares its own file, unless it goes back there.
    const bool spares_file =
        !std::exchange(has_started_, true) &&
        !HasPassed(path, record.offset, event.step, max_record_bytes);
    resumptions_.push_back(
        {.file = index,
         .offset = spares_file ? 0 : record.offset,
         .step = event.step,
         .wall_time = event.wall_time > 0
                          ? event.wall_time
                          : std::numeric_limits<double>::infinity()});
  }
  return survey;
}

void RunReader::ReadFile(const std::string& path, uint64_t end,
                         Abandonment abandonment, const ReadRequest& request) {
  Bookmark& bookmark = bookmarks_[path];
  RecordScanner scanner(path, bookmark,
                        {Verify::kEverything, end, request.max_record_bytes},
                        request.problems);
  Value scalar = {.run = name_,
                  .kind = ValueKind::kScalar,
                  .single_precision = true,
                  .plugin = "scalars"};
  for (ScannedRecord record; scanner.Next(record);) {
    if (ParsedEvent event; ParseShortSummaryEvent(record.payload, event) &&
                           ParseShortScalar(event.summary, scalar)) {
      scalar.step = event.step;
      scalar.wall_time = event.wall_time;
      if (!abandonment.Covers(record.offset, event.step, event.wall_time)) {
        request.visit(scalar);
      }
      continue;
    }
    const std::string_view fault = Deliver(record, abandonment, request);
    if (!fault.empty()) request.problems.Damage(path, record.offset, fault);
  }
  bookmark = scanner.Mark();
}

std::string_view RunReader::Deliver(const ScannedRecord& record,
                                    Abandonment& abandonment,
                                    const ReadRequest& request) {
  ParsedEvent event;
  if (!ParseEvent(record.payload, event)) return "the record is no event";
  Value value = {
      .run = name_, .step = event.step, .wall_time = event.wall_time};
  if (event.resumes) {
    value.kind = ValueKind::kResume;
    request.visit(value);
  }
  const bool abandoned =
      abandonment.Covers(record.offset, event.step, event.wall_time);
  bool decoded = true;
  const bool whole = ForEachField(event.summary, [&](const Field& field) {
    if (field.key != BytesKey(1)) return;
    // An abandoned value is decoded too, since it may be the only one that
    // carries its tag's metadata.
    if (!Decode(field.bytes, value)) {
      decoded = false;
    } else if (!abandoned) {
      request.visit(value);
    }
  });
  return whole && decoded ? "" : "the event has a malformed value";
}

bool RunReader::Decode(std::string_view encoded, Value& value) {
  ParsedValue parsed;
  if (!ParseValue(encoded, parsed)) return false;
  value.encoded = encoded;
  value.tag = parsed.tag;
  value.plugin_content = parsed.plugin_content;
  value.scalar = 0;
  value.single_precision = false;
  switch (parsed.stored) {
    case Stored::kFloat:
      value.kind = ValueKind::kScalar;
      value.plugin = "scalars";
      value.scalar = Load<float>(parsed.body.data());
      value.single_precision = true;
      return true;
    case Stored::kImage:
      value.plugin = "images";
      break;
    case Stored::kHistogram:
      value.plugin = "histograms";
      break;
    case Stored::kAudio:
      value.plugin = "audio";
      break;
    case Stored::kTensor:
    case Stored::kNothing:
      return DecodeByPlugin(parsed, value);
  }
  value.kind = KindOf(value.plugin);
  return true;
}

bool RunReader::DecodeByPlugin(const ParsedValue& parsed, Value& value) {
  auto first = plugins_.find(parsed.tag);
  if (first == plugins_.end() && !parsed.plugin.empty()) {
    first = plugins_
                .emplace(parsed.tag, Plugin{std::string(parsed.plugin),
                                            std::string(parsed.plugin_content)})
                .first;
  }
  value.plugin = parsed.plugin;
  if (parsed.plugin.empty() && first != plugins_.end()) {
    value.plugin = first->second.name;
    value.plugin_content = first->second.content;
  }
  value.kind = parsed.stored == Stored::kTensor ? KindOf(value.plugin)
                                                : ValueKind::kOther;
  if (value.kind != ValueKind::kScalar) return true;
  if (!ParseTensor(parsed.body, tensor_, &value.single_precision) ||
      tensor_.numbers.size() != 1) {
    tensor_ = {};
    return false;
  }
  value.scalar = tensor_.numbers.front();
  return true;
}

}  // namespace penstock::tensorboard::internal
