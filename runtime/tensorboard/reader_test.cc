#include "penstock/runtime/tensorboard/reader.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/runtime/tensorboard/records/record.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

template <typename T>
std::string Raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string Number(int field, int64_t n) {
  return Varint(field << 3) + Varint(n);
}

std::string Bytes(int field, std::string_view bytes) {
  return absl::StrCat(Varint(field << 3 | 2), Varint(bytes.size()), bytes);
}

std::string Header(uint64_t length) {
  return Raw(length) + Raw(internal::MaskedCrc(Raw(length)));
}

std::string Record(const std::string& payload) {
  return Header(payload.size()) + payload + Raw(internal::MaskedCrc(payload));
}

std::string Summary(int64_t step, const std::string& fields) {
  return Record(Number(2, step) +
                Bytes(5, Bytes(1, Bytes(1, "loss") + fields)));
}

std::string Scalar(int64_t step, float value = 0) {
  return Summary(step, "\x15" + Raw(value));
}

std::string Resume(int64_t step) {
  const std::string start = Record(Number(2, step) + Bytes(7, Number(1, 1)));
  return Record(Bytes(3, "brain.Event:2")) + start + start;
}

std::string Time(double wall_time) { return "\x09" + Raw(wall_time); }

// These two have the form that writers give to events.
std::string ScalarAt(double wall_time, int64_t step, float value = 0,
                     std::string_view tag = "loss") {
  return Record(Time(wall_time) + (step == 0 ? "" : Number(2, step)) +
                Bytes(5, Bytes(1, Bytes(1, tag) + "\x15" + Raw(value))));
}

std::string StartAt(double wall_time, int64_t step) {
  return Record(Time(wall_time) + Number(2, step) + Bytes(7, Number(1, 1)));
}

std::string Plugin(std::string_view name) {
  return Bytes(9, Bytes(1, Bytes(1, name)));
}

std::string Tensor(int dtype, const std::string& elements,
                   const std::vector<int64_t>& shape = {}) {
  std::string dimensions;
  for (const int64_t size : shape) dimensions += Bytes(2, Number(1, size));
  return Bytes(8, Number(1, dtype) + Bytes(2, dimensions) + elements);
}

class ReaderTest : public testing::Test {
 protected:
  void Append(const std::string& name, std::string_view bytes) {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::app) << bytes;
  }

  void Replace(const std::string& name, std::string_view bytes) {
    fs::remove(folder_ / name);
    Append(name, bytes);
  }

  // The new scalars, as "step=value".
  std::vector<std::string> Read() {
    std::vector<std::string> points;
    status_ = reader_.Read([&](const Value& value) {
      if (value.kind != ValueKind::kScalar) return;
      points.push_back(absl::StrCat(value.step, "=", value.scalar));
    });
    return points;
  }

  std::vector<std::string> ReadAfresh(const ReaderOptions& options = {}) {
    reader_ = Reader(folder_.native(), options);
    return Read();
  }

  const fs::path folder_ =
      fs::path(testing::TempDir()) /
      testing::UnitTest::GetInstance()->current_test_info()->name();
  Reader reader_{folder_.native()};
  absl::Status status_;
};

TEST_F(ReaderTest, ReadsAKnownRecord) {
  std::string bytes;
  ASSERT_TRUE(absl::HexStringToBytes(
      "1a00000000000000129bd82d09000000000000f03f10012a0d0a0b0a046c6f7373150000"
      "003f27f95db1",
      &bytes));
  Append("tfevents", bytes);
  EXPECT_THAT(Read(), ElementsAre("1=0.5"));
}

TEST_F(ReaderTest, AFileCutAtAnyByteYieldsItsWholeRecordsAndLaterTheRest) {
  const std::string file = Scalar(1) + Scalar(2) + Scalar(3);
  const std::vector<std::string> all = {"1=0", "2=0", "3=0"};
  for (size_t cut = 0; cut <= file.size(); ++cut) {
    const auto whole = all.begin() + cut / Scalar(1).size();
    Replace("tfevents", file.substr(0, cut));
    EXPECT_EQ(ReadAfresh(), std::vector(all.begin(), whole)) << cut;
    EXPECT_TRUE(status_.ok()) << status_;
    Append("tfevents", file.substr(cut));
    EXPECT_EQ(Read(), std::vector(whole, all.end())) << cut;
    EXPECT_TRUE(status_.ok()) << status_;
  }
}

