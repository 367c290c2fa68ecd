#include "penstock/tools/report/drawing/hidden_boxes.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "penstock/compiler/ir/connectors.h"

namespace penstock::graph {
namespace {

using Positions = std::set<int>;

class HiddenBoxRemover {
 public:
  explicit HiddenBoxRemover(Drawing boxes)
      : boxes_(std::move(boxes)), ends_(boxes_.size()) {}

  Drawing Run() && {
    shown_.push_back(std::move(boxes_[0]));
    // Each shown box first has the old positions of its children.
    for (int id = 0; std::cmp_less(id, shown_.size()); ++id) {
      Place(std::exchange(shown_[id].children, {}), id);
    }
    return std::move(shown_);
  }

 private:
  // A list of siblings, of which `next` is the first that is not yet placed.
  struct Level {
    // The hidden group that holds them, or -1.
    int group;
    std::vector<int> siblings;
    // What that group waits for.
    Positions before;
    size_t next = 0;
  };

  Positions Before(const Box& box, const Level& level) const {
    Positions before;
    for (const int earlier : box.after) {
      before.insert(ends_[earlier].begin(), ends_[earlier].end());
    }
    return before.empty() ? level.before : before;
  }

  // Returns the shown boxes with which the siblings end.
  Positions Ends(const Level& level) const {
    Positions ends;
    for (const int id : level.siblings) {
      ends.insert(ends_[id].begin(), ends_[id].end());
    }
    for (const int id : Positions(ends)) {
      for (const int earlier : shown_[id].after) ends.erase(earlier);
    }
    return ends.empty() ? level.before : ends;
  }

  void Place(std::vector<int> children, int parent) {
    std::vector<Level> levels = {{-1, std::move(children)}};
    while (!levels.empty()) {
      Level& level = levels.back();
      if (level.next == level.siblings.size()) {
        if (level.group >= 0) ends_[level.group] = Ends(level);
        levels.pop_back();
        continue;
      }
      const int id = level.siblings[level.next++];
      Box& box = boxes_[id];
      Positions before = Before(box, level);
      if (ir::IsHiddenTask(box.name)) {
        levels.push_back({id, std::move(box.children), std::move(before)});
        continue;
      }
      box.parent = parent;
      box.after.assign(before.begin(), before.end());
      const int position = static_cast<int>(shown_.size());
      ends_[id] = {position};
      shown_[parent].children.push_back(position);
      shown_.push_back(std::move(box));
    }
  }

  Drawing boxes_;
  Drawing shown_;
  // For each old box, the shown boxes that stand for it at an arrow's tail.
  std::vector<Positions> ends_;
};

}  // namespace

Drawing WithoutHiddenBoxes(Drawing boxes) {
  return HiddenBoxRemover(std::move(boxes)).Run();
}

}  // namespace penstock::graph
