// How Kubernetes settings are joined, routed and checked. tests/conformance
// compares each one's form with what kfp-kubernetes writes.

#include "penstock/sdk/kubernetes.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "google/protobuf/util/json_util.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/test_components.h"
#include "penstock/sdk/graph/json_text.h"

namespace penstock::kubernetes {
namespace {

using namespace std::chrono_literals;
using test::Pass;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Text = Value<std::string>;

class KubernetesTest : public testing::Test {
 protected:
  Call::Task Add(Pipeline& to, const std::string& name) {
    return to.Add(Call{test::Exit(0, name)});
  }
  Call::Task Add(const std::string& name = "use") { return Add(p, name); }

  const ir::Document& Ir() {
    if (!compiled_) {
      Diagnostics diagnostics;
      compiled_ = Compile(p, diagnostics);
      EXPECT_EQ(diagnostics.ToString(Severity::kWarning), "");
    }
    return compiled_.value().document();
  }

  const ml_pipelines::PipelineTaskSpec& Task(const std::string& name) {
    for (const auto& [key, component] : Ir().spec.components()) {
      const auto& tasks = component.dag().tasks();
      if (tasks.contains(name)) return tasks.at(name);
    }
    return Ir().spec.root().dag().tasks().at(name);
  }

  const std::string& Label(const std::string& task) {
    const std::string& component = Task(task).component_ref().name();
    return Ir().spec.components().at(component).executor_label();
  }

  // As JSON, with sorted keys.
  std::string Config(const std::string& task) {
    const auto& executors = Ir().platform.platforms()
                                .at("kubernetes")
                                .deployment_spec()
                                .executors();
    if (!executors.contains(Label(task))) return "";
    std::string json;
    EXPECT_TRUE(google::protobuf::util::MessageToJsonString(
                    executors.at(Label(task)), &json)
                    .ok());
    return internal::ParseJson(json).value().ToString();
  }

  // Expects exactly these errors and warnings, in this order.
  std::vector<Diagnostic> Expect(const std::vector<std::string>& parts) {
    Diagnostics diagnostics;
    Compile(p, diagnostics);
    std::vector<Diagnostic> found = diagnostics.Sorted(Severity::kWarning);
    EXPECT_EQ(found.size(), parts.size()) << diagnostics.ToString();
    found.resize(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      EXPECT_THAT(found[i].ToString(), HasSubstr(parts[i]));
      EXPECT_EQ(found[i].location.file, "compiler/kubernetes_test.cc");
    }
    return found;
  }

  Pipeline p{"test"};

