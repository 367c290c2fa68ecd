#include "penstock/runtime/analysis/target_encoding.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using testing::Data;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

void EncodeWithOneMoreRow(Inputs& in, Outputs& out) {
  out.Add("e", TargetEncode(in.Text("k"), in.Number("y"), in.Integer("fold"),
                            {.smooth = 1}));
}

// The labels' mean is 3 in fold 0, 7 in fold 1, and 5 in all.
Frame Labelled(std::string_view folds = "[0, 0, 0, 1, 1, 1, null]") {
  return {Data<std::string>("k", R"(["a", "b", null, "a", "a", null, "a"])"),
          Data<double>("y", "[1, 2, 6, 4, 7, 10, null]"),
          Data<int64_t>("fold", folds)};
}

Array TrainingValues(const Function& function, const Frame& data) {
  const Dataset dataset = testing::InMemory(data);
  const auto fitted =
      FittedTransform::FromBytes(Fit(function, {dataset})->ToBytes());
  return testing::Apply(ForTrainingRows(*fitted).value(), dataset)->front();
}

TEST(TargetEncodeTest, GivesTrainingRowsTheMeansOfTheOtherFolds) {
  // The first is (4 + 7 + 7) / 3. The last row has no label and no fold.
  EXPECT_EQ(ToString(TrainingValues(EncodeWithOneMoreRow, Labelled())),
            "[6, 7, 8.5, 2, 2, 4.5, 4.25]");
}

TEST(TargetEncodeTest, GivesNewRowsTheMeansOfAllDataWithNoLabelOrFold) {
  EXPECT_EQ(testing::Transformed(
                EncodeWithOneMoreRow, Labelled(),
                {Data<std::string>("k", R"(["a", "b", null, "unseen"])")}),
            "e: [4.25, 3.5, 7, 5]");
}

TEST(TargetEncodeTest, ARowIsNewUnlessItIsToldOtherwise) {
  const auto fitted =
      Fit(EncodeWithOneMoreRow, {testing::InMemory(Labelled())}).value();
  Row row(fitted);
  row.Set("k", "a");
  ASSERT_TRUE(row.Run().ok());
  EXPECT_EQ(row.Get<double>("e").value(), 4.25);

  const FittedTransform training = ForTrainingRows(fitted).value();
  Row told(training);
  told.Set("k", "a");
  told.Set("fold", 1);
  ASSERT_TRUE(told.Run().ok());
  EXPECT_EQ(told.Get<double>("e").value(), 2);
  EXPECT_EQ(training.ToBytes(), fitted.ToBytes());
  EXPECT_EQ(ForNewRows(training)->inputs().size(), 1);
}

TEST(TargetEncodeTest, ALaterAnalyzerSeesTheTrainingValues) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto encoded = TargetEncode(in.Text("k"), in.Number("y"),
                                      in.Integer("fold"), {.smooth = 1});
    out.Add("e", encoded - Min(encoded));
  };
  EXPECT_EQ(testing::Transformed(function, Labelled(),
                                 {Data<std::string>("k", R"(["a"])")}),
            "e: [2.25]");
}

TEST(TargetEncodeTest, ARowsOwnLabelMovesNoBitOfItsValue) {
  constexpr size_t kRows = 40;
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("e", TargetEncode(in.Integer("k"), in.Number("y"),
                              Folds(4, in.Integer("id"))));
  };
  const auto data = [](size_t changed) {
    std::mt19937_64 random(3);
    Frame frame = {Array("k", {Kind::kInteger}), Array("y", {Kind::kNumber}),
                   Array("id", {Kind::kInteger})};
    for (size_t row = 0; row < kRows; ++row) {
      random() % 6 ? frame[0].AddInteger(static_cast<int64_t>(random() % 9))
                   : frame[0].AddNull();
      const double label = std::normal_distribution()(random);
      frame[1].AddNumber(row == changed ? 1e12 : label);
      frame[2].AddInteger(static_cast<int64_t>(row));
    }
    return frame;
  };
  const Array before = TrainingValues(function, data(kRows));
  for (size_t row = 0; row < kRows; ++row) {
    const Array after = TrainingValues(function, data(row));
    EXPECT_EQ(after.numbers()[row], before.numbers()[row]) << row;
    EXPECT_NE(ToString(after), ToString(before));
  }
}

