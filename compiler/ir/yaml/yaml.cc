#include "penstock/compiler/ir/yaml/yaml.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/yaml/builder.h"
#include "penstock/sdk/base/utf8.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/exceptions.h"
#include "yaml-cpp/parser.h"

namespace penstock::ir {
namespace {

using ::penstock::internal::ValidUtf8Bytes;

using internal::YamlBuilder;
using internal::YamlRefusal;
using Kind = YamlNode::Kind;
using nlohmann::json;

// yaml-cpp scans all open brackets before it reports the first, so the builder
// would refuse a deep nest only after a long time. A quick count refuses it
// sooner, with a limit so high that no brackets inside strings reach it.
constexpr int kMaxOpenBrackets = 100'000;

YamlRefusal RefusalAt(std::string_view text, size_t offset,
                      std::string message) {
  const std::string_view before = text.substr(0, offset);
  return {static_cast<int>(std::ranges::count(before, '\n')) + 1,
          static_cast<int>(offset - before.rfind('\n')), std::move(message)};
}

// The text as UTF-8 with LF line ends and no byte order mark.
std::string Normalize(std::string_view raw) {
  if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF") ||
      absl::StrContains(raw.substr(0, 2), '\0')) {
    throw YamlRefusal{1, 1, "the file is UTF-16 or binary; save it as UTF-8"};
  }
  std::string text = absl::StrReplaceAll(absl::StripPrefix(raw, "\xEF\xBB\xBF"),
                                         {{"\r\n", "\n"}, {"\r", "\n"}});
  const size_t valid = ValidUtf8Bytes(text);
  for (size_t i = 0; i < valid; ++i) {
    const unsigned char c = text[i];
    if (c < ' ' && c != '\n' && c != '\t') {
      throw RefusalAt(text, i,
                      "stray control character " + Quoted({&text[i], 1}));
    }
  }
  if (valid < text.size()) {
    throw RefusalAt(text, valid, "this is not UTF-8; save the file as UTF-8");
  }
  return text;
}

// JSON has its own parser, which is faster and knows surrogate pairs. That
// gives no places, so a cursor follows it from token to token.
class JsonEvents final : public json::json_sax_t {
 public:
  JsonEvents(std::string_view text, YamlBuilder& builder)
      : text_(text), builder_(builder) {}

  bool null() override { return Bare(Kind::kNull); }
  bool boolean(bool) override { return Bare(Kind::kScalar); }
  bool number_integer(number_integer_t) override { return Bare(Kind::kScalar); }
  bool number_unsigned(number_unsigned_t) override {
    return Bare(Kind::kScalar);
  }
  bool number_float(double, const std::string&) override {
    return Bare(Kind::kScalar);
  }
  bool key(std::string& value) override { return string(value); }
  bool string(std::string& value) override {
    YamlNode node = Next(Kind::kScalar);
    node.text = value;
    node.quoted = true;
    for (++at_; text_[at_] != '"'; ++at_) at_ += text_[at_] == '\\';
    ++at_;
    builder_.Add(std::move(node));
    return true;
  }
  bool start_object(size_t) override { return Open(Kind::kMap); }
  bool start_array(size_t) override { return Open(Kind::kList); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool binary(binary_t&) override { return false; }
  bool parse_error(size_t, const std::string&,
                   const json::exception&) override {
    return false;
  }

 private:
  // Moves to the next token, and gives a node with its place.
  YamlNode Next(Kind kind) {
    for (; absl::StrContains(" \t\n,:", text_[at_]); ++at_) {
      if (text_[at_] == '\n') {
        ++line_;
        line_start_ = at_ + 1;
      }
    }
    return {.kind = kind,
            .line = line_,
            .column = static_cast<int>(at_ - line_start_) + 1};
  }
  bool Bare(Kind kind) {
    YamlNode node = Next(kind);
    node.text = text_.substr(at_, text_.find_first_of(" \t\n,]}", at_) - at_);
    at_ += node.text.size();
    builder_.Add(std::move(node));
    return true;
  }
  bool Open(Kind kind) {
    builder_.Open(Next(kind));
    ++at_;
    return true;
  }
  bool Close() {
    Next(Kind::kNull);
    ++at_;
    builder_.Close();
    return true;
  }

  std::string_view text_;
  YamlBuilder& builder_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  int line_ = 1;
};

class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(std::string_view text, YamlBuilder& builder)
      : text_(text), builder_(builder) {}

