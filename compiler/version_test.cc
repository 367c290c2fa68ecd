// What the IR may use, for each version of Kubeflow Pipelines.

#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/test_components.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class VersionTest : public testing::Test {
 protected:
  using Retry = ml_pipelines::PipelineTaskSpec::RetryPolicy;

  Call::Task Add(const std::string& name) {
    return p.Add(Call{test::Exit(0, name)});
  }

  // Returns the diagnostics about versions, each as "LINE: SEVERITY: MESSAGE".
  std::vector<std::string> Missing(std::optional<KfpVersion> kfp) {
    Diagnostics diagnostics;
    compiled = Compile(p, diagnostics, {.kfp = kfp});
    std::vector<std::string> lines;
    for (const Diagnostic& found : diagnostics.Sorted()) {
      if (found.message.find("needs Kubeflow") == std::string::npos) continue;
      lines.push_back(absl::StrCat(
          found.location.line,
          found.severity == Severity::kError ? ": error: " : ": note: ",
          found.message));
    }
    return lines;
  }

  // Returns `text` as Missing() would, for the line `above` the call.
  static std::string At(
      int above, const std::string& text,
      std::source_location here = std::source_location::current()) {
    return absl::StrCat(here.line() - above, ": ", text);
  }

  Retry::Policy PolicyOf(const std::string& task) const {
    const auto& tasks = compiled.value().document().spec.root().dag().tasks();
    return tasks.at(task).retry_policy().policy();
  }

  Pipeline p{"versions"};
  std::optional<CompiledPipeline> compiled;
};

TEST_F(VersionTest, ReadsVersionsAsServersGiveThem) {
  for (const char* text : {"2.18", "2.18.2", "v2.18.0-rc.1", "2.18.0+abc"}) {
    EXPECT_EQ(KfpVersion::Parse(text), (KfpVersion{2, 18})) << text;
  }
  for (const char* text : {"", "2", "2.", "1.8", "unknown", "2.x", "2. 1",
                           "2.1.2.3", "2.99999999999"}) {
    EXPECT_EQ(KfpVersion::Parse(text), std::nullopt) << text;
  }
  EXPECT_LT((KfpVersion{2, 5}), (KfpVersion{2, 14}));
}

TEST_F(VersionTest, ARetryCoversFailuresAndErrorsWhereTheIrCanSaySo) {
  Add("task").Retry(2);
  EXPECT_THAT(Missing(std::nullopt), IsEmpty());
  EXPECT_EQ(PolicyOf("task"), Retry::POLICY_UNSPECIFIED);
  EXPECT_THAT(Missing(KfpVersion{2, 17}), IsEmpty());
  EXPECT_EQ(PolicyOf("task"), Retry::POLICY_UNSPECIFIED);
  EXPECT_THAT(Missing(KfpVersion{2, 18}), IsEmpty());
  EXPECT_EQ(PolicyOf("task"), Retry::POLICY_ALWAYS);
}

TEST_F(VersionTest, WritesEachPolicyThatIsAskedFor) {
  Add("a").Retry(1, {.on = RetryOn::kAlways});
  Add("b").Retry(1, {.on = RetryOn::kFailure});
  Add("c").Retry(1, {.on = RetryOn::kError});
  Add("d").Retry(1, {.on = RetryOn::kTransientError});
  EXPECT_THAT(Missing(std::nullopt), testing::SizeIs(4));
  EXPECT_EQ(PolicyOf("a"), Retry::POLICY_ALWAYS);
  EXPECT_EQ(PolicyOf("b"), Retry::POLICY_ON_FAILURE);
  EXPECT_EQ(PolicyOf("c"), Retry::POLICY_ON_ERROR);
  EXPECT_EQ(PolicyOf("d"), Retry::POLICY_ON_TRANSIENT_ERROR);
}

TEST_F(VersionTest, ANewerFeatureIsANoteOrAnErrorAtItsLine) {
  const std::string needs = "a resource claim needs Kubeflow Pipelines 2.18";
  p.If(p.Input<bool>("go"), [&] {
    auto task = Add("task");
    task.With(kubernetes::ResourceClaim{"gpu"});
  });
  const std::string note = At(2, "note: " + needs);
  const std::string error = At(3, "error: " + needs + ", not 2.17");
  EXPECT_THAT(Missing(std::nullopt), ElementsAre(note));
  EXPECT_THAT(Missing(KfpVersion{2, 17}), ElementsAre(error));
  EXPECT_FALSE(compiled.has_value());
  EXPECT_THAT(Missing(KfpVersion{3, 0}), IsEmpty());
}

TEST_F(VersionTest, ChoicesAreRefusedAtTheirInput) {
  Add("task");
  p.Input<std::string>("mode", "a").Choices({"a", "b"});
  const std::string error = At(1, "error: a list of allowed values");
  EXPECT_THAT(Missing(KfpVersion{2, 15}),
              ElementsAre(testing::StartsWith(error)));
}

TEST_F(VersionTest, SeesIntoAnEmbeddedPipeline) {
  Pipeline inner("inner");
  inner.Add(Call{test::Exit(0, "task")})
      .Retry(1, {.on = RetryOn::kError})
      .With(kubernetes::ResourceClaim{"gpu"});
  Diagnostics unused;
  const auto component = test::Load(Compile(inner, unused).value().ToYaml());
  Add("task");
  p.Add(Call{component});
  const auto is_at_call = testing::StartsWith(At(1, "note: "));
  EXPECT_THAT(Missing(std::nullopt), ElementsAre(is_at_call, is_at_call));
  const std::string yaml = compiled.value().ToYaml();
  EXPECT_THAT(yaml, HasSubstr("policy: POLICY_ON_ERROR"));
  EXPECT_THAT(yaml, HasSubstr("resourceClaimTemplateName: gpu"));
}

TEST_F(VersionTest, RefusesEachFeatureUntilItsFirstVersion) {
  p.Configure({.workspace = Workspace{.size = "1Gi"}});
  const auto size = p.Input<std::string>("size", "1G").Choices({"1G", "2G"});
  Add("sized").MemoryLimit(size).Retry(1);
  Add("prepared").With(kubernetes::InitContainer{.name = "a", .image = "b"});
  test::Pass(p, p.ParallelFor(std::vector<int64_t>{1, 2},
                              [&](auto item) { return test::Pass(p, item); }));
  const struct {
    KfpFeature feature;
    int minor;
  } cases[] = {
      {KfpFeature::kRunTimeResources, 4}, {KfpFeature::kRetries, 5},
      {KfpFeature::kFanIn, 14},           {KfpFeature::kWorkspace, 15},
      {KfpFeature::kLiterals, 16},        {KfpFeature::kInitContainers, 18}};
  for (const auto& [feature, minor] : cases) {
    const auto names_it = Contains(
        HasSubstr(absl::StrCat("error: ", Describe(feature), " needs")));
    EXPECT_THAT(Missing(KfpVersion{2, minor - 1}), names_it);
    EXPECT_THAT(Missing(KfpVersion{2, minor}), testing::Not(names_it));
  }
}

}  // namespace
}  // namespace penstock
