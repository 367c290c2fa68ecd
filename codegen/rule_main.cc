// The action of penstock_component and penstock_types. Its one argument is the
// JSON object that defs.bzl makes.

#include <iostream>
#include <map>
#include <optional>
#include <string>

#include "penstock/codegen/generate_command.h"
#include "penstock/sdk/graph/json_text.h"
#include "penstock/sdk/json.h"

namespace {

std::map<std::string, std::string> Strings(const penstock::Json& object) {
  std::map<std::string, std::string> strings;
  for (const auto& [key, value] : object.dict()) strings[key] = value.string();
  return strings;
}

}  // namespace

int main(int argc, char** argv) {
  const std::optional<penstock::Json> request =
      penstock::internal::ParseJson(argc == 2 ? argv[1] : "");
  if (!request || request->kind() != penstock::Json::Kind::kDict) {
    std::cerr << "This program serves penstock_component. Outside Bazel, use "
                 "`penstock generate`.\n";
    return 2;
  }
  const penstock::Dict& fields = request->dict();
  const auto text = [&](const char* key) { return fields.at(key).string(); };
  return penstock::codegen::GenerateCommand({
      .file = text("file"),
      .out = text("out"),
      .load = {.types = Strings(fields.at("types")),
               .children = Strings(fields.at("children")),
               .on_host = fields.at("on_host").boolean(),
               .program_name = text("stem"),
               .program_path = text("program_path")},
      .generate = {.stem = text("stem"),
                   .name_space = text("namespace"),
                   .include_prefix = text("include_prefix")},
      .has_srcs = !text("program_path").empty(),
      .is_types_file = fields.at("is_types_file").boolean(),
  });
}
