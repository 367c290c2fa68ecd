// The JSON form of a Document as a series of events, with keys in sorted order.

#ifndef PENSTOCK_COMPILER_IR_INTERNAL_WALK_H_
#define PENSTOCK_COMPILER_IR_INTERNAL_WALK_H_

#include <string_view>

#include "penstock/compiler/ir/document.h"

namespace penstock::ir::internal {

// The text of a key lives as long as the document; other text, for the call.
class Visitor {
 public:
  enum class Collection { kList, kMap };

  virtual ~Visitor() = default;

  // A collection with something in it.
  virtual void Open(Collection collection) = 0;
  virtual void Close() = 0;
  virtual void Key(std::string_view key) = 0;

  virtual void String(std::string_view text) = 0;
  virtual void Double(double value) = 0;
  // What JSON and YAML spell alike: an integer, true, false, null, [] or {}.
  virtual void Token(std::string_view token) = 0;
};

// The first document of a file, with the executors, and the second.
void WalkPipeline(const Document& document, Visitor& visitor);
void WalkPlatform(const Document& document, Visitor& visitor);

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_INTERNAL_WALK_H_
