#include "penstock/runtime/analysis/validate.h"

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <random>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// The cells of a row by the names of their columns.
using Trip = std::map<std::string, std::string>;
using Edit = std::function<void(int row, Trip& trip)>;

Trip RandomTrip(std::mt19937_64& random) {
  const auto uniform = [&] { return std::ldexp(random() >> 11, -53); };
  return {{"fare", absl::StrCat(3 - 10 * std::log(1 - uniform()))},
          {"hour", absl::StrCat(random() % 24)},
          {"id", absl::StrCat("trip-", random() % 1'000'000'000)},
          {"miles", uniform() < 0.05 ? "" : absl::StrCat(5 * uniform())},
          {"pay", uniform() < 0.7 ? "Cash" : "Credit Card"},
          // A few firms are common, and there is a long tail of rare ones.
          {"firm", absl::StrCat("f", static_cast<int>(1 / (1 - uniform())))}};
}

std::string WriteTrips(const std::string& name, uint64_t seed, int rows,
                       const Edit& edit = nullptr) {
  const std::filesystem::path path = ::testing::TempDir() + "/" + name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path);
  std::mt19937_64 random(seed);
  for (int row = -1; row < rows; ++row) {
    Trip trip = RandomTrip(random);
    if (edit) edit(row, trip);
    std::vector<std::string> cells;
    for (const auto& [column, cell] : trip)
      cells.push_back(row < 0 ? column : cell);
    file << absl::StrJoin(cells, ",") << "\n";
  }
  return path;
}

void TripFeatures(Inputs& in, Outputs& out) {
  out.Add("fare", ZScore(in.Number("fare")));
  out.Add("miles", Bucketize(in.Number("miles"), 4));
  out.Add("hour", in.Integer("hour"));
  out.Add("pay", VocabularyId(in.Text("pay")));
  out.Add("firm", HashBucket(in.Text("firm"), 100));
  out.Add("id", HashBucket(in.Text("id"), 100));
}

FittedTransform FitTrips(uint64_t seed = 1, int rows = 3000,
                         const FitOptions& options = {}) {
  return Fit(TripFeatures, {DataFile(WriteTrips("train.csv", seed, rows))},
             options)
      .value();
}

absl::StatusOr<Validation> CheckTrips(const Edit& edit,
                                      const ValidateOptions& options = {},
                                      int rows = 3000) {
  static const auto& fitted = *new FittedTransform(FitTrips());
  return Validate(fitted, {DataFile(WriteTrips("new.csv", 2, rows, edit))},
                  options);
}

std::vector<std::string> Faults(const absl::StatusOr<Validation>& result) {
  std::vector<std::string> faults;
  for (const Finding& finding : result.value().findings())
    faults.push_back(
        absl::StrCat(finding.column, ":", ToString(finding.fault)));
  return faults;
}

// Sets a cell in every nth row.
Edit Every(int nth, std::string column, std::string cell) {
  return [=](int row, Trip& trip) {
    if (row % nth == 0) trip[column] = cell;
  };
}

TEST(ValidateTest, FindsNothingInDataFromTheSameSourceWhateverTheSizes) {
  uint64_t seed = 10;
  for (const int training : {1, 30, 300, 3000, 20'000}) {
    const FittedTransform fitted = FitTrips(++seed, training);
    for (const int rows : {1, 10, 100, 1000, 10'000}) {
      const auto result =
          Validate(fitted, {DataFile(WriteTrips("new.csv", ++seed, rows))});
      EXPECT_TRUE(result->passed())
          << training << " and " << rows << ": " << result->ToText();
      EXPECT_EQ(result->rows(), rows);
    }
  }
}

TEST(ValidateTest, NamesEveryColumnThatCannotBeReadAndChecksTheOthers) {
  const auto result = CheckTrips([](int row, Trip& trip) {
    trip.erase("miles");
    if (row == 2000) trip["fare"] = "$5";
    trip["hour"] += ".5";
    trip["id"] = "";
  });
  EXPECT_THAT(Faults(result),
              ElementsAre("fare:type", "miles:lost", "hour:type", "id:nulls"));
  EXPECT_THAT(result->ToText(),
              HasSubstr("line 2002, column 'fare': '$5' is not a number"));
  EXPECT_EQ(result->rows(), 3000);
}

TEST(ValidateTest, NamesTheFileOfAFolderThatLostAColumn) {
  WriteTrips("days/1.csv", 3, 500);
  WriteTrips("days/2.csv", 4, 500, [](int, Trip& trip) { trip.erase("pay"); });
  const auto result =
      Validate(FitTrips(), {DataFile(::testing::TempDir() + "/days")});
  EXPECT_THAT(Faults(result), ElementsAre("pay:lost"));
  EXPECT_THAT(result->ToText(), HasSubstr("2.csv: it has no column 'pay'"));
  EXPECT_EQ(result->rows(), 1000);
}

TEST(ValidateTest, DoesNotMissAColumnThatOnlyTheFitRead) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("miles", in.Number("miles") / Mean(in.Number("fare")));
  };
  const auto fitted =
      Fit(function, {DataFile(WriteTrips("train.csv", 1, 500))});
  const auto faults = [&](const Edit& edit) {
    return Faults(
        Validate(*fitted, {DataFile(WriteTrips("new.csv", 2, 500, edit))}));
  };
  EXPECT_THAT(faults([](int, Trip& trip) { trip.erase("fare"); }), IsEmpty());
  EXPECT_THAT(faults(Every(2, "fare", "")), ElementsAre("fare:nulls"));
}

TEST(ValidateTest, FindsNullsThatCameOrWent) {
  EXPECT_THAT(Faults(CheckTrips(Every(10, "miles", ""))),
              ElementsAre("miles:nulls"));
  EXPECT_THAT(Faults(CheckTrips([](int, Trip& trip) {
                if (trip["miles"].empty()) trip["miles"] = "1";
              })),
              ElementsAre("miles:nulls"));
}

TEST(ValidateTest, NamesANewTokenEvenAmongManyRareOnes) {
  for (const std::string column : {"pay", "firm"}) {
    const auto result = CheckTrips(Every(50, column, "Coin"));
    EXPECT_THAT(Faults(result), ElementsAre(column + ":unknown"));
    EXPECT_THAT(result->ToText(), HasSubstr("'Coin' (2%)"));
  }
}

TEST(ValidateTest, GivesTheFormerSpellingOfATokenInAnotherCase) {
  const auto result = CheckTrips([](int, Trip& trip) {
    absl::AsciiStrToUpper(&trip["pay"]);
    absl::AsciiStrToUpper(&trip["firm"]);
  });
  EXPECT_THAT(result->ToText(), AllOf(HasSubstr("spelled 'Credit Card' in"),
                                      HasSubstr("spelled 'f1' in")));
}

TEST(ValidateTest, NamesNoTokenThatCouldBeAnId) {
  const auto result =
      CheckTrips([](int, Trip& trip) { trip["pay"] = trip["id"]; }, {}, 10'000);
  EXPECT_THAT(Faults(result), Contains("pay:unknown"));
  EXPECT_THAT(result->ToText() + result->ToJson() + result->ToHtml(),
              Not(HasSubstr("trip-")));
}

TEST(ValidateTest, FindsValuesOutOfRange) {
  const auto result = CheckTrips(Every(100, "hour", "24"));
  EXPECT_EQ(
      result->ToText(),
      "'hour': range: 1% of the values are outside the range of training, "
      "0 to 23; the range is now 0 to 24\n"
      "1 fault in 3000 rows and 6 columns\n");
}

TEST(ValidateTest, FindsOtherUnitsAShiftedMixAndTextOfAnotherLength) {
  EXPECT_THAT(Faults(CheckTrips([](int row, Trip& trip) {
                trip["fare"] = absl::StrCat(1.6 * std::stod(trip["fare"]));
                if (row % 3 == 0) trip["pay"] = "Credit Card";
                trip["id"] += "-x";
              })),
              ElementsAre("fare:range", "fare:drift", "pay:drift", "id:drift"));
}

TEST(ValidateTest, LetsTimesMoveOnButNotBack) {
  const auto in_year = [](int year) {
    return [year](int row, Trip& trip) {
      trip["day"] = absl::StrCat(year, " 3 ", 1 + row % 31);
    };
  };
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("fare", ZScore(in.Number("fare")));
    out.Add("day", in.Time("day", {.format = "%Y %m %d"}));
  };
  const auto fitted =
      Fit(function, {DataFile(WriteTrips("train.csv", 1, 500, in_year(2024)))});
  const auto check = [&](const Edit& edit) {
    return Validate(*fitted, {DataFile(WriteTrips("new.csv", 2, 500, edit))});
  };
  EXPECT_THAT(Faults(check(in_year(2025))), IsEmpty());
  EXPECT_THAT(
      check(in_year(1970))->ToText(),
      HasSubstr(
          "'day': range: 100% of the values are before the range of "
          "training, 2024-03-01 to 2024-03-31; the range is now 1970-03-01"));
  EXPECT_THAT(Faults(check(Every(1, "day", "soon"))), ElementsAre("day:type"));
}

TEST(ValidateTest, FindsThatThereAreNoRows) {
  EXPECT_THAT(Faults(CheckTrips(nullptr, {}, 0)), ElementsAre(":empty"));
}

TEST(ValidateTest, AllowsForChanceUnlessToldNotTo) {
  const Edit one_null = Every(3000, "fare", "");
  EXPECT_THAT(Faults(CheckTrips(one_null, {.max_null_change = 0})), IsEmpty());
  EXPECT_THAT(
      Faults(CheckTrips(one_null, {.max_null_change = 0, .significance = 1})),
      Contains("fare:nulls"));
}

TEST(ValidateTest, FollowsLimitsAndIgnoresWhatItIsTold) {
  const Edit edit = [](int row, Trip& trip) {
    trip.erase("id");
    if (row % 3 == 0) trip["pay"] = "Coin";
  };
  EXPECT_THAT(Faults(CheckTrips(edit, {.max_drift = 0.5})),
              ElementsAre("pay:unknown", "id:lost"));
  EXPECT_THAT(Faults(CheckTrips(edit, {.ignore = {"id", "pay:unknown"}})),
              ElementsAre("pay:drift"));
}

TEST(ValidateTest, ReadsNullMarkersAsTheFitDid) {
  const Edit marked = Every(4, "fare", "-999");
  const auto fitted = Fit(
      TripFeatures,
      {CsvFile(WriteTrips("train.csv", 1, 2000, marked), {.nulls = {"-999"}})});
  EXPECT_THAT(Faults(Validate(
                  *fitted, {DataFile(WriteTrips("new.csv", 2, 2000, marked))})),
              IsEmpty());
}

TEST(ValidateTest, CountsAListAsOneValueForChanceAndIgnoresThreads) {
  // All items of a row are equal, so they tell no more than one does.
  const auto lists = [](int first, int step) {
    Array v("v", {Kind::kInteger, true});
    for (int row = 0; row < 12; ++row) {
      for (int item = 0; item < 100; ++item) v.AddInteger(first + row * step);
      v.EndList();
    }
    return testing::InMemory({v});
  };
  const auto function = [](Inputs& in, Outputs& out) {
    out.Keep("n", Size(in.Integers("v")));
  };
  const auto fitted = Fit(function, {lists(0, 2)}).value();
  const auto result = Validate(fitted, {lists(1, 2)}, {.threads = 1});
  EXPECT_THAT(Faults(result), IsEmpty());
  EXPECT_EQ(Validate(fitted, {lists(1, 2)}, {.threads = 3})->ToJson(),
            result->ToJson());
  EXPECT_THAT(Faults(Validate(fitted, {lists(100, 2)})), Contains("v:range"));
}

TEST(ValidateTest, GivesBothDistributionsAsJson) {
  const auto json = nlohmann::json::parse(
      CheckTrips(Every(1, "pay", "Credit Card"))->ToJson());
  EXPECT_EQ(json["passed"], false);
  EXPECT_EQ(json["findings"][0]["fault"], "drift");
  const nlohmann::json& pay = json["columns"][3];
  EXPECT_NEAR(pay["drift"].get<double>(), 0.7, 0.03);
  EXPECT_EQ(pay["bins"][0]["label"], "'Cash'");
  EXPECT_NEAR(pay["bins"][0]["training"].get<double>(), 0.7, 0.03);
  EXPECT_EQ(pay["bins"][0]["now"], 0);
}

TEST(ValidateTest, KeepsTextAsTextInThePage) {
  EXPECT_THAT(
      CheckTrips(Every(2, "pay", "<img src=x>&"))->ToHtml(),
      AllOf(HasSubstr("&lt;img src=x&gt;&amp;"), Not(HasSubstr("<img"))));
}

TEST(ValidateTest, FailsIfItCannotCheck) {
  const auto error = [](const ValidateOptions& options) {
    return CheckTrips(nullptr, options, 5).status().ToString();
  };
  EXPECT_THAT(error({.max_drift = 10}), HasSubstr("drift is 10, but must be"));
  EXPECT_THAT(error({.ignore = {"mile"}}), HasSubstr("did you mean 'miles'?"));
  EXPECT_THAT(error({.ignore = {"pay:new"}}),
              HasSubstr("the faults are lost,"));
  const std::stop_source stop;
  std::stop_source(stop).request_stop();
  EXPECT_THAT(error({.stop = stop.get_token()}), HasSubstr("CANCELLED"));
  EXPECT_THAT(CheckTrips([](int row, Trip& trip) {
                if (row == 2000) trip["pay"] = "a,b";
              })
                  .status()
                  .message(),
              HasSubstr("line 2002"));
  EXPECT_THAT(Validate(FitTrips(), {DataFile("absent.csv")}).status().message(),
              HasSubstr("absent.csv"));
  EXPECT_THAT(
      Validate(FitTrips(1, 5, {.profile = false}), {}).status().message(),
      HasSubstr("the transform has no profile"));
}

}  // namespace
}  // namespace penstock::analysis
