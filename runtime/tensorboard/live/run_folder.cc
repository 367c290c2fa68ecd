#include "penstock/runtime/tensorboard/live/run_folder.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::tensorboard::internal {
namespace {

using Json = nlohmann::json;

// A part of a path has at most 255 bytes, and a whole key of S3 at most 1,024.
constexpr size_t kMaxPartBytes = 120;

std::string Escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isalnum(byte) || byte >= 0x80 || c == '.' || c == '-' ||
        c == '_' || c == ' ') {
      result += c;
    } else {
      absl::StrAppend(&result, "%", absl::Hex(byte, absl::kZeroPad2));
    }
  }
  return result;
}

// A cluster makes a double of every number, so 1.0 and 1 must look alike.
std::string NumberText(double number) {
  if (std::trunc(number) == number && std::abs(number) < 0x1p62) {
    return absl::StrCat(static_cast<int64_t>(number));
  }
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), number,
                                std::chars_format::general)
                      .ptr};
}

std::string ValueText(const Json& value);

std::string MembersText(const Json& members) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : members.items()) {
    texts.push_back((members.is_object() ? Escaped(key) + "=" : "") +
                    ValueText(value));
  }
  return absl::StrJoin(texts, ",");
}

std::string ValueText(const Json& value) {
  if (value.is_number()) return NumberText(value.get<double>());
  if (value.is_object() && value.empty()) return "(=)";
  if (value.is_structured()) return absl::StrCat("(", MembersText(value), ")");
  if (!value.is_string()) return value.dump();
  // Quotes tell the text "1" from the number.
  const auto& text = value.get_ref<const std::string&>();
  const char* quote = text.empty() || Json::accept(text) ? "'" : "";
  return absl::StrCat(quote, Escaped(text), quote);
}

// Whether it is the item of a loop whose body takes an index.
bool HasIndex(const Json& item) {
  return item.size() == 2 && item.contains("item") && item.contains("index");
}

std::string ItemText(const std::string& label, const Json& item) {
  if (!item.is_object() || item.empty()) {
    return absl::StrCat(Escaped(label), "=", ValueText(item));
  }
  if (HasIndex(item)) {
    return absl::StrCat(ItemText(label, item["item"]),
                        ",index=", ValueText(item["index"]));
  }
  return MembersText(item);
}

// Makes escaped text one part of a path.
std::string Part(std::string text) {
  if (text.starts_with('.')) text.replace(0, 1, "%2e");
  if (text.size() <= kMaxPartBytes) return text;
  return absl::StrCat(penstock::internal::CutAtCharacter(text, kMaxPartBytes),
                      "~", penstock::internal::ShortDigest(text));
}

std::string LoopPart(const std::string& label, int loop, const Json& inputs) {
  const auto numbered =
      inputs.find(absl::StrCat(ir::kBoardNumberedPrefix, loop));
  if (numbered == inputs.end()) {
    return Part(
        ItemText(label, inputs.at(absl::StrCat(ir::kBoardItemPrefix, loop))));
  }
  std::string part = Part(ItemText(label, numbered->at("item")));
  if (const int earlier = numbered->at("repeat"); earlier > 0) {
    absl::StrAppend(&part, " (", earlier + 1, ")");
  }
  return part;
}

// Returns the item of a loop as its body sees it, or null if there is none.
const Json* FindItem(int loop, const Json& inputs) {
  auto item = inputs.find(absl::StrCat(ir::kBoardNumberedPrefix, loop));
  if (item != inputs.end()) return &item->at("item");
  item = inputs.find(absl::StrCat(ir::kBoardItemPrefix, loop));
  if (item == inputs.end()) return nullptr;
  return HasIndex(*item) ? &item->at("item") : &*item;
}

// Returns the name of an input that has the value `item`.
std::string LabelOf(const Json& item, const Json& inputs) {
  for (const auto& [name, value] : inputs.items()) {
    if (value == item && !name.starts_with(ir::kBoardInputPrefix)) return name;
  }
  return "item";
}

}  // namespace

bool IsBoardFolder(std::string_view name) {
  return name.starts_with(ir::kBoardFolder) &&
         std::ranges::all_of(
             name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

absl::StatusOr<std::string> RunFolder(std::string_view description,
                                      const Json& inputs) {
  try {
    const Json run = Json::parse(description);
    std::string path = run.at("board");
    if (!IsBoardFolder(path)) {
      return penstock::internal::Invalid("a board cannot have the folder '",
                                         Escaped(path), "'");
    }
    if (const std::string name = run.at("name"); !name.empty()) {
      absl::StrAppend(&path, "/", Part(Escaped(name)));
    }
    int loop = 0;
    for (const Json& label : run.at("labels")) {
      absl::StrAppend(&path, "/", LoopPart(label, ++loop, inputs));
    }
    return path;
  } catch (const Json::exception& error) {
    return penstock::internal::Invalid("cannot name the run on its board: ",
                                       error.what());
  }
}

std::string ItemsPath(const Json& inputs) {
  std::vector<std::string> parts;
  try {
    for (int loop = 1; const Json* item = FindItem(loop, inputs); ++loop) {
      parts.push_back(LoopPart(LabelOf(*item, inputs), loop, inputs));
    }
  } catch (const Json::exception&) {
    // Other IR may have inputs of these names that mean something else.
    return "";
  }
  return absl::StrJoin(parts, "/");
}

}  // namespace penstock::tensorboard::internal
