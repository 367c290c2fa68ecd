// The limits of docs/reference/limits.md that only C++ reaches, just past their
// values and under a memory cap. tests/conformance/test_limits.py has the
// others.

#include <sys/resource.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"
#include "penstock/components/analysis/steps/shard.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/runtime/component/viewers.h"
#include "penstock/runtime/tensorboard/writer.h"
#include "penstock/sdk/pipeline.h"

namespace penstock {
namespace {

using ::testing::HasSubstr;

class LimitsTest : public testing::Test {
 protected:
  // A sanitizer maps terabytes. .bazelrc defines the macro for each of them.
#ifndef NDEBUG_SANITIZER
  static void SetUpTestSuite() {
    constexpr rlimit kCap = {rlim_t{1} << 30, rlim_t{1} << 30};
    ASSERT_EQ(setrlimit(RLIMIT_DATA, &kCap), 0);
  }
#endif
};

// `error_for` gives the message for a size, or nothing if that is accepted.
void ExpectLimit(int64_t most, const std::string& cause,
                 const std::function<std::string(int64_t)>& error_for) {
  EXPECT_EQ(error_for(most), "") << cause;
  EXPECT_THAT(error_for(most + 1), HasSubstr(cause));
}

void ExpectPipelineLimit(int64_t most, const std::string& cause,
                         const std::function<void(Pipeline&, int64_t)>& build) {
  ExpectLimit(most, cause, [&](int64_t size) {
    Pipeline p("limits");
    build(p, size);
    Diagnostics diagnostics;
    return Compile(p, diagnostics) ? ""
                                   : diagnostics.ToString(Severity::kError);
  });
}

TEST_F(LimitsTest, OfTheLanguage) {
  const auto task = test::Exit(0, "task");
  ExpectPipelineLimit(4096, "scopes are nested more than 4096 deep",
                      [&](Pipeline& p, int64_t left) {
                        std::function<void()> nest = [&] {
                          p.Add(Call{task});
                          if (left-- > 0) p.WithGroup("group", nest);
                        };
                        nest();
                      });
  ExpectPipelineLimit(24, "nested more than 24 deep",
                      [](Pipeline& p, int64_t depth) {
                        Json value = 1;
                        while (depth-- > 0) value = List(1, value);
                        test::Pass(p, value.list());
                      });
  ExpectPipelineLimit(int64_t{1} << 53, "beyond 2^53",
                      [](Pipeline& p, int64_t n) { test::Pass(p, n); });
  ExpectPipelineLimit(32, "nested more than 32 deep",
                      [&](Pipeline& p, int64_t depth) {
                        Condition test = p.Input<bool>("flag");
                        while (depth-- > 0) test = !test;
                        p.If(test, [&] { p.Add(Call{task}); });
                      });
  // The least power of two that is past the limit is 2^20.
  ExpectPipelineLimit(19, "more than 1000000 parts",
                      [](Pipeline& p, int64_t doublings) {
                        Value<std::string> text = p.Input<std::string>("text");
                        while (doublings-- > 0) text = text + text;
                        test::Pass(p, text);
                      });
}

TEST_F(LimitsTest, OfEvents) {
  tensorboard::Writer writer(testing::TempDir() + "events");
  writer.Markdown("text", 0, std::string(size_t{128} << 20, 'x'));
  EXPECT_THAT(writer.Flush().message(), HasSubstr("the event is over 128 MiB"));

  ExpectLimit(8192, "a side of over 8192 pixels", [&](int64_t width) {
    const std::vector<float> point = {1, 2};
    const std::vector<uint8_t> line(width);
    writer.Embedding("points", width,
                     {.dimensions = 2,
                      .coordinates = point,
                      .thumbnails = {{static_cast<int>(width), 1, 1, line}}});
    return std::string(writer.Flush().message());
  });
}

TEST_F(LimitsTest, OfAConfusionMatrix) {
  ExpectLimit(1000, "1001 classes, not 1 to 1000", [](int64_t count) {
    std::vector<std::string> classes;
    while (count-- > 0) classes.push_back(absl::StrCat(count));
    OutputArtifact output;
    return std::string(LogConfusionMatrix(output, classes, {0}, {0}).message());
  });
}

}  // namespace

namespace analysis {
namespace {

// Of a fit on one row, whose list 'v' has `items` numbers.
std::string FitError(const Function& function, int64_t items = 1) {
  Frame data = {testing::Data<double>("x", "[1]"),
                testing::Data<int64_t>("id", "[0]"),
                testing::Data<std::vector<std::string>>("words", R"([["a"]])"),
                Array("v", {Kind::kNumber, /*list=*/true})};
  while (items-- > 0) data.back().AddNumber(1);
  data.back().EndList();
  return std::string(Fit(function, {testing::InMemory(data)}, {.threads = 1})
                         .status()
                         .message());
}

void ExpectFitLimit(int64_t most, const std::string& cause,
                    const std::function<void(Inputs&, Outputs&, int)>& add) {
  ExpectLimit(most, cause, [&](int64_t size) {
    return FitError([&](Inputs& in, Outputs& out) {
      add(in, out, static_cast<int>(size));
    });
  });
}

TEST_F(LimitsTest, OfAPlan) {
  ExpectFitLimit(4096, "nested more than 4096 deep",
                 [](Inputs& in, Outputs& out, int depth) {
                   auto x = in.Number("x");
                   while (depth-- > 0) x = -x;
                   out.Add("y", x);
                 });
  ExpectFitLimit(100, "more than 100 phases",
                 [](Inputs& in, Outputs& out, int phases) {
                   auto x = in.Number("x");
                   while (phases-- > 0) x = x - Mean(x);
                   out.Add("y", x);
                 });
}

TEST_F(LimitsTest, OfMappers) {
  const std::string too_wide = "the width must be from 0 to 65536";
  ExpectFitLimit(65'536, too_wide, [](Inputs& in, Outputs& out, int width) {
    out.Add("y", Pad(in.Numbers("v"), width));
  });
  ExpectFitLimit(65'536, too_wide, [](Inputs& in, Outputs& out, int width) {
    out.Add("y", OneHot(in.Integer("id"), width));
  });
  ExpectFitLimit(65'536, too_wide, [](Inputs& in, Outputs& out, int width) {
    out.Add("y", MultiHot(HashBucket(in.Texts("words"), width)));
  });
  ExpectFitLimit(64, "max <= 64", [](Inputs& in, Outputs& out, int max) {
    out.Add("y", NGrams(in.Texts("words"), {.max = max}));
  });
}

