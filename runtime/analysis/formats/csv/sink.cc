// Writes CSV that CsvFile() reads back to the same values.

#include "penstock/runtime/analysis/formats/sink.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "arrow/io/interfaces.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/csv/json_lists.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {
namespace {

// Appends a text, in quotes if its characters need them or if it would be read
// back as a null.
void AppendCell(std::string_view text, char separator, std::string& out) {
  static const auto& nulls = *new auto(CsvOptions().nulls);
  const std::string_view bare = absl::StripAsciiWhitespace(text);
  const auto special = [&](char c) {
    return c == separator || c == '"' || c == '\r' || c == '\n';
  };
  if (!bare.empty() && std::ranges::none_of(text, special) &&
      std::ranges::find(nulls, bare) == nulls.end()) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

// A number has the fewest digits that give it back.
void AppendValue(const Cells& cells, Kind kind, size_t index,
                 std::string& out) {
  std::array<char, 32> digits;
  const auto print = [&](auto value) {
    out.append(digits.begin(),
               std::to_chars(digits.begin(), digits.end(), value).ptr);
  };
  if (kind == Kind::kBoolean) {
    out += cells.values<uint8_t>()[index] ? "true" : "false";
  } else if (kind == Kind::kTime) {
    AppendIsoTime(cells.values<int64_t>()[index], out);
  } else if (kind == Kind::kInteger) {
    print(cells.values<int64_t>()[index]);
  } else if (std::isnan(cells.values<double>()[index])) {
    out += "nan";
  } else {
    print(cells.values<double>()[index]);
  }
}

void AppendList(const Cells& cells, Kind kind, size_t row, std::string& out) {
  out += '[';
  for (size_t i = cells.Begin(row); i < cells.End(row); ++i) {
    if (i > cells.Begin(row)) out += ',';
    if (!cells.Has(i)) {
      out += "null";
    } else if (kind == Kind::kText) {
      out += JsonString(cells.Text(i));
    } else {
      // JSON has no number for NaN or an infinity, and no times.
      const bool quoted =
          kind == Kind::kTime ||
          (kind == Kind::kNumber && !std::isfinite(cells.values<double>()[i]));
      if (quoted) out += '"';
      AppendValue(cells, kind, i, out);
      if (quoted) out += '"';
    }
  }
  out += ']';
}

struct CsvOutput {
  std::span<const Field> fields;
  char separator;
  arrow::io::OutputStream& file;
};

class CsvPiece : public Piece {
 public:
  explicit CsvPiece(const CsvOutput& output) : output_(output) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    for (size_t row = 0; row < columns[0]->rows; ++row) {
      const bool all_null = std::ranges::none_of(
          columns, [&](const Cells* cells) { return cells->HasRow(row); });
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!all_null) {
          Append(*columns[i], output_.fields[i].type, row);
        } else if (i == 0) {
          // Readers skip a row that is empty. Quotes would be an empty text.
          text_ += output_.fields[0].type == Type{Kind::kText} ? " " : "NA";
        }
        text_ += i + 1 < columns.size() ? output_.separator : '\n';
      }
    }
    return absl::OkStatus();
  }
  size_t bytes() const override { return text_.size(); }
  absl::Status Write() override { return FromArrow(output_.file.Write(text_)); }

 private:
  void Append(const Cells& cells, Type type, size_t row) {
    if (!cells.HasRow(row)) return;
    if (type.list) {
      list_.clear();
      AppendList(cells, type.kind, row, list_);
      AppendCell(list_, output_.separator, text_);
    } else if (type.kind == Kind::kText) {
      AppendCell(cells.Text(row), output_.separator, text_);
    } else {
      AppendValue(cells, type.kind, row, text_);
    }
  }

  const CsvOutput& output_;
  std::string text_;
  std::string list_;
};

class CsvWriter : public Sink {
 public:
  explicit CsvWriter(const CsvOutput& output) : output_(output) {}

  absl::Status Begin() override {
    std::string header;
    for (const Field& field : output_.fields) {
      AppendCell(field.name, output_.separator, header);
      header += output_.separator;
    }
    header.back() = '\n';
    return FromArrow(output_.file.Write(header));
  }
  absl::StatusOr<std::unique_ptr<Piece>> NewPiece() override {
    return std::make_unique<CsvPiece>(output_);
  }
  absl::Status End() override { return absl::OkStatus(); }

 private:
  CsvOutput output_;
};

}  // namespace

std::unique_ptr<Sink> CsvSink(std::span<const Field> fields, char separator,
                              arrow::io::OutputStream& file) {
  return std::make_unique<CsvWriter>(CsvOutput{fields, separator, file});
}

}  // namespace penstock::analysis::internal