 private:
  std::optional<CompiledPipeline> compiled_;
};

TEST_F(KubernetesTest, JoinsATasksSettingsWithThoseOfItsScopes) {
  const Settings usual = Settings()
                             .With(PodLabel{"team", "a"})
                             .With(PodLabel{"tier", "b"})
                             .With(Toleration{.key = "spot"})
                             .With(Timeout{1h});
  p.WithSettings(usual, [&] {
    p.WithSettings(usual, [&] {
      Add("own")
          .With(PodLabel{"team", "c"})
          .With(Toleration{.key = "gpu"})
          .With(Timeout{0s});
    });
  });
  Add("plain");
  EXPECT_EQ(Config("own"),
            R"({"podMetadata":{"labels":{"team":"c","tier":"b"}},)"
            R"("tolerations":[{"key":"spot","operator":"Exists"},)"
            R"({"key":"gpu","operator":"Exists"}]})");
  EXPECT_EQ(Config("plain"), "");
}

TEST_F(KubernetesTest, SharesAnExecutorOnlyIfTheSourcesAreEqual) {
  const auto use = test::Exit(0, "use");
  const auto first = p.Input<std::string>("first");
  p.Add(Call{use}).With(ImagePullSecret{first});
  p.Add(Call{use}).With(ImagePullSecret{first});
  p.Add(Call{use}).With(ImagePullSecret{p.Input<std::string>("second")});
  p.WithGroup("group", [&] { p.Add(Call{use}).With(ImagePullSecret{first}); });
  EXPECT_EQ(Label("use-2"), Label("use"));
  EXPECT_THAT(Config("use"), HasSubstr(R"(:"first")"));
  EXPECT_THAT(Config("use-3"), HasSubstr(R"(:"second")"));
  EXPECT_THAT(Config("use-4"), HasSubstr(R"(:"pipelinechannel--first")"));
  EXPECT_THAT(Task("use").inputs().parameters(), IsEmpty());
}

TEST_F(KubernetesTest, GivesAFieldOrComputedTextAStepOfItsOwn) {
  const auto names = p.Input<Dict>("names");
  Add("field").With(ImagePullSecret{Field<std::string>(names, "a")});
  Add("same").With(ImagePullSecret{Field<std::string>(names, "a")});
  Add("text").With(ImagePullSecret{"key-" + RunId()});
  EXPECT_EQ(Config("field"),
            R"({"imagePullSecret":[{"secretNameParameter":)"
            R"({"taskOutputParameter":{"outputParameterKey":"output",)"
            R"("producerTask":"pass-value"}}}]})");
  EXPECT_THAT(Task("same").dependent_tasks(), ElementsAre("pass-value"));
  EXPECT_THAT(Task("text").dependent_tasks(), ElementsAre("pass-value-2"));
}

TEST_F(KubernetesTest, PutsWhatATaskReadsIntoAClustersCacheKey) {
  const auto use = test::Exit(0, "use");
  const auto name = p.Input<std::string>("name");
  p.Add(Call{use}).With(ConfigMapAsVolume{"a", "/config"}).Caching(true);
  p.Add(Call{use}).With(ConfigMapAsVolume{"b", "/config"}).Caching(true);
  p.Add(Call{use})
      .With(ConfigMapAsVolume{"b", "/config"})
      .With(Timeout{1s})
      .Caching(true);
  p.Add(Call{use}).With(ConfigMapAsVolume{name, "/config"}).Caching(false);
  p.Add(Call{use}).With(ConfigMapAsVolume{name, "/config"});
  const auto digest = [&](const std::string& task) {
    const auto& input =
        Task(task).inputs().parameters().at("penstock-env-digest");
    return input.runtime_value().constant().string_value();
  };
  EXPECT_NE(digest("use"), digest("use-2"));
  EXPECT_EQ(digest("use-2"), digest("use-3"));
  EXPECT_THAT(Task("use-4").inputs().parameters(), IsEmpty());
  EXPECT_EQ(Task("use-5")
                .inputs()
                .parameters()
                .at("penstock-setting-1")
                .component_input_parameter(),
            "name");
  // A cluster fails on an absent value for an input that is not optional.
  EXPECT_TRUE(Ir().spec.components()
                  .at(Task("use-5").component_ref().name())
                  .input_definitions()
                  .parameters()
                  .at("penstock-setting-1")
                  .is_optional());
}

TEST_F(KubernetesTest, DropsASettingWhoseOptionalInputIsLeftOut) {
  p.Add(SubPipeline{
      "inner", [&](Pipeline& inner) {
        Add(inner, "use")
            .With(TolerationListJson{inner.OptionalInput<List>("tolerations")})
            .With(ImagePullPolicy::kNever);
      }});
  EXPECT_EQ(Config("use"), R"({"imagePullPolicy":"Never"})");
}

TEST_F(KubernetesTest, KeepsTheDurationOfAConstantJsonToleration) {
  Add().With(TolerationJson{
      Dict{{"key", "a"}, {"effect", "NoExecute"}, {"tolerationSeconds", 5}}});
  EXPECT_EQ(Config("use"), R"({"tolerations":[{"effect":"NoExecute",)"
                           R"("key":"a","tolerationSeconds":"5"}]})");
}

TEST_F(KubernetesTest, LeavesAClaimsTasksUncachedAndWithoutPodSettings) {
  p.WithSettings(Settings().Image("other").Caching(true).With(Timeout{1s}),
                 [&] {
                   p.Add(CreatePvc{.size = "1Gi", .name = "data-" + RunId()});
                   Add();
                 });
  const auto& executor = Ir().deployment.executors().at(Label("createpvc"));
  EXPECT_EQ(executor.container().image(), "argostub/createpvc");
  EXPECT_EQ(Config("createpvc"), "");
  EXPECT_FALSE(Task("createpvc").caching_options().enable_cache());
  EXPECT_THAT(Task("createpvc").dependent_tasks(), ElementsAre("pass-value"));
}

TEST_F(KubernetesTest, AClaimsTaskCanEndAWatchedScopeOrBeItsExitTask) {
  p.WithExitTask(Call{test::Report()},
                 [&] { p.WithExitTask(DeletePvc{"data"}, [&] { Add(); }); });
  EXPECT_FALSE(Task("deletepvc").has_trigger_policy());
}

TEST_F(KubernetesTest, AcceptsWhatKubernetesDoes) {
  const std::string longest(63, 'a');
  Add()
      .With(SecretAsEnv{"a.b-c", {{".dockerconfigjson", "my.var"}}})
      .With(FieldPathAsEnv{"metadata.labels['example.com/Team_1']", "TEAM"})
      .With(PvcMount{longest, "/a", "x/..y"})
      .With(PvcMount{longest, "/a/.b/", "z"})
      .With(EmptyDir{"0", "/c", "HugePages-2Mi", "0.5Gi"})
      .With(EphemeralVolume{"d", "/d", "1e9"})
      .With(PodLabel{"a.b/" + longest, ""})
      .With(PodAnnotation{"note", "any text: é"})
      .With(NodeAffinity{{{"cores", Match::kGt, {"-1"}}}, {}, 100})
      .With(Toleration{})
      .With(SecurityContext{.run_as_user = 0, .run_as_non_root = false})
      .With(InitContainer{.name = "init",
                          .image = "registry.example/a@sha256:0",
                          .env = {{"TEAM", ""}},
                          .mounts = {{"d", "/d"}},
                          .limits = {{"cpu", "500m"}}});
  Expect({});
}

TEST_F(KubernetesTest, ReportsBadTextAtItsCall) {
  const int line = __LINE__;
  Add()
      .With(SecretAsEnv{"My_Secret", {{"key", "A"}}})
      .With(ConfigMapAsEnv{"map", {{"a/b", "B"}}})
      .With(ConfigMapAsEnv{"map", {{"key", "1C"}}})
      .With(FieldPathAsEnv{"metadata.Name", "D"})
      .With(SecretAsVolume{"tls.example", "/tls"})
      .With(ConfigMapAsVolume{std::string(64, 'a'), "/long"})
      .With(PvcMount{"a", "data"})
      .With(PvcMount{"b", "/"})
      .With(PvcMount{"c", "/c", "x/../../y"})
      .With(EmptyDir{"d", "/d", "memory"})
      .With(EmptyDir{"e", "/e", "", "500m"})
      .With(EphemeralVolume{"f", "/f", "10GB"})
      .With(EphemeralVolume{"g", "/g", "0.0Gi"})
      .With(EphemeralVolume{"h", "/h", "1Gi", {"RWO"}})
      .With(PodLabel{"a/b/c", "d"})
      .With(NodeSelector{"a", "b c"})
      .With(PodAnnotation{"a", "\xff"})
      .With(InitContainer{"kfp-launcher", "image"})
      .With(InitContainer{"init", ""})
      .With(InitContainer{.name = "b", .image = "i", .limits = {{"cpu", "x"}}});
  const std::vector<Diagnostic> errors =
      Expect({"bad secret name 'My_Secret'",
              "bad config map key 'a/b'",
              "bad environment variable name '1C'",
              "bad field path",
              "it names a volume of the pod",
              "bad config map name",
              "bad mount path 'data'",
              "bad mount path '/'",
              "bad sub-path",
              "bad medium",
              "bad size '500m'",
              "bad size '10GB'",
              "bad size '0.0Gi'",
              "bad access mode 'RWO'",
              "bad label key",
              "bad label value",
              "not UTF-8",
              "bad container name",
              "bad image ''",
              "bad amount 'x'"});
  for (int i = 0; std::cmp_less(i, errors.size()); ++i) {
    EXPECT_EQ(errors[i].location.line, line + 2 + i);
  }
}

TEST_F(KubernetesTest, RefusesWhatCannotHold) {
  Add()
      .With(SecretAsEnv{"a", {}})
      .With(Timeout{-1s})
      .With(SecurityContext{})
      .With(SecurityContext{.run_as_group = -1})
      .With(SecurityContext{.run_as_user = 0, .run_as_non_root = true})
      .With(NodeAffinity{})
      .With(NodeAffinity{{{"a", Match::kIn}}})
      .With(NodeAffinity{{{"a", Match::kExists, {"b"}}}})
      .With(NodeAffinity{{{"a", Match::kLt, {"many"}}}})
      .With(NodeAffinity{{{"a", Match::kExists}}, {}, 101})
      .With(NodeAffinity{.match_fields = {{"name", Match::kIn, {"a"}}}})
      .With(Toleration{.value = "a"})
      .With(Toleration{.key = "a", .duration = 5s});
  Expect({"'keys' is empty", "a timeout must be", "sets nothing",
          "id must be from 0", "user 0 is root", "needs a requirement",
          "In needs values", "Exists takes no values", "compare integers",
          "a weight from 1 to 100", "needs the key 'metadata.name'",
          "needs a key", "only a toleration of NoExecute"});
}

TEST_F(KubernetesTest, ChecksConstantJson) {
  const auto affinity = [](const std::string& term) {
    return NodeAffinityJson{*internal::ParseJson(
        R"({"requiredDuringSchedulingIgnoredDuringExecution":
            {"nodeSelectorTerms": [)" +
        term + "]}}")};
  };
  Add("a").With(NodeAffinityJson{Dict{{"nodeAffinity", Dict{}}}});
  Add("b").With(affinity("3"));
  Add("c").With(
      affinity(R"({"matchExpressions": [{"key": "a", "operator": "in"}]})"));
  Add("d").With(NodeSelectorJson{Dict{{"cores", 4}}});
  Add("e").With(TolerationJson{Dict{{"key", "a"}, {"effect", "Never"}}});
  Add("f").With(TolerationListJson{List{Dict{{"key", "a"}, {"value", 1}}}});
  Add("g").With(TolerationJson{Json("text")});
  Add("h").With(ImagePullSecret{Value<Json>(p.Input<int64_t>("n"))});
  Expect({R"(a node affinity has no field "nodeAffinity")", "must be a dict",
          R"(the operator "in" is none of)", "a label value must be a string",
          R"(the effect "Never")", "'value' of a toleration must be a string",
          "the toleration must be Dict, not String",
          "the secret name must be String, not Integer"});
}

TEST_F(KubernetesTest, ShowsBothPlacesOfARepeatedName) {
  const int line = __LINE__;
  Add()
      .Env("TOKEN", "a")
      .With(SecretAsEnv{"a", {{"token", "TOKEN"}}})
      .With(SecretAsVolume{"b", "/data"})
      .With(EmptyDir{"c", "//data/"})
      .With(ConfigMapAsVolume{"b", "/config"})
      .With(NodeSelector{"disk", "ssd"})
      .With(NodeSelectorJson{p.Input<Dict>("labels")})
      .With(InitContainer{"init", "a"})
      .With(InitContainer{"init", "b"})
      .With(InitContainer{.name = "b", .image = "i", .mounts = {{"cc", "/"}}});
  const std::vector<Diagnostic> errors = Expect(
      {"task 'use' already has a variable 'TOKEN'", "a mount at '/data'",
       "a volume 'b'", "a node selector, as labels", "a container 'init'",
       "bad mount path '/'", "warning: task 'use' has no volume 'cc'"});
  ASSERT_THAT(errors[0].notes, testing::SizeIs(1));
  EXPECT_EQ(errors[0].location.line, line + 3);
  EXPECT_EQ(errors[0].notes[0].location.line, line + 2);
}

TEST_F(KubernetesTest, RefusesValuesThatATaskCannotHave) {
  std::optional<Text> leaked;
  p.If(p.Input<bool>("flag"), [&] { leaked = Pass(p, "x"); });
  Add("a").With(ImagePullSecret{*leaked});
  Add("b").With(PvcMount{p.OptionalInput<std::string>("claim"), "/data"});
  Add("c").With(ImagePullSecret{Pass(p, "x")}).IgnoreUpstreamFailure();
  Expect({"from outside branch", "needs 'claim', which a run may leave out",
          "ignores upstream failure, but cannot do without"});
}

TEST_F(KubernetesTest, ChecksClaimsAndTheWorkspace) {
  p.Configure({.workspace = Workspace{.size = "1Gi", .access_modes = {"All"}}});
  p.Add(CreatePvc{.size = "1K"});
  p.Add(CreatePvc{.size = "1k", .access_modes = List{}});
  p.Add(CreatePvc{.size = "1k", .name = "a", .name_suffix = "-b"});
  p.Add(CreatePvc{.size = "1k", .name_suffix = std::string(28, 'a')});
  p.Add(CreatePvc{.size = "1k", .storage_class = "Fast"});
  p.Add(CreatePvc{.size = "1k", .annotations = Dict{{"a", 1}}});
  p.Add(CreatePvc{.size = "1k", .data_source = Dict{{"name", "a"}}});
  p.Add(DeletePvc{""});
  Expect({"bad access mode 'All'", "bad size '1K'", "'access_modes' is empty",
          "not both", "bad name suffix", "bad storage class",
          "annotation 'a' must be a string", "a data source has",
          "the claim's name is empty"});
}

TEST_F(KubernetesTest, ChecksResourceClaims) {
  Add("a").With(ResourceClaim{"A GPU"});
  Add("b").With(ResourceClaimJson{Dict()});
  Add("c").With(ResourceClaimListJson{List{Dict{{"name", "gpu"}}}});
  Add("d").With(ResourceClaimListJson{List{"gpu"}});
  Expect({"bad claim template name 'A GPU'",
          "needs a 'resourceClaimTemplateName'", "has no field \"name\"",
          "a resource claim must be a dict"});
}

TEST_F(KubernetesTest, KeepsToTheSettingsThatAComponentLists) {
  const auto serve = test::Load(R"(
pipelineInfo: {name: serve}
schemaVersion: 2.1.0
components:
  comp-serve:
    executorLabel: exec-serve
    taskConfigPassthroughs: [{field: KUBERNETES_VOLUMES}]
deploymentSpec: {executors: {exec-serve: {container: {image: i, command: [c]}}}}
root:
  dag:
    tasks:
      serve:
        taskInfo: {name: serve}
        cachingOptions: {enableCache: true}
        componentRef: {name: comp-serve}
)");
  p.Add(Call{serve}).With(PvcMount{"a", "/a"}).With(Timeout{1s});
  p.Add(Call{serve}).With(Toleration{});
  Expect({"KUBERNETES_TOLERATIONS is not among them"});
}

}  // namespace
}  // namespace penstock::kubernetes
