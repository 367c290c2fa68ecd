#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/declared_type.h"
#include "penstock/sdk/graph/json_text.h"

namespace penstock {
namespace {

#define EXPECT_HAS(text, part) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

constexpr char kTypes[] = R"(
types:
  Trial:
    rate: Float
    layers: {type: Integer, default: 2}
    optimizer: {type: Optimizer, default: sgd}
    seed: {type: Integer, optional: true}
    stages: {type: "List[Stage]", default: []}
  Optimizer: {enum: [sgd, adam]}
  Stage: {epochs: Integer, tag: {type: String, default: 1.10}}
)";

Port FirstInput(const std::string& text, const std::string& file = "c.yaml") {
  Diagnostics diagnostics;
  const auto component = ParseComponent(text, file, diagnostics);
  if (component == nullptr) throw std::runtime_error(diagnostics.ToString());
  return component->inputs.at(0);
}

Type TypeNamed(const std::string& name, const std::string& types = kTypes) {
  return FirstInput(types + "\ninputs: [{name: x, type: '" + name + "'}]").type;
}

std::string Messages(const std::string& text,
                     const std::string& file = "c.yaml") {
  Diagnostics diagnostics;
  ParseComponent(text, file, diagnostics);
  return diagnostics.ToString();
}

std::string TypeErrors(const std::string& types) {
  return Messages("name: c\ntypes: " + types);
}

// Returns the completed value, or the fault.
std::string Conformed(const std::string& json) {
  std::string fault;
  const std::optional<Json> value = Conform(
      TypeNamed("Trial"), internal::ParseJson(json).value(), "trial", fault);
  return value ? value->ToString() : fault;
}

std::string Write(const std::string& name, const std::string& text) {
  const auto path = std::filesystem::path(testing::TempDir()) / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
  return path;
}

TEST(ConformTest, FillsDefaultsAndSettlesNumbers) {
  EXPECT_EQ(
      Conformed(R"({"rate": 1, "layers": null, "seed": null,
                    "stages": [{"epochs": 3.0}]})"),
      R"({"layers":2,"optimizer":"sgd","rate":1.0,"stages":[{"epochs":3,"tag":"1.10"}]})");
}

TEST(ConformTest, GivesThePathAndTheCause) {
  EXPECT_EQ(Conformed(R"({"rate": 1, "optimizer": "adm"})"),
            "trial.optimizer: 'adm' is not one of sgd, adam");
  EXPECT_EQ(Conformed("{}"), "trial.rate: this required field is missing");
  EXPECT_EQ(Conformed(R"({"rate": null})"), "trial.rate: null is not a number");
  EXPECT_EQ(Conformed(R"({"rat": 1})"),
            "trial: Trial has no field 'rat'; did you mean 'rate'?");
  EXPECT_EQ(Conformed(R"({"rate": 1, "stages": [{"epochs": 1.5}]})"),
            "trial.stages[0].epochs: 1.5 is not an integer");
  EXPECT_EQ(Conformed(R"({"rate": 1, "seed": 9007199254740993})"),
            "trial.seed: 9007199254740993 is not between -2^53 and 2^53");
  EXPECT_EQ(Conformed("[]"),
            "trial: a list is not a dict with the fields of Trial");
}

TEST(DeclaredTypesTest, AreDictsAndStringsWithADeclaration) {
  EXPECT_EQ(TypeNamed("Trial").kind, Type::Kind::kDict);
  EXPECT_EQ(TypeNamed("Optimizer").kind, Type::Kind::kString);
  EXPECT_EQ(TypeNamed("List[Trial]").ToString(), "List[Trial]");
  EXPECT_EQ(internal::ItemType(TypeNamed("List[Trial]")), TypeNamed("Trial"));
}

TEST(DeclaredTypesTest, ConnectOnlyIfTheyAreDeclaredAlike) {
  using internal::Assignable;
  const std::string other = "types: {Trial: {rate: Float}}";
  EXPECT_TRUE(Assignable(TypeNamed("Trial"), TypeNamed("Trial")));
  EXPECT_TRUE(Assignable(TypeNamed("Trial"), TypeNamed("Dict")));
  EXPECT_FALSE(Assignable(TypeNamed("Trial"), TypeNamed("Stage")));
  EXPECT_FALSE(Assignable(TypeNamed("Trial"), TypeNamed("Trial", other)));
  EXPECT_FALSE(Assignable(TypeNamed("List[Trial]"), TypeNamed("List[Stage]")));
}

