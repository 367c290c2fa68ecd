#include "penstock/compiler/diagnostics/diagnostics.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace penstock {
namespace {

constexpr size_t kMaxQuotedBytes = 120;
constexpr size_t kMaxListedChoices = 8;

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

// Levenshtein distance, without regard to letter case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = std::exchange(row[0], i + 1);
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same = absl::ascii_tolower(a[i]) == absl::ascii_tolower(b[j]);
      const size_t best =
          std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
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

std::string Quoted(std::string_view text) {
  size_t length = std::min(text.size(), kMaxQuotedBytes);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) {
    --length;  // Not in the middle of a UTF-8 character.
  }
  std::string quoted = "'";
  for (const char c : text.substr(0, length)) {
    quoted +=
        absl::ascii_iscntrl(c) ? absl::CHexEscape({&c, 1}) : std::string(1, c);
  }
  return quoted + (length < text.size() ? "...'" : "'");
}

std::string DidYouMean(std::string_view name,
                       const std::vector<std::string>& choices) {
  name = name.substr(0, kMaxQuotedBytes);
  const std::string* closest = nullptr;
  size_t bound = std::max<size_t>(2, name.size() / 3) + 1;
  for (const std::string& choice : choices) {
    if (choice.size() > name.size() + bound) continue;
    const size_t distance = EditDistance(name, choice);
    if (distance < std::min(bound, choice.size())) {
      bound = distance;
      closest = &choice;
    }
  }
  if (closest != nullptr) {
    return absl::StrCat("did you mean ", Quoted(*closest), "?");
  }
  if (choices.empty() || choices.size() > kMaxListedChoices) return "";
  return "the choices are " +
         absl::StrJoin(choices, ", ", [](std::string* out, const auto& choice) {
           *out += Quoted(choice);
         });
}

}  // namespace penstock
