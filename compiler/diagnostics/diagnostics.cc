#include "penstock/compiler/diagnostics/diagnostics.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

namespace penstock {
namespace {

std::string_view SeverityName(Severity severity) {
  switch (severity) {
    case Severity::kNote:
      return "note";
    case Severity::kWarning:
      return "warning";
    case Severity::kError:
      break;
  }
  return "error";
}

std::string Prefix(const Location& location) {
  return location.file.empty() ? "" : location.ToString() + ": ";
}

}  // namespace

std::string Location::ToString() const {
  if (line == 0) return file;
  if (column == 0) return absl::StrCat(file, ":", line);
  return absl::StrCat(file, ":", line, ":", column);
}

Diagnostic& Diagnostic::AddNote(std::string text) {
  return AddNote({}, std::move(text));
}

Diagnostic& Diagnostic::AddNote(Location place, std::string text) {
  if (!text.empty()) notes.push_back({std::move(place), std::move(text)});
  return *this;
}

std::string Diagnostic::ToString() const {
  std::string text = absl::StrCat(Prefix(location), SeverityName(severity),
                                  ": ", message, "\n");
  for (const Note& note : notes) {
    absl::StrAppend(&text, "  ", Prefix(note.location), "note: ", note.message,
                    "\n");
  }
  return text;
}

Diagnostic& Diagnostics::Error(Location location, std::string message) {
  return Add({Severity::kError, std::move(location), std::move(message)});
}

Diagnostic& Diagnostics::Warning(Location location, std::string message) {
  return Add({Severity::kWarning, std::move(location), std::move(message)});
}

Diagnostic& Diagnostics::Note(Location location, std::string message) {
  return Add({Severity::kNote, std::move(location), std::move(message)});
}

Diagnostic& Diagnostics::Add(Diagnostic diagnostic) {
  if (diagnostic.severity == Severity::kError) ++error_count_;
  return diagnostics_.emplace_back(std::move(diagnostic));
}

std::vector<Diagnostic> Diagnostics::Sorted(Severity least) const {
  std::vector<Diagnostic> sorted;
  for (const Diagnostic& diagnostic : diagnostics_) {
    if (diagnostic.severity >= least) sorted.push_back(diagnostic);
  }
  std::ranges::stable_sort(sorted, {}, [](const Diagnostic& d) {
    return std::tie(d.location.file, d.location.line, d.location.column,
                    d.message);
  });
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  return sorted;
}

std::string Diagnostics::ToString(Severity least) const {
  std::string text;
  for (const Diagnostic& diagnostic : Sorted(least)) {
    text += diagnostic.ToString();
  }
  return text;
}

}  // namespace penstock
