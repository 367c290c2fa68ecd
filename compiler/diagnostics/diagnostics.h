// Mistakes in a pipeline or a file, as data. This header also offers Quoted
// and DidYouMean, with which to word them.

#ifndef PENSTOCK_COMPILER_DIAGNOSTICS_DIAGNOSTICS_H_
#define PENSTOCK_COMPILER_DIAGNOSTICS_DIAGNOSTICS_H_

#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/base/quoting.h"  // IWYU pragma: export

namespace penstock {

// A place in a file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  // "file:line:column", without the parts that are unknown.
  std::string ToString() const;
  bool operator==(const Location&) const = default;
};

enum class Severity {
  kNote,     // May go wrong on a cluster, depending on the data.
  kWarning,  // Will go wrong on a cluster, or is unlikely to be meant.
  kError,    // There is no result.
};

struct Diagnostic {
  // A way out, or a second place that is part of the mistake.
  struct Note {
    Location location;
    std::string message;
    bool operator==(const Note&) const = default;
  };

  Severity severity = Severity::kError;
  Location location;
  std::string message;
  std::vector<Note> notes;
  // Whether it reports a fault of Penstock, and no mistake of the user.
  bool is_internal = false;
  // Whether it is a warning that a cluster is sure to refuse the pipeline or to
  // run it wrongly. `submit` sends no such pipeline.
  bool rules_out_cluster = false;

  // An empty message adds nothing, so DidYouMean() can be passed as it is.
  Diagnostic& AddNote(std::string text);
  Diagnostic& AddNote(Location place, std::string text);

  // "file:line:column: error: message\n", then an indented line for each note.
  std::string ToString() const;
  bool operator==(const Diagnostic&) const = default;
};

// Collects diagnostics. Not thread-safe. The references that it returns are
// valid until the next diagnostic is added.
class Diagnostics {
 public:
  Diagnostic& Error(Location location, std::string message);
  Diagnostic& Warning(Location location, std::string message);
  Diagnostic& Note(Location location, std::string message);
  Diagnostic& Add(Diagnostic diagnostic);

  int error_count() const { return error_count_; }
  bool has_errors() const { return error_count_ > 0; }

  // Those at least as severe as `least`, in source order, each once.
  std::vector<Diagnostic> Sorted(Severity least = Severity::kNote) const;
  std::string ToString(Severity least = Severity::kNote) const;

 private:
  std::vector<Diagnostic> diagnostics_;
  int error_count_ = 0;
};

}  // namespace penstock

#endif  // PENSTOCK_COMPILER_DIAGNOSTICS_DIAGNOSTICS_H_
