#include "penstock/runtime/tensorboard/internal/run_reader.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/internal/parse.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/internal/record_scanner.h"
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

}  // namespace

void RunReader::Read(const std::set<std::string>& paths,
                     const ReadRequest& request) {
  resumptions_.clear();
  std::vector<uint64_t> ends;
  ends.reserve(paths.size());
  for (const std::string& path : paths) {
    ends.push_back(
        request.keep_abandoned
            ? kNoEnd
            : FindResumptions(path, ends.size(), request.max_record_bytes));
  }
  size_t index = 0;
  for (const std::string& path : paths) {
    ReadFile(path, index, ends[index], request);
    ++index;
  }
}

uint64_t RunReader::FindResumptions(const std::string& path, size_t index,
                                    size_t max_record_bytes) {
  Problems left_to_second_scan;
  RecordScanner scanner(path, bookmarks_[path], kNoEnd, max_record_bytes,
                        left_to_second_scan);
  for (ScannedRecord record; scanner.Next(record);) {
    if (!MayResume(record.payload)) continue;
    ParsedEvent event;
    if (!ParseEvent(record.payload, event) || !event.resumes ||
        !record.Intact()) {
      continue;
    }
    while (!resumptions_.empty() && resumptions_.back().step >= event.step) {
      resumptions_.pop_back();
    }
    resumptions_.push_back({{index, record.offset}, event.step});
  }
  return scanner.end();
}

bool RunReader::IsAbandoned(Place place, int64_t step) {
  while (!resumptions_.empty() && resumptions_.front().place < place) {
    resumptions_.pop_front();
  }
  return !resumptions_.empty() && step >= resumptions_.front().step;
}

void RunReader::ReadFile(const std::string& path, size_t index, uint64_t end,
                         const ReadRequest& request) {
  Bookmark& bookmark = bookmarks_[path];
  RecordScanner scanner(path, bookmark, end, request.max_record_bytes,
                        request.problems);
  Value value = {.run = name_};
  for (ScannedRecord record; scanner.Next(record);) {
    if (!record.Intact()) {
      request.problems.Damage(path, record.offset, kBadPayload);
      continue;
    }
    ParsedEvent event;
    if (!ParseEvent(record.payload, event)) {
      request.problems.Damage(path, record.offset, "the record is no event");
      continue;
    }
    if (event.resumes) {
      request.visit({.run = name_,
                     .step = event.step,
                     .wall_time = event.wall_time,
                     .kind = ValueKind::kResume});
    }
    value.step = event.step;
    value.wall_time = event.wall_time;
    const bool abandoned = IsAbandoned({index, record.offset}, event.step);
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
    if (!whole || !decoded) {
      request.problems.Damage(path, record.offset,
                              "the event has a malformed value");
    }
  }
  bookmark = scanner.Mark();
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
