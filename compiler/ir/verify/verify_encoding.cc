#include <cmath>
#include <cstddef>
#include <string_view>
#include <variant>

#include "penstock/compiler/ir/internal/walk.h"
#include "penstock/compiler/ir/verify/verification.h"
#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::ir::internal {
namespace {

using ::penstock::internal::IsUtf8;

class EncodingChecker final : public Visitor {
 public:
  explicit EncodingChecker(Reporter& report) : report_(report) {}

  void Open(Collection collection) override {
    NextValue();
    if (path_.steps.size() == kMaxYamlDepth - 1) {
      report_.Error(path_, "a value nests too deep for a file, whose limit is ",
                    kMaxYamlDepth, " levels");
    }
    path_.steps.push_back(collection == Collection::kList ? Path::Step(-1)
                                                          : Path::Step(""));
  }
  void Close() override { path_.steps.pop_back(); }
  void Key(std::string_view key) override {
    if (!IsUtf8(key)) report_.Error(path_, "a name is not UTF-8");
    path_.steps.back() = key;
  }
  void String(std::string_view text) override {
    NextValue();
    if (!IsUtf8(text)) {
      report_.Error(path_, "the text of ", Quoted(LastKey()), " is not UTF-8");
    }
  }
  void Double(double value) override {
    NextValue();
    if (!std::isfinite(value)) {
      report_.Error(path_, Quoted(LastKey()), " holds ", value,
                    ", but the IR's numbers are finite");
    }
  }
  void Token(std::string_view) override { NextValue(); }

 private:
  void NextValue() {
    if (path_.steps.empty()) return;
    if (int* index = std::get_if<int>(&path_.steps.back())) ++*index;
  }
  std::string_view LastKey() const {
    std::string_view last;
    for (const Path::Step& step : path_.steps) {
      if (const auto* key = std::get_if<std::string_view>(&step)) last = *key;
    }
    return last;
  }

  Reporter& report_;
  Path path_;
};

}  // namespace

void VerifyEncoding(const Document& document, Reporter& report) {
  EncodingChecker checker(report);
  WalkPipeline(document, checker);
  WalkPlatform(document, checker);
}

}  // namespace penstock::ir::internal
