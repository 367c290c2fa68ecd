#include "penstock/runtime/analysis/testing/frames.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/evaluation/row_workspace.h"
#include "penstock/runtime/analysis/evaluation/sieve.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitting/tracing.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::testing {
namespace {

using internal::Batch;
using internal::Buffer;
using internal::Cells;

void ParseValue(std::string_view& text, Array& array) {
  if (absl::ConsumePrefix(&text, "null")) return array.AddNull();
  const Kind kind = array.type().kind;
  const size_t end =
      kind == Kind::kText ? text.find('"', 1) + 1 : text.find_first_of(",]");
  const std::string word(text.substr(0, end));
  text = text.substr(end);
  if (kind == Kind::kText) return array.AddText(word.substr(1, end - 2));
  if (kind == Kind::kTime)
    return array.AddInteger(internal::TimeReader(internal::TimeReading())
                                .FromText(word)
                                .value()
                                .value());
  if (kind == Kind::kNumber) return array.AddNumber(std::stod(word));
  array.AddInteger(kind == Kind::kBoolean ? word == "true" : std::stoll(word));
}

void ParseList(std::string_view& text, absl::FunctionRef<void()> parse_item) {
  if (!absl::ConsumePrefix(&text, "["))
    throw std::invalid_argument(absl::StrCat("no list at ", text));
  while (!absl::ConsumePrefix(&text, "]")) {
    parse_item();
    absl::ConsumePrefix(&text, ", ");
  }
}

class ArrayChunk : public internal::Chunk {
 public:
  ArrayChunk(std::span<const Array* const> arrays, size_t begin, size_t end,
             Layout layout)
      : arrays_(arrays), begin_(begin), end_(end), layout_(layout) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    std::vector<Buffer> buffers(arrays_.size());
    std::vector<Dictionary> dictionaries(arrays_.size());
    for (size_t row = begin_; row < end_; row += layout_.batch_rows) {
      const size_t rows = std::min(layout_.batch_rows, end_ - row);
      std::vector<Cells> columns;
      for (size_t i = 0; i < arrays_.size(); ++i) {
        View(*arrays_[i], row, rows, 1, buffers[i]);
        columns.push_back(buffers[i].cells);
        if (layout_.coded && arrays_[i]->type().kind == Kind::kText)
          Code(*arrays_[i], dictionaries[i], columns.back());
      }
      PENSTOCK_RETURN_IF_ERROR(consume({rows, columns}));
    }
    return absl::OkStatus();
  }

 private:
  struct Dictionary {
    uint64_t id = internal::NewDictionaryId();
    std::vector<std::string_view> entries;
    std::vector<int32_t> codes;
  };

  // The dictionary has repeats, and an entry that no value uses.
  void Code(const Array& array, Dictionary& dictionary, Cells& cells) const {
    auto& [id, entries, codes] = dictionary;
    if (entries.empty()) {
      entries.emplace_back("unused");
      for (size_t i = array.Begin(begin_); i < array.Begin(end_); ++i)
        entries.push_back(array.Text(i));
    }
    codes.assign(cells.size + 1, 0);
    for (size_t i = 0; i < cells.size; ++i) {
      codes[i] = static_cast<int32_t>(
          std::ranges::find(entries, cells.Text(i)) - entries.begin());
    }
    cells.data = entries.data();
    cells.codes = codes.data();
    cells.dictionary_size = entries.size();
    cells.dictionary_id = id;
  }

  std::span<const Array* const> arrays_;
  size_t begin_;
  size_t end_;
  Layout layout_;
};

class ArrayScan : public internal::Scan {
 public:
  ArrayScan(std::vector<const Array*> arrays, size_t rows, Layout layout)
      : arrays_(std::move(arrays)), rows_(rows), layout_(layout) {}

  absl::StatusOr<std::unique_ptr<internal::Chunk>> Next() override {
    if (next_ == rows_) return nullptr;
    const size_t begin =
        std::exchange(next_, std::min(rows_, next_ + layout_.chunk_rows));
    return std::make_unique<ArrayChunk>(arrays_, begin, next_, layout_);
  }

 private:
  std::vector<const Array*> arrays_;
  size_t rows_;
  Layout layout_;
  size_t next_ = 0;
};

class FrameSource : public internal::DataSource {
 public:
  FrameSource(Frame frame, Layout layout)
      : frame_(std::move(frame)), layout_(layout) {}

  absl::StatusOr<std::unique_ptr<internal::Scan>> Open(
      std::span<const Field> columns) const override {
    std::vector<const Array*> arrays;
    for (const Field& column : columns) {
      const auto found = std::ranges::find_if(frame_, [&](const Array& array) {
        return array.name() == column.name && array.type() == column.type;
      });
      if (found == frame_.end())
        return absl::NotFoundError(
            absl::StrCat("no ", ToString(column.type), " '", column.name, "'"));
      arrays.push_back(&*found);
    }
    return std::make_unique<ArrayScan>(std::move(arrays), frame_[0].rows(),
                                       layout_);
  }