TEST_F(LimitsTest, OfAnalyzers) {
  ExpectFitLimit(1'000'000, "buckets must be from 1 to 1000000",
                 [](Inputs& in, Outputs& out, int buckets) {
                   out.Keep("y", Quantiles(in.Number("x"), buckets));
                 });
  ExpectFitLimit(1'000'000, "bins must be from 1 to 1000000",
                 [](Inputs& in, Outputs& out, int bins) {
                   out.Keep("y", Histogram(in.Number("x"), bins));
                 });
  ExpectFitLimit(10'000'000, "a top_k from 1 to 10000000",
                 [](Inputs& in, Outputs& out, int top_k) {
                   out.Keep("y", ApproximateVocabulary(in.Texts("words"),
                                                       {.top_k = top_k}));
                 });
  ExpectLimit(65'536, "the limit is 65536", [](int64_t items) {
    return FitError(
        [](Inputs& in, Outputs& out) {
          out.Keep("y", ElementwiseMean(in.Numbers("v")));
        },
        items);
  });
  ExpectLimit(1024, "the limit is 1024", [](int64_t items) {
    return FitError(
        [](Inputs& in, Outputs& out) {
          out.Keep("y", Covariance(in.Numbers("v")));
        },
        items);
  });
}

TEST_F(LimitsTest, OfAShard) {
  const std::string folder = ::testing::TempDir() + "shard/";
  std::filesystem::create_directory(folder);
  const size_t name_bytes = folder.size() + 200;
  for (size_t bytes = 0; bytes <= size_t{100} << 10; bytes += name_bytes)
    std::ofstream(absl::StrCat(folder, std::string(194, 'a'), 100'000 + bytes))
        << "x\n";
  EXPECT_EQ(internal::MakeShards({folder}, {}, 2).status().message(), "");
  EXPECT_THAT(internal::MakeShards({folder}, {}, 1).status().message(),
              HasSubstr("take more than 100 KiB"));
}

}  // namespace
}  // namespace analysis
}  // namespace penstock
