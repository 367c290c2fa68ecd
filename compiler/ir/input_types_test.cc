#include "penstock/compiler/ir/input_types.h"

#include <memory>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/document.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::ir {
namespace {

using ::penstock::internal::ListType;
using ::testing::HasSubstr;
using ::testing::Not;
using Kind = Type::Kind;

Type Declare(const DeclaredType& type) {
  return {.kind = type.kind(),
          .declared = std::make_shared<DeclaredType>(type)};
}

absl::StatusOr<TypedInput> ReadBack(const std::string& description) {
  Document document;
  auto& input = (*document.spec.mutable_root()
                      ->mutable_input_definitions()
                      ->mutable_parameters())["x"];
  input.set_parameter_type(ml_pipelines::ParameterType::STRUCT);
  input.set_description(description);
  const auto inputs = TypedInputs(document);
  if (!inputs.ok()) return inputs.status();
  return inputs->at("x");
}

TEST(InputTypesTest, ATypeComesBackWithItsFieldsInOrder) {
  const Type kind = Declare({.name = "Kind", .enumerators = {"sgd", "adam"}});
  const Type type = Declare(
      {.name = "Trial",
       .fields = {
           {.name = "rate", .description = "A\nB", .type = {Kind::kDouble}},
           {.name = "kinds", .type = ListType(kind)},
           {.name = "grid", .type = {Kind::kList, Kind::kList}},
           {.name = "any", .type = {Kind::kList}},
           {.name = "more", .type = {Kind::kDict}, .optional = true},
           {.name = "note",
            .type = {Kind::kString},
            .optional = true,
            .default_value = "{{{item}} $$$ $(KFP_X) \U0001F600"}}});
  const std::string text = WithTypeLine("Two\nlines.", type);
  EXPECT_THAT(text, Not(testing::ContainsRegex(R"(\{\{|\$\$|\$\()")));
  const TypedInput input = ReadBack(text).value();
  EXPECT_EQ(input.type, type);
  EXPECT_EQ(input.type.declared->fields[0].description, "A\nB");
  EXPECT_EQ(input.description, "Two\nlines.");
}

TEST(InputTypesTest, APlainInputHasNoLine) {
  EXPECT_EQ(WithTypeLine("Text", {Kind::kDict}), "Text");
  const TypedInput input = ReadBack("Penstock type: any\n").value();
  EXPECT_EQ(input.type, Type{Kind::kDict});
  EXPECT_EQ(input.description, "Penstock type: any\n");
}

TEST(InputTypesTest, ATypeThatIsUsedTwiceIsWrittenOnce) {
  Type type = {Kind::kInteger};
  for (int level = 0; level < 12; ++level) {
    type = Declare(
        {.name = "T" + std::to_string(level),
         .fields = {{.name = "a", .type = type}, {.name = "b", .type = type}}});
  }
  EXPECT_LT(WithTypeLine("", type).size(), 2000u);
}

TEST(InputTypesTest, RefusesADamagedLine) {
  for (
      const char* schema : {
          R"({"$ref":)",
          R"({"type":"object"})",
          R"({"type":"string","$defs":{}})",
          R"({"type":"object","$defs":[1]})",
          R"({"$ref":"#/$defs/A","$defs":{"A":{"properties":[1],"required":[]}}})",
          R"({"$ref":"#/$defs/A","$defs":{"A":{"required":[],"properties":)"
          R"({"a":{"$ref":"#/$defs/A"}}}}})",
      }) {
    EXPECT_THAT(
        ReadBack(std::string("Penstock type: ") + schema).status().message(),
        HasSubstr("description of input 'x' is damaged"))
        << schema;
  }
}

}  // namespace
}  // namespace penstock::ir
