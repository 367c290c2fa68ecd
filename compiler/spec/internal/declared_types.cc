#include "penstock/compiler/spec/internal/declared_types.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/archive.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/compiler/spec/internal/types.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::internal {
namespace {

// A struct and the list around it are two levels of a constant, and the IR
// holds 24. The other limits keep each walk over a type short.
constexpr size_t kMaxStructDepth = 10;
constexpr size_t kMaxExpandedFields = 10'000;
constexpr int kMaxImportDepth = 32;
constexpr size_t kMaxTypesFileBytes = size_t{4} << 20;

struct Extent {
  size_t depth = 0;
  // The fields of a nested struct count at each of its uses.
  size_t fields = 0;
};

// Stops counting once the limit is passed.
Extent ExtentOf(const DeclaredType& type) {
  Extent extent = {.depth = type.is_enum() ? 0U : 1U,
                   .fields = type.fields.size()};
  for (const Port& field : type.fields) {
    if (!field.type.declared || extent.fields > kMaxExpandedFields) continue;
    const Extent inner = ExtentOf(*field.type.declared);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.fields += inner.fields;
  }
  return extent;
}

Location PlaceOf(const DeclaredType& type) {
  return {type.file, type.line, type.column};
}

bool IsTypeName(std::string_view name) {
  return !name.empty() && absl::ascii_isupper(name[0]) &&
         std::ranges::all_of(name, absl::ascii_isalnum);
}

// Adds the entries of one `types` section to a table. A type is read when it is
// first named, so the entries may come in any order.
class SectionReader {
 public:
  SectionReader(const SpecReader& reader, std::string scope, TypeTable& table)
      : reader_(reader), scope_(std::move(scope)), table_(table) {}

  void Read(const YamlNode* section) {
    for (const YamlEntry& entry : reader_.Entries(section, "'types'")) {
      if (CheckName(entry.key)) entries_[entry.key.text] = &entry;
    }
    for (const auto& [name, entry] : entries_) Declare(*entry, entry->key);
  }

 private:
  bool CheckName(const YamlNode& name) const {
    const auto imported = table_.types.find(name.text);
    if (!IsTypeName(name.text)) {
      reader_.Error(name, "a type cannot be named " + Quoted(name.text))
          .AddNote("use letters and digits, and start with a capital");
    } else if (ParseBodyType(name.text) || name.text == kCheckpointType) {
      reader_.Error(name, Quoted(name.text) + " is a built-in type");
    } else if (imported == table_.types.end()) {
      return true;
    } else if (const auto& other = imported->second.declared) {
      reader_.Error(name, "the type " + Quoted(name.text) + " is also imported")
          .AddNote(PlaceOf(*other), "it is declared here");
    }
    return false;
  }

  // `use` is the place that names the type.
  void Declare(const YamlEntry& entry, const YamlNode& use) {
    const std::string& name = entry.key.text;
    if (table_.types.contains(name)) return;
    if (open_.contains(name)) {
      reader_.Error(use, "the type " + Quoted(name) + " contains itself");
      return;
    }
    if (open_.size() > kMaxStructDepth) {
      ReportDepth(use);
      table_.types[name] = {};
      return;
    }
    const int errors = reader_.diagnostics().error_count();
    DeclaredType type = {.name = name,
                         .scope = scope_,
                         .file = reader_.file(),
                         .line = entry.key.line,
                         .column = entry.key.column};
    open_.insert(name);
    const YamlNode* values = entry.value.Find("enum");
    if (values != nullptr && values->kind == YamlNode::Kind::kList) {
      ReadEnumerators(entry.value, *values, type);
    } else {
      ReadFields(entry, type);
    }
    open_.erase(name);
    Type& declared = table_.types[name];
    if (reader_.diagnostics().error_count() > errors) return;
    declared.kind = type.kind();
    declared.declared = std::make_shared<const DeclaredType>(std::move(type));
  }

  void ReportDepth(const YamlNode& place) const {
    reader_.Error(place, absl::StrCat("structs are nested more than ",
                                      kMaxStructDepth, " deep"));
  }