  absl::StatusOr<std::string> Fingerprint() const override {
    return penstock::internal::Digest(internal::Encode(frame_));
  }

 private:
  Frame frame_;
  Layout layout_;
};

absl::Status RunRow(const FittedTransform& fitted, const Batch& batch,
                    internal::RowWorkspace& workspace) {
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    const Type type = fitted.inputs()[i].type;
    if (type.list) {
      workspace.list_input(i) = batch.columns[i];
    } else {
      LoadRegister(batch.columns[i], type.kind, workspace.inputs()[i]);
    }
  }
  return workspace.Run();
}

using Show = absl::FunctionRef<absl::StatusOr<std::string>(
    const FittedTransform&, Layout)>;

absl::StatusOr<std::string> FitAndShow(const Function& function,
                                       const Frame& data, Layout layout,
                                       Show show) {
  PENSTOCK_ASSIGN_OR_RETURN(const FittedTransform fitted,
                            Fit(function, {InMemory(data, layout)}));
  PENSTOCK_ASSIGN_OR_RETURN(const FittedTransform loaded,
                            FittedTransform::FromBytes(fitted.ToBytes()));
  PENSTOCK_ASSIGN_OR_RETURN(std::string text, show(loaded, layout));
  for (const std::string& warning : loaded.warnings())
    absl::StrAppend(&text, "warning: ", warning, "\n");
  return std::string(absl::StripSuffix(text, "\n"));
}

std::string InEachLayout(const Function& function, const Frame& data,
                         Show show) {
  std::vector<std::string> texts;
  for (Layout layout : {Layout{100'000, internal::kBatchRows}, Layout{1, 1},
                        Layout{3, 2, true}}) {
    const absl::StatusOr<std::string> text =
        FitAndShow(function, data, layout, show);
    texts.push_back(
        text.ok() ? *text : absl::StrCat("error: ", text.status().message()));
  }
  texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
  return absl::StrJoin(texts, "\nBUT IN ANOTHER LAYOUT\n");
}

}  // namespace

Array Parse(std::string name, Type type, std::string_view rows) {
  Array array(std::move(name), type);
  ParseList(rows, [&] {
    if (!type.list) return ParseValue(rows, array);
    if (absl::ConsumePrefix(&rows, "null")) return array.AddNullList();
    ParseList(rows, [&] { ParseValue(rows, array); });
    array.EndList();
  });
  return array;
}

Dataset InMemory(Frame frame, Layout layout, std::string name) {
  return Dataset(std::move(name),
                 std::make_shared<FrameSource>(std::move(frame), layout));
}

absl::StatusOr<Frame> Apply(const FittedTransform& fitted,
                            const Dataset& data) {
  Frame frame;
  for (const Field& output : fitted.outputs())
    frame.emplace_back(output.name, output.type);
  internal::Workspace workspace(fitted.internal_fitted().program);
  internal::RowWorkspace row_workspace(fitted.internal_fitted().program);
  PENSTOCK_ASSIGN_OR_RETURN(
      const auto scan,
      OpenWithout(fitted.internal_fitted().Conditions(), data.internal_source(),
                  fitted.inputs(), fitted.internal_fitted().conventions));
  while (true) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto chunk, scan->Next());
    if (!chunk) return frame;
    PENSTOCK_RETURN_IF_ERROR(chunk->Read([&](const Batch& batch) {
      // A lone row takes the way of a Row, so that every test covers that too.
      const bool lone = batch.rows == 1 && !batch.markers_applied;
      PENSTOCK_RETURN_IF_ERROR(lone ? RunRow(fitted, batch, row_workspace)
                                    : workspace.Run(batch));
      const auto results = lone ? row_workspace.results() : workspace.results();
      for (size_t i = 0; i < frame.size(); ++i) Append(*results[i], frame[i]);
      return absl::OkStatus();
    }));
  }
}

std::string Transformed(const Function& function, const Frame& training,
                        const Frame& serving) {
  return InEachLayout(
      function, training,
      [&](const FittedTransform& fitted,
          Layout layout) -> absl::StatusOr<std::string> {
        PENSTOCK_ASSIGN_OR_RETURN(const Frame result,
                                  Apply(fitted, InMemory(serving, layout)));
        std::string text;
        for (const Array& array : result)
          absl::StrAppend(&text, array.name(), ": ", ToString(array), "\n");
        return text;
      });
}

std::string Kept(const Function& function, const Frame& data) {
  return InEachLayout(
      function, data, [](const FittedTransform& fitted, Layout) {
        std::string text;
        for (const auto& [name, node] : fitted.internal_fitted().kept) {
          absl::StrAppend(&text, name, ":");
          for (const Array& array : *fitted.Kept(name))
            absl::StrAppend(&text, " ", ToString(array));
          text += "\n";
        }
        return text;
      });
}

}  // namespace penstock::analysis::testing
