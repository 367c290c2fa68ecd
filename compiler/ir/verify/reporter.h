// Turns a place in a Document into a diagnostic. Names and lines are looked up
// only when there is something to report.

#ifndef PENSTOCK_COMPILER_IR_VERIFY_REPORTER_H_
#define PENSTOCK_COMPILER_IR_VERIFY_REPORTER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/source_map.h"

namespace penstock::ir::internal {

// A SourceMap path, such as `Path() / "root" / "dag"`. It does not own its
// text.
struct Path {
  using Step = std::variant<std::string_view, int>;

  Path operator/(Step step) const {
    Path longer = *this;
    longer.steps.push_back(step);
    return longer;
  }

  absl::InlinedVector<Step, 10> steps;
};

class Reporter {
 public:
  Reporter(Diagnostics& diagnostics, const SourceMap* source_map)
      : diagnostics_(diagnostics), source_map_(source_map) {}

  // The message starts with the task, component or executor that `path` is in.
  template <typename... Parts>
  Diagnostic& Error(const Path& path, const Parts&... parts) {
    return Add(Severity::kError, path, absl::StrCat(parts...));
  }
  template <typename... Parts>
  Diagnostic& Warning(const Path& path, const Parts&... parts) {
    return Add(Severity::kWarning, path, absl::StrCat(parts...));
  }

  // Adds a warning of what open-source Kubeflow cannot run.
  template <typename... Parts>
  void RuleOutCluster(const Path& path, const Parts&... parts) {
    Warning(path, parts...).rules_out_cluster = true;
  }

  // Reports that `name` is not a key of `map`: "<what> 'name'".
  template <typename Map>
  void Unknown(const Path& path, std::string_view what, std::string_view name,
               const Map& map) {
    Error(path, what, " ", Quoted(name)).AddNote(Suggest(name, map));
  }

  template <typename Map>
  std::string Suggest(std::string_view name, const Map& map) {
    if (map.size() > comparisons_left_) return "";
    comparisons_left_ -= map.size();
    std::vector<std::string> choices;
    for (const auto& [key, value] : map) choices.emplace_back(key);
    return Closest(name, std::move(choices));
  }

  Location Find(const Path& path) const;

 private:
  Diagnostic& Add(Severity severity, const Path& path,
                  std::string_view message);
  static std::string Closest(std::string_view name,
                             std::vector<std::string> choices);

  Diagnostics& diagnostics_;
  const SourceMap* source_map_;
  // Keeps many errors in a large DAG from taking quadratic time.
  size_t comparisons_left_ = 500'000;
};

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_VERIFY_REPORTER_H_