  void ReadEnumerators(const YamlNode& node, const YamlNode& values,
                       DeclaredType& type) const {
    const std::string what = "enum " + Quoted(type.name);
    reader_.CheckKeys(node, what, {"enum"});
    if (values.items.empty()) reader_.Error(values, what + " has no values");
    std::set<std::string> seen;
    for (const YamlNode& item : values.items) {
      const auto text = reader_.Text(&item, "a value of " + what);
      if (!text) continue;
      if (text->empty() || text->find('\0') != std::string::npos) {
        reader_.Error(item, "a value of " + what + " is empty or holds a NUL");
      } else if (!seen.insert(*text).second) {
        reader_.Error(item,
                      absl::StrCat(what, " has ", Quoted(*text), " twice"));
      }
      type.enumerators.push_back(*text);
    }
  }

  void ReadFields(const YamlEntry& entry, DeclaredType& type) {
    const std::string what = "type " + Quoted(type.name);
    if (entry.value.entries.empty()) {
      reader_.Error(entry.key, what + " has no fields")
          .AddNote(
              "write a struct as {rate: Float}, and an enum as "
              "{enum: [sgd, adam]}");
    }
    for (const YamlEntry& field : entry.value.entries) {
      type.fields.push_back(ReadField(
          field, absl::StrCat("field ", Quoted(field.key.text), " of ", what)));
    }
    const Extent extent = ExtentOf(type);
    if (extent.depth > kMaxStructDepth) ReportDepth(entry.key);
    if (extent.fields > kMaxExpandedFields) {
      reader_.Error(entry.key,
                    absl::StrCat(what, " has more than ", kMaxExpandedFields,
                                 " fields, with those of the structs in it"));
    }
  }

  Port ReadField(const YamlEntry& entry, const std::string& what) {
    Port field = {.name = entry.key.text,
                  .line = entry.key.line,
                  .column = entry.key.column};
    const bool is_plain_name = std::ranges::all_of(field.name, [](char c) {
      return absl::ascii_isalnum(c) || c == '_' || c == '-';
    });
    if (field.name.empty() || !is_plain_name) {
      reader_.Error(entry.key, "a field cannot be named " + Quoted(field.name))
          .AddNote("use letters, digits, '_' and '-'");
    }
    const YamlNode& node = entry.value;
    if (node.kind != YamlNode::Kind::kMap) {
      field.type = FieldType(node, what);
      return field;
    }
    if (!reader_.CheckKeys(node, what, {"type"},
                           {"default", "optional", "description"})) {
      return field;
    }
    field.type = FieldType(*node.Find("type"), what);
    field.description =
        reader_.Text(Given(node, "description"), "'description'").value_or("");
    field.optional =
        reader_.Truth(Given(node, "optional"), "'optional'").value_or(false);
    if (const YamlNode* value = Given(node, "default")) {
      std::string fault;
      field.optional = true;
      field.default_value =
          ParseDeclaredConstant(*value, field.type, field.name, fault);
      if (!field.default_value) {
        reader_.Error(*value, absl::StrCat("the default of ", what,
                                           " is wrong: ", fault));
      }
    }
    return field;
  }

  Type FieldType(const YamlNode& node, const std::string& what) {
    if (!reader_.Text(&node, "the type of " + what)) return {};
    const std::string item(ItemName(node.text).value_or(node.text));
    if (const auto own = entries_.find(item); own != entries_.end()) {
      Declare(*own->second, node);
      return table_.Find(node.text).value_or(Type());
    }
    if (const auto imported = table_.Find(node.text)) return *imported;
    const std::optional<Type> type = ParseBodyType(node.text);
    if (type && !type->is_parameter()) {
      reader_.Error(node, absl::StrCat(what, " has type ", Quoted(node.text),
                                       ", but a struct holds only values"));
    } else if (ItemName(item)) {
      reader_.Error(node, what + " is a list of lists")
          .AddNote("put the inner list in a struct, or write 'List[List]'");
    } else if (!type) {
      std::vector<std::string> names = table_.NamesLike(node.text);
      for (const auto& [name, entry] : entries_) {
        names.push_back(item == node.text ? name : "List[" + name + "]");
      }
      reader_
          .Error(node,
                 absl::StrCat(what, " has unknown type ", Quoted(node.text)))
          .AddNote(DidYouMean(node.text, names));
    } else {
      return *type;
    }
    return {};
  }

