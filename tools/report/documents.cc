#include "penstock/tools/report/documents.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/files.h"
#include "penstock/tools/report/classification.h"
#include "penstock/tools/report/markdown.h"
#include "re2/re2.h"

namespace penstock::report {
namespace {

using Json = nlohmann::json;
using Rows = std::vector<std::vector<std::string>>;

constexpr size_t kMaxFileBytes = size_t{4} << 20;
constexpr size_t kMaxMarkdownBytes = size_t{256} << 10;
constexpr size_t kMaxViewers = 20;
constexpr size_t kMaxRows = 200;
constexpr size_t kMaxColumns = 50;
constexpr size_t kMaxCellBytes = 200;

// This matches one cell of CSV. Arrow's reader is not used, since every
// pipeline program would then have to load it.
constexpr LazyRE2 kCsvCell = {
    R"re((?:"((?:[^"]|"")*)"|([^",\n][^,\n]*|))(,|\n|$))re", RE2::Latin1};

std::string PlainLines(std::string_view text) {
  return absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"),
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::string Read(const std::string& path) {
  // Symbolic links are not followed, since one could bring any file of this
  // machine into a page that gets shared.
  if (!is_regular_file(std::filesystem::symlink_status(path))) {
    throw std::runtime_error("it is not a plain file on this machine");
  }
  const auto text = internal::ReadFile(path, kMaxFileBytes);
  if (!text.ok()) {
    throw std::runtime_error(std::string(text.status().message()));
  }
  return PlainLines(*text);
}

View HtmlView(std::string_view html) {
  // The frame inherits the page's policy, which lets it load nothing.
  return {"HTML", Html(R"(<iframe sandbox="" srcdoc="{}"></iframe>)", html),
          true};
}

View MarkdownView(std::string_view text) {
  return {"Markdown", Markdown(Clip(text, kMaxMarkdownBytes))};
}

Rows ParseCsv(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  Rows rows;
  std::string quoted;
  std::string bare;
  std::string end = text.empty() ? "" : "\n";
  while (!end.empty()) {
    if (end == "\n") {
      text = absl::StripLeadingAsciiWhitespace(text);  // Blank lines too.
      rows.emplace_back();
    }
    if (!RE2::Consume(&text, *kCsvCell, &quoted, &bare, &end)) {
      throw std::runtime_error(
          absl::StrCat("row ", rows.size(), " has a stray quote"));
    }
    rows.back().emplace_back(absl::StripAsciiWhitespace(
        absl::StrReplaceAll(quoted, {{"\"\"", "\""}}) + bare));
  }
  return rows;
}

double CellNumber(const std::string& cell) {
  double number = 0;
  if (absl::SimpleAtod(cell, &number)) return number;
  throw std::runtime_error(absl::StrCat("'", cell, "' is not a number"));
}

std::string Name(const Json& name) {
  return name.is_number() ? name.dump() : name.get<std::string>();
}

Html CsvTableRow(Markup cell, const std::vector<std::string>& cells) {
  Html row;
  for (size_t i = 0; i < std::min(cells.size(), kMaxColumns); ++i) {
    row.Add(cell, Clip(cells[i], kMaxCellBytes));
  }
  if (cells.size() > kMaxColumns) row.Add(cell, "…");
  return row;
}

View TableView(const Json& viewer, const Rows& rows) {
  std::vector<std::string> header;
  for (const Json& name : viewer.at("header")) header.push_back(Name(name));
  Html html(R"(<table class="cells"><tr class="head">{})",
            CsvTableRow("<th>{}", header));
  for (size_t i = 0; i < std::min(rows.size(), kMaxRows); ++i) {
    html.Add("<tr>{}", CsvTableRow("<td>{}", rows[i]));
  }
  html.Add("</table>");
  if (rows.size() > kMaxRows) {
    html.Add("<small>and {} more rows</small>", rows.size() - kMaxRows);
  }
  return {"table", html, header.size() > 5};
}

View CsvMatrixView(const Json& viewer, const Rows& rows) {
  std::vector<std::string> classes;
  std::map<std::string, size_t> indices;
  for (const Json& label : viewer.at("labels")) {
    indices[Name(label)] = classes.size();
    classes.push_back(Name(label));
  }
  Confusion counts;
  for (const std::vector<std::string>& row : rows) {
    if (row.size() != 3 || !indices.contains(row[0]) ||
        !indices.contains(row[1])) {
      throw std::runtime_error("a row is not two of its labels and a count");
    }
    counts[{indices[row[0]], indices[row[1]]}] = CellNumber(row[2]);
  }
  return {"confusion matrix", ConfusionMatrix(classes, counts)};
}

View CsvRocView(const Json& viewer, const Rows& rows) {
  std::map<std::string, size_t> columns;
  size_t count = 0;
  for (const Json& column : viewer.at("schema")) {
    columns[Name(column.at("name"))] = count++;
  }
  if (!columns.contains("fpr") || !columns.contains("tpr")) {
    throw std::runtime_error("its schema lacks 'fpr' or 'tpr'");
  }
  std::vector<ChartPoint> points;
  for (const std::vector<std::string>& row : rows) {
    if (row.size() < count) throw std::runtime_error("a row lacks a column");
    points.push_back(
        {CellNumber(row[columns["fpr"]]), CellNumber(row[columns["tpr"]])});
  }
  return {"ROC curve", RocCurve(points)};
}

View ViewerView(const Page& page, const Json& viewer) {
  const auto type = viewer.at("type").get<std::string>();
  std::string source = viewer.at("source").get<std::string>();
  if (type == "tensorboard") {
    return {
        .title = "TensorBoard",
        .content = Html("<code>{}</code>", Clip(page.ShortUri(source), 2000)),
        .is_note = true};
  }
  if (viewer.contains("storage") && viewer["storage"] == "inline") {
    source = PlainLines(source);
  } else if (page.Producer(source) != nullptr) {
    source = Read(source);
  } else {
    throw std::runtime_error(absl::StrCat(
        "its source is neither inline nor an artifact of this run: ", source));
  }
  if (type == "web-app") return HtmlView(source);
  if (type == "markdown") return MarkdownView(source);
  if (type == "table") return TableView(viewer, ParseCsv(source));
  if (type == "confusion_matrix")
    return CsvMatrixView(viewer, ParseCsv(source));
  if (type == "roc") return CsvRocView(viewer, ParseCsv(source));
  throw std::runtime_error(absl::StrCat("its type '", type, "' is unknown"));
}

}  // namespace

View HtmlFile(const std::string& path) { return HtmlView(Read(path)); }

View MarkdownFile(const std::string& path) { return MarkdownView(Read(path)); }

std::vector<View> ViewersFile(const Page& page, const std::string& path) {
  const Json file = Json::parse(Read(path));
  const Json& viewers = file.at("outputs");
  std::vector<View> views;
  for (const Json& viewer : viewers) {
    if (views.size() == kMaxViewers) {
      views.push_back(Note(
          absl::StrCat("and ", viewers.size() - kMaxViewers, " more viewers")));
      break;
    }
    try {
      views.push_back(ViewerView(page, viewer));
    } catch (const std::exception& error) {
      views.push_back(Note(absl::StrCat("Viewer ", views.size() + 1,
                                        " is not shown: ", error.what())));
    }
  }
  return views;
}

}  // namespace penstock::report