TEST_F(ReaderTest, AFlippedByteCostsOneRecordAndIsReportedOnce) {
  const size_t size = Scalar(1).size();
  for (size_t at = 0; at < 3 * size; ++at) {
    std::string file = Scalar(1) + Scalar(2) + Scalar(3);
    file[at] ^= 0x40;
    Replace("tfevents", file);
    std::vector<std::string> others = {"1=0", "2=0", "3=0"};
    others.erase(others.begin() + at / size);
    EXPECT_EQ(ReadAfresh(), others) << at;
    EXPECT_TRUE(absl::IsDataLoss(status_));
    EXPECT_THAT(status_.message(),
                HasSubstr(absl::StrCat((folder_ / "tfevents").native(),
                                       ": at offset ", at / size * size, ":")));
    Append("tfevents", Scalar(4));
    EXPECT_THAT(Read(), ElementsAre("4=0")) << at;
    EXPECT_TRUE(status_.ok()) << status_;
  }
}

TEST_F(ReaderTest, FindsTheRecordsBehindATornOne) {
  for (size_t cut = 1; cut < Scalar(2).size(); ++cut) {
    Replace("tfevents", Scalar(1) + Scalar(2).substr(0, cut) + Scalar(3));
    EXPECT_THAT(ReadAfresh(), ElementsAre("1=0", "3=0")) << cut;
    EXPECT_TRUE(absl::IsDataLoss(status_));
  }
}

TEST_F(ReaderTest, RefusesAFalseLengthAndARecordOverTheLimit) {
  for (const uint64_t length : {uint64_t{1} << 40, ~uint64_t{0}}) {
    Replace("tfevents", Scalar(1) + Header(length) + Scalar(2));
    EXPECT_THAT(ReadAfresh(), ElementsAre("1=0", "2=0"));
    EXPECT_THAT(status_.message(), HasSubstr("the limit is 1073741824"));
  }
  Replace("tfevents", Record(Bytes(4, std::string(300000, 'x'))) + Scalar(2));
  EXPECT_THAT(ReadAfresh(), ElementsAre("2=0"));
  EXPECT_TRUE(status_.ok());
  EXPECT_THAT(ReadAfresh({.max_record_bytes = 100}), ElementsAre("2=0"));
  EXPECT_THAT(status_.message(), HasSubstr("claims 300004 bytes"));
}

TEST_F(ReaderTest, ReportsARecordThatIsNoEventAndSkipsAnEmptyOne) {
  Append("tfevents", Record("") + Record("\xff") + Scalar(1));
  EXPECT_THAT(Read(), ElementsAre("1=0"));
  EXPECT_THAT(status_.message(), HasSubstr("16: the record is no event"));
}

TEST_F(ReaderTest, FollowsAnOlderFileThatGrowsAfterANewerAppears) {
  EXPECT_THAT(Read(), IsEmpty());
  EXPECT_TRUE(absl::IsNotFound(status_));
  Append("tfevents.1", Scalar(1));
  Append("tfevents.2", Scalar(2));
  EXPECT_THAT(Read(), ElementsAre("1=0", "2=0"));
  Append("tfevents.1", Scalar(3));
  EXPECT_THAT(Read(), ElementsAre("3=0"));
  EXPECT_THAT(Read(), IsEmpty());
}

TEST_F(ReaderTest, DeliversOnlyWhatIsNewInALongerCopy) {
  Append("tfevents", Scalar(1) + Scalar(2));
  Append("tfevents.tmp", Scalar(1) + Scalar(2) + Scalar(3));
  EXPECT_THAT(Read(), ElementsAre("1=0", "2=0"));
  fs::rename(folder_ / "tfevents.tmp", folder_ / "tfevents");
  EXPECT_THAT(Read(), ElementsAre("3=0"));
  Replace("tfevents", Scalar(1));
  EXPECT_THAT(Read(), IsEmpty());
  Append("tfevents", Scalar(2) + Scalar(3) + Scalar(4));
  EXPECT_THAT(Read(), ElementsAre("4=0"));
}

TEST_F(ReaderTest, ReadsADifferentFileOfTheSameNameFromItsStart) {
  Append("tfevents", Scalar(1) + Scalar(2));
  Read();
  Replace("tfevents", Scalar(1, 5));
  EXPECT_THAT(Read(), ElementsAre("1=5"));
}

