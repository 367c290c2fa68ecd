#include "penstock/compiler/ir/writer.h"

#include <cmath>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/internal/spelling.h"
#include "penstock/compiler/ir/internal/walk.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"

namespace penstock::ir {
namespace {

// YAML looks at most 1,024 characters ahead for the colon after a key.
constexpr size_t kMaxSimpleKeyBytes = 1000;
// A piece of this size is still in the processor's cache when it is written.
constexpr size_t kPieceBytes = 128 << 10;

class Emitter : public internal::Visitor {
 public:
  void Double(double value) final {
    if (std::isnan(value)) return String("NaN");
    if (std::isinf(value)) return String(value > 0 ? "Infinity" : "-Infinity");
    std::string digits;
    internal::AppendDouble(value, digits);
    Token(digits);
  }
};

class YamlEmitter final : public Emitter {
 public:
  // `take` gets the text piece by piece.
  explicit YamlEmitter(std::function<void(std::string_view)> take)
      : take_(std::move(take)) {}

  void Emit(const Document& document) && {
    internal::WalkPipeline(document, *this);
    if (!document.platform.platforms().empty()) {
      out_ += "---\n";
      internal::WalkPlatform(document, *this);
    }
    take_(out_);
  }

  void Open(Collection collection) override {
    if (open_.empty()) return open_.push_back({collection, 0});
    const Level parent = open_.back();
    int indent = parent.indent + 2;
    if (parent.collection == Collection::kList) {
      StartValue();
      line_started_ = true;
    } else {
      out_ += '\n';
      if (collection == Collection::kList) indent = parent.indent;
    }
    open_.push_back({collection, indent});
  }
  void Close() override {
    open_.pop_back();
    if (out_.size() < kPieceBytes) return;
    take_(out_);
    out_.clear();
  }

  void Key(std::string_view key) override {
    StartLine();
    const size_t start = out_.size();
    internal::AppendYamlString(key, out_);
    if (out_.size() - start > kMaxSimpleKeyBytes) {
      out_.insert(start, "? ");
      out_ += '\n';
      StartLine();
    }
    out_ += ':';
  }

  void String(std::string_view text) override {
    StartValue();
    if (!internal::AppendYamlBlock(text, open_.back().indent, out_)) {
      internal::AppendYamlString(text, out_);
    }
    out_ += '\n';
  }
  void Token(std::string_view token) override {
    StartValue();
    out_.append(token) += '\n';
  }

 private:
  struct Level {
    Collection collection;
    int indent;
  };

  void StartLine() {
    if (!line_started_) out_.append(open_.back().indent, ' ');
    line_started_ = false;
  }
  void StartValue() {
    if (open_.back().collection == Collection::kList) {
      StartLine();
      out_ += '-';
    }
    out_ += ' ';
  }

  const std::function<void(std::string_view)> take_;
  std::string out_;
  std::vector<Level> open_;
  // Whether the dash of a list item has started the current line.
  bool line_started_ = false;
};

class JsonEmitter final : public Emitter {
 public:
  explicit JsonEmitter(std::string& out) : out_(out) {}

  void Open(Collection collection) override {
    Token(collection == Collection::kList ? "[" : "{");
    closers_ += collection == Collection::kList ? ']' : '}';
    first_ = true;
  }
  void Close() override {
    const char closer = closers_.back();
    closers_.pop_back();
    NewLine();
    out_ += closer;
  }
  void Key(std::string_view key) override {
    NextMember();
    internal::AppendJsonString(key, out_);
    out_ += ": ";
  }
  void String(std::string_view text) override {
    if (closers_.ends_with(']')) NextMember();
    internal::AppendJsonString(text, out_);
  }
  void Token(std::string_view token) override {
    if (closers_.ends_with(']')) NextMember();
    out_ += token;
  }

 private:
  void NextMember() {
    if (!first_) out_ += ',';
    first_ = false;
    NewLine();
  }
  void NewLine() { out_.append("\n").append(2 * closers_.size(), ' '); }

  std::string& out_;
  std::string closers_;
  bool first_ = true;
};

absl::Status WriteYaml(const Document& document, const std::string& path) {
  return penstock::internal::WriteOutputInPieces(
      path, [&](const penstock::internal::AppendFunction& append) {
        absl::Status status;
        YamlEmitter([&](std::string_view piece) {
          if (status.ok()) status = append(piece);
        }).Emit(document);
        return penstock::internal::At(path, status);
      });
}

}  // namespace

std::string ToYaml(const Document& document) {
  std::string text;
  YamlEmitter([&](std::string_view piece) { text += piece; }).Emit(document);
  return text;
}

absl::StatusOr<std::string> ToJson(const Document& document) {
  if (!document.platform.platforms().empty()) {
    return absl::InvalidArgumentError(
        "a JSON file has no place for the pipeline's platform settings; write "
        "YAML instead");
  }
  std::string text;
  JsonEmitter emitter(text);
  internal::WalkPipeline(document, emitter);
  text += '\n';
  return text;
}

absl::Status WriteDocument(const Document& document, const std::string& path) {
  const bool is_json = absl::EndsWithIgnoreCase(path, ".json");
  if (absl::EndsWithIgnoreCase(path, ".yaml") ||
      absl::EndsWithIgnoreCase(path, ".yml") ||
      (!is_json && penstock::internal::IsStream(path))) {
    return WriteYaml(document, path);
  }
  if (!is_json) {
    return absl::InvalidArgumentError(
        path + ": the name of an IR file must end in .yaml, .yml or .json");
  }
  const absl::StatusOr<std::string> text = ToJson(document);
  if (!text.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": ", text.status().message()));
  }
  return penstock::internal::WriteOutput(path, *text);
}

}  // namespace penstock::ir