  // yaml-cpp starts a new document wherever text does not fit the last one.
  void OnDocumentStart(const YAML::Mark& mark) override {
    const size_t at = mark.pos;
    if (document_start_ && !text_.substr(at).starts_with("---") &&
        !absl::StrContains(
            text_.substr(*document_start_, at - *document_start_), "\n...")) {
      throw YamlRefusal{mark.line + 1, mark.column + 1,
                        "this does not continue what is above it; check the "
                        "indentation, or start a new document with '---'"};
    }
    document_start_ = at;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    YamlNode node = Node(Kind::kNull, mark, "?");
    node.text = NullSpelling(text_.substr(mark.pos));
    builder_.Add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.AddAlias(anchor, mark.line + 1, mark.column + 1);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag,
                YAML::anchor_t anchor, const std::string& value) override {
    YamlNode node =
        Node(tag.ends_with(":null") ? Kind::kNull : Kind::kScalar, mark, tag);
    node.quoted = tag == "!" || tag.ends_with(":str");
    // yaml-cpp decodes the escapes \N and \_ to Latin-1.
    for (std::string_view rest = value; !rest.empty();) {
      const size_t valid = ValidUtf8Bytes(rest);
      node.text += rest.substr(0, valid);
      if (valid == rest.size()) break;
      node.text += {'\xC2', rest[valid]};
      rest.remove_prefix(valid + 1);
    }
    builder_.Add(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag,
                       YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    builder_.Open(Node(Kind::kList, mark, tag), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag,
                  YAML::anchor_t anchor, YAML::EmitterStyle::value) override {
    builder_.Open(Node(Kind::kMap, mark, tag), anchor);
  }
  void OnSequenceEnd() override { builder_.Close(); }
  void OnMapEnd() override { builder_.Close(); }

 private:
  static YamlNode Node(Kind kind, const YAML::Mark& mark,
                       std::string_view tag) {
    static constexpr std::string_view kTypes[] = {
        "str", "int", "float", "bool", "null", "map", "seq", "timestamp"};
    const bool standard = absl::ConsumePrefix(&tag, "tag:yaml.org,2002:");
    if (standard ? std::ranges::count(kTypes, tag) == 0 : tag.size() > 1) {
      throw YamlRefusal{mark.line + 1, mark.column + 1,
                        "unknown tag " + Quoted(tag) +
                            "; text that starts with '!' needs quotes"};
    }
    return {.kind = kind, .line = mark.line + 1, .column = mark.column + 1};
  }

  // For a value that is left out, `rest` starts at the next token.
  std::string_view NullSpelling(std::string_view rest) const {
    if (rest.starts_with('&')) {
      rest.remove_prefix(std::min(rest.size(), rest.find_first_of(" \t\n,]}")));
      rest = absl::StripLeadingAsciiWhitespace(rest);
    }
    for (const std::string_view word : {"~", "null", "Null", "NULL"}) {
      if (!absl::ConsumePrefix(&rest, word)) continue;
      const size_t next = rest.find_first_not_of(" \t");
      const bool ends =
          next == rest.npos || absl::StrContains("\n#,]}", rest[next]);
      return ends || builder_.ExpectsKey() ? word : "";
    }
    return "";
  }

  std::string_view text_;
  YamlBuilder& builder_;
  std::optional<size_t> document_start_;
};

// Refuses a first line that is plain text, for a file that did not parse as one
// document. Parsers stumble only lines later, at the first key.
void RefuseTitle(std::string_view text) {
  int number = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (absl::StrContains("-[{\"'%&!?|>", line[0]) || line.ends_with(':') ||
        absl::StrContains(line, ": ") || absl::StrContains(line, ":\t")) {
      return;
    }
    throw YamlRefusal{
        number, 1,
        absl::StrCat("stray text ", Quoted(line),
                     " above the content is not 'key: value'; if "
                     "it is a title, delete it or start it with '#'")};
  }
}

YamlRefusal Explain(std::string_view text, const YAML::Exception& error) {
  const size_t at = std::min<size_t>(std::max(error.mark.pos, 0), text.size());
  const size_t line_start = text.substr(0, at).rfind('\n') + 1;
  const size_t indented = text.find_first_not_of(' ', line_start);
  if (indented != text.npos && text[indented] == '\t') {
    return RefusalAt(text, indented, "a tab cannot indent YAML; use spaces");
  }
  std::string cause = error.msg;
  if (cause == YAML::ErrorMsg::MAP_VALUE) {
    cause = "unexpected ':'; check the indentation, or put the text in quotes";
  } else if (cause == YAML::ErrorMsg::EOF_IN_SCALAR) {
    cause = "the file ends inside quotes";
  }
  return RefusalAt(text, at, "invalid YAML: " + cause);
}

void ParseAsYaml(std::string text, YamlBuilder& builder) {
  int brackets = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ']' || text[i] == '}') brackets = std::max(brackets - 1, 0);
    if ((text[i] == '[' || text[i] == '{') && ++brackets > kMaxOpenBrackets) {
      const YamlRefusal place = RefusalAt(text, i, "");
      throw internal::TooDeep(place.line, place.column);
    }
  }
  // yaml-cpp overlooks an unclosed quote if the last line is blank.
  if (const size_t last = text.find_last_not_of(" \t");
      last != text.npos && text[last] == '\n') {
    text.replace(last + 1, text.npos, "#");
  }
  std::istringstream stream(text);
  YamlEvents events(text, builder);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    RefuseTitle(text);
    throw Explain(text, error);
  } catch (const YamlRefusal&) {
    RefuseTitle(text);
    throw;
  }
  if (builder.documents().size() > 1) RefuseTitle(text);
}

}  // namespace

const YamlNode* YamlNode::Find(std::string_view key) const {
  for (const YamlEntry& entry : entries) {
    if (entry.key.text == key) return &entry.value;
  }
  return nullptr;
}

std::optional<std::vector<YamlNode>> ParseYaml(std::string_view text,
                                               const std::string& file,
                                               Diagnostics& diagnostics) {
  const int errors = diagnostics.error_count();
  YamlBuilder builder(text.size(), file, diagnostics);
  try {
    std::string clean = Normalize(text);
    if (json::accept(clean)) {
      JsonEvents events(clean, builder);
      json::sax_parse(clean, &events);
    } else {
      ParseAsYaml(std::move(clean), builder);
    }
  } catch (const YamlRefusal& refusal) {
    diagnostics.Error({file, refusal.line, refusal.column}, refusal.message);
  }
  if (diagnostics.error_count() > errors) return std::nullopt;
  return std::move(builder.documents());
}

}  // namespace penstock::ir