TEST_F(ReaderTest, LeavesOutWhatAResumptionAbandoned) {
  std::vector<std::string> expected;
  for (int step = 10; step <= 150; step += 10) {
    Append("tfevents.1", Scalar(step, 1));
    if (step <= 120) {
      expected.push_back(absl::StrCat(step, step < 110 ? "=1" : "=2"));
    }
  }
  Append("tfevents.2", Resume(110) + Scalar(110, 2) + Scalar(120, 2));
  EXPECT_EQ(Read(), expected);
  EXPECT_EQ(ReadAfresh({.keep_abandoned = true}).size(), 17);
}

TEST_F(ReaderTest, EachResumptionAbandonsOnlyWhatCameBeforeItInItsRun) {
  Append("a/tfevents", Scalar(1) + Scalar(2) + Scalar(3) + Resume(3) +
                           Scalar(3, 1) + Resume(2) + Scalar(2, 2) +
                           Scalar(3, 2) + Scalar(4, 2) + Resume(4));
  Append("b/tfevents", Scalar(9));
  EXPECT_THAT(Read(), ElementsAre("1=0", "2=2", "3=2", "9=0"));
}

TEST_F(ReaderTest, AResumptionSparesWhatAnEarlierFileGotAfterIt) {
  Append("tfevents.1", ScalarAt(1, 4) + ScalarAt(2, 5) + ScalarAt(3, 6) +
                           ScalarAt(10, 7) + ScalarAt(11, 8));
  Append("tfevents.2", StartAt(3, 5) + ScalarAt(12, 5, 2));
  EXPECT_THAT(Read(), ElementsAre("4=0", "7=0", "8=0", "5=2"));
}

TEST_F(ReaderTest, AResumptionToALowerStepMayBeTheEarlierOne) {
  Append("tfevents.1", ScalarAt(1, 3) + ScalarAt(5, 4) + ScalarAt(6, 5));
  Append("tfevents.2", StartAt(9, 5));
  Append("tfevents.3", StartAt(2, 0));
  EXPECT_THAT(Read(), ElementsAre("4=0"));
}

TEST_F(ReaderTest, RanksThatResumeInOneFolderKeepTheirCurves) {
  // The second rank starts before the first logs, or after its first point.
  for (const double second_start : {11, 13}) {
    Replace("tfevents.1", StartAt(1, 5) + ScalarAt(2, 5) + ScalarAt(3, 6));
    Replace("tfevents.2",
            StartAt(10, 5) + ScalarAt(12, 5, 1) + ScalarAt(14, 6, 1));
    Replace("tfevents.3", StartAt(second_start, 5) + ScalarAt(15, 5, 2));
    EXPECT_THAT(ReadAfresh(), ElementsAre("5=1", "6=1", "5=2"));
  }
}

TEST_F(ReaderTest, AFirstStartSparesItsFileUnlessItGoesBack) {
  for (const double start : {5, 11}) {
    Replace("tfevents", ScalarAt(10, 0, 1, "rate") + StartAt(start, 0) +
                            ScalarAt(12, 0, 2));
    EXPECT_THAT(ReadAfresh(), ElementsAre("0=1", "0=2"));
  }
  Replace("tfevents", ScalarAt(1, 2) + ScalarAt(2, 3) + ScalarAt(3, 4) +
                          StartAt(4, 3) + ScalarAt(5, 3, 1));
  EXPECT_THAT(ReadAfresh(), ElementsAre("2=0", "3=1"));
}

TEST_F(ReaderTest, WaitsForTheBytesOfAnEndThatIsStillZeros) {
  const std::string file = ScalarAt(1, 1) + ScalarAt(2, 2) + ScalarAt(3, 3);
  for (size_t arrived = 0; arrived < file.size(); ++arrived) {
    Replace("tfevents",
            file.substr(0, arrived) + std::string(file.size() - arrived, 0));
    std::vector<std::string> points = ReadAfresh();
    EXPECT_TRUE(status_.ok()) << status_;
    Replace("tfevents", file);
    for (const std::string& point : Read()) points.push_back(point);
    EXPECT_THAT(points, ElementsAre("1=0", "2=0", "3=0")) << arrived;
    EXPECT_TRUE(status_.ok()) << status_;
  }
}