  const SpecReader& reader_;
  const std::string scope_;
  TypeTable& table_;
  std::map<std::string, const YamlEntry*> entries_;
  // The types that are being read, each inside another.
  std::set<std::string> open_;
};

}  // namespace

std::optional<Type> TypeTable::Find(std::string_view name) const {
  const std::optional<std::string_view> item = ItemName(name);
  const auto found = types.find(item.value_or(name));
  if (found == types.end()) return std::nullopt;
  return item ? ListType(found->second) : found->second;
}

std::vector<std::string> TypeTable::NamesLike(std::string_view name) const {
  std::vector<std::string> names = TypeNamesLike(name);
  for (const auto& [known, type] : types) {
    names.push_back(ItemName(name) ? "List[" + known + "]" : known);
  }
  return names;
}

bool DeclaresOnlyTypes(const YamlNode& document) {
  return (document.Find("types") || document.Find("imports")) &&
         std::ranges::none_of(
             std::array{"name", "inputs", "outputs", "implementation"},
             [&](const char* key) { return document.Find(key) != nullptr; });
}

TypeTable TypeLoader::ReadOfSpec(const SpecReader& reader,
                                 const YamlNode& spec) {
  TypeTable table = ReadImports(reader, spec);
  SectionReader(reader, "", table).Read(Given(spec, "types"));
  return table;
}

TypeTable TypeLoader::ReadTypesFile(const SpecReader& reader,
                                    const YamlNode& document) {
  reader.CheckKeys(document, "a file of types", {},
                   {"description", "namespace", "imports", "types"});
  const std::string name_space =
      reader.Text(Given(document, "namespace"), "'namespace'").value_or("");
  TypeTable table = ReadImports(reader, document);
  SectionReader(reader,
                name_space.empty() ? "::" : "::" + name_space + "::", table)
      .Read(Given(document, "types"));
  return table;
}

TypeTable TypeLoader::ReadImports(const SpecReader& reader,
                                  const YamlNode& document) {
  TypeTable table;
  for (const YamlNode& reference :
       reader.Items(Given(document, "imports"), "'imports'")) {
    if (!reader.Text(&reference, "an import")) continue;
    for (const auto& [name, type] : Import(reader, reference).types) {
      const auto& first =
          table.types.emplace(name, type).first->second.declared;
      if (!first || !type.declared || first == type.declared) continue;
      reader.Error(reference, "two imports declare the type " + Quoted(name))
          .AddNote(PlaceOf(*first), "the first is here");
    }
  }
  return table;
}

TypeTable TypeLoader::Import(const SpecReader& reader,
                             const YamlNode& reference) {
  namespace fs = std::filesystem;
  const auto mapped = options_.children.find(reference.text);
  const std::string path =
      mapped != options_.children.end()
          ? mapped->second
          : (fs::path(reader.file()).parent_path() / reference.text).string();
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  const auto [entry, is_new] =
      imported_.try_emplace(error ? path : canonical.string());
  std::optional<TypeTable>& table = entry->second;
  if (!is_new) {
    if (!table) reader.Error(reference, Quoted(path) + " imports itself");
    return table.value_or(TypeTable());
  }
  if (depth_ == kMaxImportDepth) {
    reader.Error(reference, absl::StrCat("imports are nested more than ",
                                         kMaxImportDepth, " deep"));
    return table.emplace();
  }
  const auto text = ir::ReadMaybeArchived(path, kMaxTypesFileBytes);
  if (!text.ok()) {
    reader.Error(reference, std::string(text.status().message()))
        .AddNote(
            "an import is a path from the folder of this file; a Bazel rule "
            "must also list it in `imports`");
    return table.emplace();
  }
  if (options_.on_import) options_.on_import(path);
  const auto documents = ir::ParseYaml(*text, path, reader.diagnostics());
  if (!documents) return table.emplace();
  if (documents->size() != 1 || !DeclaresOnlyTypes(documents->front())) {
    reader.Error(reference, Quoted(path) + " is not a file of types")
        .AddNote("such a file has 'types', and no name, inputs or outputs");
    return table.emplace();
  }
  ++depth_;
  table =
      ReadTypesFile(SpecReader(path, reader.diagnostics()), documents->front());
  --depth_;
  return *table;
}

}  // namespace penstock::internal