TEST(DeclaredTypesTest, CompleteAndCheckTheDefaultOfAContainersInput) {
  const auto spec = [](const std::string& port) {
    return absl::StrCat(kTypes, "inputs: [{name: x, ", port, "}]\n",
                        "implementation: {container: {image: i}}");
  };
  EXPECT_EQ(FirstInput(spec("type: Stage, default: {epochs: 3}"))
                .default_value->ToString(),
            R"({"epochs":3,"tag":"1.10"})");
  EXPECT_HAS(Messages(spec("type: Stage, default: {epochs: many}")),
             "error: the default of input 'x' is wrong: x.epochs: 'many' is "
             "not an integer");
  EXPECT_HAS(Messages(spec("type: Trail")), "did you mean 'Trial'?");
  EXPECT_HAS(Messages(spec("type: 'List[List[Trial]]'")), "a list of lists");
}

TEST(DeclaredTypesTest, ReportMistakesAtTheirPlace) {
  EXPECT_EQ(TypeErrors("{A: {x: Flot}, B: {a: A}}"),
            "c.yaml:2:16: error: field 'x' of type 'A' has unknown type "
            "'Flot'\n  note: did you mean 'Float'?\n");
  EXPECT_HAS(TypeErrors("{A: {b: B}, B: {a: 'List[A]'}}"),
             "'A' contains itself");
  EXPECT_HAS(TypeErrors("{A: {m: Model}}"), "a struct holds only values");
  EXPECT_HAS(TypeErrors("{Model: {x: Float}}"), "'Model' is a built-in type");
  EXPECT_HAS(TypeErrors("{Checkpoint: {x: Float}}"), "is a built-in type");
  EXPECT_HAS(TypeErrors("{trial: {x: Float}}"), "cannot be named 'trial'");
  EXPECT_HAS(TypeErrors("{A: {'x y': Float}}"), "cannot be named 'x y'");
  EXPECT_HAS(TypeErrors("{A: [x, y]}"), "type 'A' has no fields");
  EXPECT_HAS(TypeErrors("{A: {enum: []}}"), "has no values");
  EXPECT_HAS(TypeErrors("{A: {enum: [x, x]}}"), "has 'x' twice");
  EXPECT_HAS(TypeErrors("{A: {x: {type: Integer, default: 0.5}}}"),
             "x: 0.5 is not an integer");
}

TEST(DeclaredTypesTest, AreLimitedInDepthAndSize) {
  const auto chain = [](int length, int width) {
    std::string types = "{T0: {x: Float}";
    for (int i = 1; i < length; ++i) {
      absl::StrAppend(&types, ", T", i, ": {");
      for (int j = 0; j < width; ++j) {
        absl::StrAppend(&types, "f", j, ": T", i - 1, ",");
      }
      types += "}";
    }
    return types + "}";
  };
  EXPECT_EQ(TypeErrors(chain(10, 1)), "");
  EXPECT_HAS(TypeErrors(chain(11, 1)), "nested more than 10 deep");
  EXPECT_HAS(TypeErrors(chain(10, 50)), "more than 10000 fields");
}

TEST(DeclaredTypesTest, AreImportedFromBesideTheSpec) {
  Write("shared/base.yaml", absl::StrCat("namespace: acme", kTypes));
  const std::string more = Write(
      "shared/more.yaml", "imports: [base.yaml]\ntypes: {Plan: {t: Trial}}");
  const std::string spec = Write("steps/c.yaml", "");
  const Type type = FirstInput(
                        "imports: [../shared/base.yaml, ../shared/more.yaml]\n"
                        "inputs: [{name: x, type: Trial}]",
                        spec)
                        .type;
  EXPECT_EQ(type, TypeNamed("Trial"));
  EXPECT_EQ(type.declared->scope, "::acme::");

  Diagnostics diagnostics;
  EXPECT_TRUE(IsTypesFile(more));
  EXPECT_EQ(LoadTypes(more, diagnostics).value().size(), 4U);
}

TEST(DeclaredTypesTest, ReportBadImports) {
  const std::string spec = Write("bad/c.yaml", "name: c");
  Write("bad/a.yaml", "types: {A: {x: Float}}");
  Write("bad/b.yaml", "types: {A: {x: Float}}");
  Write("bad/loop.yaml", "imports: [./loop.yaml]");
  const auto importing = [&](const std::string& rest) {
    return Messages("name: c\nimports: " + rest, spec);
  };
  EXPECT_HAS(importing("[none.yaml]"), "bad/none.yaml");
  EXPECT_HAS(importing("[c.yaml]"), "is not a file of types");
  EXPECT_HAS(importing("[loop.yaml]"), "imports itself");
  EXPECT_HAS(importing("[a.yaml, b.yaml]"), "two imports declare the type 'A'");
  EXPECT_HAS(importing("[a.yaml]\ntypes: {A: {y: Float}}"), "is also imported");
}

}  // namespace
}  // namespace penstock