TEST_F(ReaderTest, DeliversEachRecordOnceInWhateverOrderItsBytesArrive) {
  std::string file;
  std::multiset<std::string> all;
  for (int step = 0; step < 40; ++step) {
    file +=
        ScalarAt(1.1 * step, step, 1, std::string(1 + step * step / 5, 'x'));
    all.insert(absl::StrCat(step, "=1"));
  }
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    std::vector<size_t> cuts = {0, file.size()};
    for (int i = 0; i < 8; ++i) cuts.push_back(random() % file.size());
    std::ranges::sort(cuts);
    std::vector<size_t> order(cuts.size() - 1);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);

    reader_ = Reader(folder_.native());
    std::string seen;
    std::multiset<std::string> points;
    for (const size_t piece : order) {
      const size_t size = cuts[piece + 1] - cuts[piece];
      seen.resize(std::max(seen.size(), cuts[piece + 1]));
      seen.replace(cuts[piece], size, file, cuts[piece], size);
      Replace("tfevents", seen);
      for (const std::string& point : Read()) points.insert(point);
    }
    EXPECT_EQ(points, all) << round;
    EXPECT_THAT(Read(), IsEmpty());
    EXPECT_TRUE(status_.ok()) << status_;
  }
}

TEST_F(ReaderTest, ReadsScalarsOfEveryTagLengthAndStep) {
  std::string file;
  std::vector<std::string> expected;
  for (size_t size = 0; size < 300; ++size) {
    for (const int64_t step : {0L, 127L, 128L, -1L, INT64_MAX}) {
      file += ScalarAt(1.5, step, 2, std::string(size, '\x15'));
      expected.push_back(absl::StrCat(size, " ", step, " 1.5 2 scalars"));
    }
  }
  Append("tfevents", file);
  std::vector<std::string> seen;
  status_ = reader_.Read([&](const Value& value) {
    seen.push_back(absl::StrCat(value.tag.size(), " ", value.step, " ",
                                value.wall_time, " ", value.scalar, " ",
                                value.plugin));
  });
  EXPECT_EQ(seen, expected);
  EXPECT_TRUE(status_.ok()) << status_;
}

TEST_F(ReaderTest, FindsAResumptionBehindDamageInALongFile) {
  std::string filler;
  for (int i = 0; i < 20; ++i) filler += ScalarAt(1, 9);
  for (size_t cut = 1; cut < ScalarAt(1, 1).size(); ++cut) {
    Replace("tfevents", filler + ScalarAt(1, 1).substr(0, cut) + StartAt(2, 5) +
                            ScalarAt(3, 5) + Record(Bytes(4, filler)));
    EXPECT_THAT(ReadAfresh(), ElementsAre("5=0")) << cut;
    EXPECT_TRUE(absl::IsDataLoss(status_));
  }
}

TEST_F(ReaderTest, ACurveLeavesOutWhatWasAbandonedInOneFileOrInSeveral) {
  const std::string first = ScalarAt(1, 1) + ScalarAt(2, 3, 9) + Record("\xff");
  const std::string second = StartAt(3, 2) + ScalarAt(4, 2, 1);
  Append("one/tfevents", first + second);
  Append("two/tfevents.1", first);
  Append("two/tfevents.2", second);
  const auto [curves, status] = ReadCurves(folder_.native());
  ASSERT_EQ(curves.size(), 2);
  for (const Curve& curve : curves) {
    EXPECT_EQ(curve.count, 2);
    EXPECT_EQ(curve.max, 1);
  }
  // Each run's damage is reported once.
  EXPECT_EQ(std::ranges::count(status.message(), '\n'), 1) << status;
  EXPECT_EQ(ReadCurves(folder_.native(), 10, {.keep_abandoned = true})
                .curves.at(0)
                .count,
            3);
}

TEST_F(ReaderTest, KeepsCurvesApartInWhateverOrderTheirTagsCome) {
  for (const char tag : std::string("ababcabbca")) {
    Append("x/tfevents", ScalarAt(1, 1, 0, {&tag, 1}));
  }
  Append("y/tfevents", ScalarAt(1, 1, 0, "b"));
  std::string seen;
  for (const Curve& curve : ReadCurves(folder_.native()).curves) {
    absl::StrAppend(&seen, curve.run, curve.tag, curve.count, " ");
  }
  EXPECT_EQ(seen, "xa4 xb4 xc2 yb1 ");
}

