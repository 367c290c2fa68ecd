// Opens a transform with the mappers that came after the sample `fitted`.

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::analysis {
namespace {

constexpr char kEncodersSample[] = "tests/formats/testdata/v2/encoders";

const RowFunction kPrefix("Prefix", 1, [](std::string_view text, int64_t n) {
  return std::string(text.substr(0, n));
});

// The function of the sample. It must stay as it is.
void Encoders(Inputs& in, Outputs& out) {
  const auto x = in.Number("x");
  const auto n = in.Integer("n");
  const auto city = in.Text("city");
  out.Add("median", Impute(x, Median(x)));
  out.Add("mode", Impute(n, Mode(n)));
  out.Add("bucket", BucketizePerKey(x, city, 2));
  out.Add("target",
          TargetEncode(city, x, ToInteger(Abs(n) > 3), {.smooth = 1}));
  out.Add("fold", Folds(100, n, city));
  out.Add("prefix", kPrefix(city, 2));
}

Dataset EncodersData() {
  return DataFile("tests/formats/testdata/inputs/data");
}

std::string OutputsOf(const FittedTransform& fitted) {
  const Frame outputs = testing::Apply(fitted, EncodersData()).value();
  std::string text;
  for (const Array& array : outputs)
    absl::StrAppend(&text, array.name(), ": ", ToString(array), "\n");
  return text;
}

// x is 1, 2, 5, 8 and null, in Lima and Oslo by turns. The target's folds are
// 1, 0, 0, 1 and null.
void ExpectTheEncodersOutputs(const FittedTransform& fitted) {
  const auto with = [](std::string_view target) {
    return absl::StrCat(
        "median: [1, 2, 5, 8, 3.5]\nmode: [7, -3, 0, 4, -3]\n"
        "bucket: [0, 0, 1, 1, null]\ntarget: ",
        target,
        "\nfold: [86, 88, 76, 55, 12]\nprefix: [\"Li\", \"Os\", \"Li\", "
        "\"Os\", \"Li\"]\n");
  };
  EXPECT_EQ(OutputsOf(ForNewRows(fitted).value()),
            with("[3.333333, 4.666667, 3.333333, 4.666667, 3.333333]"));
  EXPECT_EQ(OutputsOf(ForTrainingRows(fitted).value()),
            with("[4.25, 6.25, 2.75, 2.75, 3.333333]"));
}

TEST(EncodersFormatTest, AppliesTheSample) {
  const auto fitted = FittedTransform::Load(kEncodersSample);
  ASSERT_TRUE(fitted.ok()) << fitted.status();
  EXPECT_EQ(fitted->ToBytes(), test::Contents(kEncodersSample));
  ExpectTheEncodersOutputs(*fitted);
}

// Its file is the sample of a new version.
TEST(EncodersFormatTest, WritesWhatTheSampleHolds) {
  const auto fitted = Fit(Encoders, {EncodersData()});
  ASSERT_TRUE(fitted.ok()) << fitted.status();
  EXPECT_EQ(fitted->Save(::testing::TempDir() + "/encoders"), absl::OkStatus());
  ExpectTheEncodersOutputs(*fitted);
}

}  // namespace
}  // namespace penstock::analysis