TEST(TargetEncodeTest, TheRowsThatASplitHeldOutAreNew) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto id = in.Integer("id");
    out.SplitRows(id, {{"train", 0.5}, {"test", 0.5}});
    out.Add("e", TargetEncode(id % 3, in.Number("y"), Folds(2, id)));
    out.Add("id", id);
  };
  Frame frame = {Array("id", {Kind::kInteger}), Array("y", {Kind::kNumber})};
  for (int id = 0; id < 40; ++id) {
    frame[0].AddInteger(id);
    frame[1].AddNumber(id * id);
  }
  const Dataset data = testing::InMemory(frame);
  const FittedTransform fitted = Fit(function, {data}).value();
  const FittedTransform training = ForTrainingRows(fitted).value();
  const Frame all = testing::Apply(training, data).value();
  const Frame as_new = testing::Apply(fitted, data).value();
  for (const std::string part : {"train", "test"}) {
    const Frame rows =
        testing::Apply(training.Select({.part = part}).value(), data).value();
    ASSERT_GT(rows[0].size(), 0);
    for (size_t row = 0; row < rows[0].size(); ++row) {
      const int64_t id = rows[1].integers()[row];
      EXPECT_EQ(all[0].numbers()[id], rows[0].numbers()[row]);
      EXPECT_EQ(all[0].numbers()[id] == as_new[0].numbers()[id],
                part == "test");
    }
  }
}

TEST(TargetEncodeTest, AnotherSmoothingReadsNoDataAgain) {
  const std::string cache = ::testing::TempDir() + "/targets";
  std::filesystem::remove_all(cache);
  const std::vector data = {testing::InMemory(Labelled())};
  const auto automatic = [](Inputs& in, Outputs& out) {
    out.Add("e",
            TargetEncode(in.Text("k"), in.Number("y"), in.Integer("fold")));
  };
  ASSERT_TRUE(Fit(automatic, data, {.cache = cache}).ok());
  const Plan plan = Plan::Of(EncodeWithOneMoreRow).value();
  EXPECT_TRUE(DatasetsToRead(plan, data, {.cache = cache})->empty());
  EXPECT_EQ(Fit(plan, data, {.cache = cache})->ToBytes(),
            Fit(plan, data)->ToBytes());
}

TEST(TargetEncodeTest, RefusesFoldsThatCannotHideALabel) {
  const auto with = [](std::string_view folds) {
    return testing::Transformed(EncodeWithOneMoreRow, Labelled(folds));
  };
  EXPECT_THAT(with("[0, 0, null, 1, 1, 1, 1]"),
              HasSubstr("needs a fold from 0 to 99, but one has null"));
  EXPECT_THAT(with("[0, 0, 100, 1, 1, 1, 1]"), HasSubstr("but one has 100"));
  EXPECT_THAT(with("[0, 0, -1, 1, 1, 1, 1]"), HasSubstr("but one has -1"));
  EXPECT_THAT(with("[3, 3, 3, 3, 3, 3, 0]"),
              HasSubstr("all rows with a label are in fold 3"));
  EXPECT_THAT(with("[0, 1, 1, 0, 0, 1, 0]"),
              HasSubstr("no key is in two folds"));
}

TEST(TargetEncodeTest, PlanningNamesEachMistake) {
  const auto plan = Plan::Of([](Inputs& in, Outputs& out) {
    const auto key = in.Text("k");
    const auto label = in.Number("y") > 1;
    out.Add("a", TargetEncode(key, label, Folds(5, key, in.Text("y"))));
    out.Add("b", TargetEncode(key, label, Folds(1, in.Integer("id"))));
    out.Add("c", TargetEncode(key, label, in.Integer("id"), {.smooth = -1}));
  });
  EXPECT_THAT(
      plan.status().message(),
      ::testing::AllOf(HasSubstr("the fold and the label both read 'y'"),
                       HasSubstr("folds must be from 2 to 100, but is 1"),
                       HasSubstr("smooth must be finite and at least 0")));
}

TEST(FoldsTest, GivesEveryRowAFoldWhateverIsNull) {
  Frame data = {Array("x", {Kind::kNumber}), Array("t", {Kind::kText})};
  for (int row = 0; row < 60; ++row) {
    row % 2 ? data[0].AddNumber(row) : data[0].AddNull();
    row % 3 ? data[1].AddText(absl::StrCat(row)) : data[1].AddNull();
  }
  const Array folds = TrainingValues(
      [](Inputs& in, Outputs& out) {
        out.Add("fold", FillNull(Folds(3, in.Number("x"), in.Text("t")), -1));
      },
      data);
  EXPECT_THAT(std::set(folds.integers().begin(), folds.integers().end()),
              ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace penstock::analysis