TEST_F(ReaderTest, ReadsTensorScalarsWhoseOnlyMetadataWasAbandoned) {
  Append("tfevents.1", Summary(1, Plugin("scalars") + Tensor(1, "")));
  Append("tfevents.2", Resume(1) + Summary(1, Tensor(1, Bytes(4, Raw(0.5f)))) +
                           Summary(2, Tensor(2, Bytes(6, Raw(2.5)), {1})) +
                           Summary(3, Tensor(3, Number(7, -7))) +
                           Summary(4, Tensor(19, Number(13, 0xc100))) +
                           Summary(5, Tensor(14, Number(13, 0x3fc0))));
  EXPECT_THAT(Read(), ElementsAre("1=0.5", "2=2.5", "3=-7", "4=-2.5", "5=1.5"));
  EXPECT_TRUE(status_.ok()) << status_;
}

TEST_F(ReaderTest, RefusesATensorOfAFalseShape) {
  Append("tfevents",
         Summary(1, Plugin("scalars") + Tensor(1, "", {1LL << 40})));
  EXPECT_THAT(Read(), IsEmpty());
  EXPECT_THAT(status_.message(), HasSubstr("malformed value"));
}

TEST_F(ReaderTest, DecodesHistogramsInBothForms) {
  const std::string proto = "\x09" + Raw(1.5) + "\x11" + Raw(2.5) +
                            Bytes(6, Raw(1.0) + Raw(2.0) + Raw(9.0)) +
                            Bytes(7, Raw(0.0) + Raw(4.0) + Raw(5.0));
  std::string rows;
  for (const double cell : {1.5, 2.0, 4.0, 2.0, 2.5, 5.0}) rows += Raw(cell);
  Append("tfevents", Summary(1, Bytes(5, proto)) +
                         Summary(2, Plugin("histograms") +
                                        Tensor(2, Bytes(4, rows), {2, 3})));
  std::string seen;
  status_ = reader_.Read([&](const Value& value) {
    const auto buckets = DecodeHistogram(value);
    ASSERT_TRUE(buckets.ok()) << buckets.status();
    for (const auto& [left, right, count] : *buckets) {
      absl::StrAppend(&seen, left, "-", right, ":", count, " ");
    }
    EXPECT_FALSE(DecodeContents(value).ok());
  });
  EXPECT_EQ(seen, "1.5-2:4 2-2.5:5 1.5-2:4 2-2.5:5 ");
}

TEST_F(ReaderTest, ReadsEachFolderOnceDespiteLinks) {
  Append("logs/run/tfevents", Scalar(1));
  Append("outside/tfevents", Scalar(2));
  fs::create_symlink("..", folder_ / "logs/run/up");
  fs::create_symlink("run", folder_ / "logs/latest");
  fs::create_symlink("../outside", folder_ / "logs/linked");
  fs::create_symlink("tfevents.self", folder_ / "logs/tfevents.self");
  std::vector<std::string> runs;
  status_ = Reader((folder_ / "logs").native()).Read([&](const Value& value) {
    runs.emplace_back(value.run);
  });
  EXPECT_THAT(runs, ElementsAre("linked", "run"));
  EXPECT_TRUE(status_.ok()) << status_;
}

TEST_F(ReaderTest, AThinnedCurveKeepsItsEndsAndItsSpike) {
  std::string file;
  for (int step = 0; step < 5000; ++step) {
    file += Scalar(step, step == 1234 ? 99 : step % 7 == 3 ? NAN : 1);
  }
  Append("tfevents", file);
  EXPECT_EQ(ReadCurves(folder_.native(), 5000).curves.at(0).points.size(),
            5000);
  const Curve curve = ReadCurves(folder_.native(), 50).curves.at(0);
  EXPECT_LE(curve.points.size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(curve.points, {}, &CurvePoint::step));
  EXPECT_EQ(std::ranges::count(curve.points, 1234, &CurvePoint::step), 1);
  EXPECT_EQ(curve.points.front().step, 0);
  EXPECT_EQ(curve.points.back().step, 4999);
  EXPECT_EQ(curve.count, 5000);
  EXPECT_EQ(curve.min, 1);
  EXPECT_EQ(curve.max, 99);
}

}  // namespace
}  // namespace penstock::tensorboard
