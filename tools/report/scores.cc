#include "penstock/tools/report/scores.h"

#include <cstddef>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"

namespace penstock::report {

history::Fields ScoresOf(const Task& task) {
  history::Fields scores;
  if (task.is_added) return scores;
  for (const auto& [name, value] : task.outputs.parameters) {
    history::AddFields(name, value, scores);
  }
  for (const auto& [name, artifacts] : task.outputs.artifacts) {
    for (size_t i = 0; i < artifacts.items.size(); ++i) {
      const std::string port =
          artifacts.is_list ? absl::StrCat(name, "[", i, "]") : name;
      for (const auto& [key, value] : artifacts.items[i].metadata.items()) {
        if (value.is_number()) scores[absl::StrCat(port, ".", key)] = value;
      }
    }
  }
  std::erase_if(scores,
                [](const auto& score) { return !score.second.is_number(); });
  return scores;
}

}  // namespace penstock::report
