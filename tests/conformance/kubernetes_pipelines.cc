// Prints the IR of the pipeline NAME. test_kubernetes.py has each one's twin in
// Python, and pairs their tasks by display name.

#include <chrono>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "penstock/compiler/compiler.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock::kubernetes {
namespace {

using namespace std::chrono_literals;
using Text = Value<std::string>;

constexpr char kStep[] = R"(
name: step
outputs: [{name: text, type: String}, {name: data, type: Dict}]
implementation:
  container:
    image: busybox
    command: [sh, -c, 'printf a >"$0"; echo {} >"$1"',
              {outputPath: text}, {outputPath: data}]
)";

Call::Task Add(Pipeline& p, const std::string& name) {
  Diagnostics unused;
  static const auto step = ParseComponent(kStep, "step.yaml", unused);
  return p.Add(Call{step}).DisplayName(name);
}

// Every setting that takes a name.
void UseName(Pipeline& p, const std::string& prefix, const Text& name) {
  Add(p, prefix + " secret env")
      .With(SecretAsEnv{name, {{"user", "USER"}, {"password", "PASSWORD"}}})
      .With(SecretAsEnv{name, {{"token", "TOKEN"}}, true});
  Add(p, prefix + " secret volume").With(SecretAsVolume{name, "/secret"});
  Add(p, prefix + " map env").With(ConfigMapAsEnv{name, {{"mode", "MODE"}}});
  Add(p, prefix + " map volume").With(ConfigMapAsVolume{name, "/map", true});
  Add(p, prefix + " claim")
      .With(PvcMount{name, "/all"})
      .With(PvcMount{name, "/part", "a/b"});
  Add(p, prefix + " pull")
      .With(ImagePullSecret{name})
      .With(ImagePullSecret{"other"});
}

// Every setting that takes a dict.
void UseData(Pipeline& p, const std::string& prefix, const Value<Dict>& data) {
  Add(p, prefix + " selector").With(NodeSelectorJson{data});
  Add(p, prefix + " affinity").With(NodeAffinityJson{data});
  Add(p, prefix + " toleration").With(TolerationJson{data});
  Add(p, prefix + " device").With(ResourceClaimJson{data});
}

void Environment(Pipeline& p) {
  UseName(p, "constant", "fixed");
  Add(p, "field")
      .With(FieldPathAsEnv{"metadata.name", "POD"})
      .With(FieldPathAsEnv{"metadata.labels['team']", "TEAM"});
}

void Volumes(Pipeline& p) {
  Add(p, "empty")
      .With(EmptyDir{"scratch", "/scratch"})
      .With(EmptyDir{"shm", "/dev/shm", "Memory", "1Gi"});
  Add(p, "ephemeral")
      .With(EphemeralVolume{"a", "/a", "5Gi"})
      .With(EphemeralVolume{
          .name = "b", .mount_path = "/b", .size = "1G", .storage_class = ""})
      .With(EphemeralVolume{.name = "c",
                            .mount_path = "/c",
                            .size = "1Ti",
                            .access_modes = {"ReadWriteMany", "ReadOnlyMany"},
                            .storage_class = "fast",
                            .labels = {{"team", "a"}},
                            .annotations = {{"note", "b"}}});
}

void Claims(Pipeline& p) {
  const auto size = p.Input<std::string>("size");
  const auto claim = p.Add(CreatePvc{.size = size, .name_suffix = "-data"})
                         .DisplayName("create");
  const auto use = Add(p, "use").With(PvcMount{claim.name(), "/data"});
  p.Add(DeletePvc{claim.name()}).DisplayName("delete").After(use);
  p.Add(CreatePvc{.size = "5Gi",
                  .access_modes = {"ReadWriteMany", "ReadOnlyMany"},
                  .name = "copy",
                  .storage_class = "",
                  .volume_name = "disk",
                  .annotations = {{"note", "a"}},
                  .data_source = {{"kind", "PersistentVolumeClaim"},
                                  {"name", "original"}}})
      .DisplayName("copy");
}

void Placement(Pipeline& p) {
  Add(p, "selector")
      .With(NodeSelector{"disk", "hdd"})
      .With(NodeSelector{"example.com/gpu", "true"})
      .With(NodeSelector{"disk", "ssd"});
  Add(p, "selector json").With(NodeSelectorJson{Dict{{"disk", "ssd"}}});
  Add(p, "affinity")
      .With(
          NodeAffinity{.match_expressions = {{"zone", Match::kIn, {"a", "b"}},
                                             {"arch", Match::kNotIn, {"arm64"}},
                                             {"gpu", Match::kExists},
                                             {"spot", Match::kDoesNotExist},
                                             {"cores", Match::kGt, {"4"}},
                                             {"age", Match::kLt, {"9"}}}})
      .With(NodeAffinity{.match_fields = {{"metadata.name", Match::kIn, {"n"}}},
                         .weight = 50});
  const Dict term = {
      {"matchExpressions", List{Dict{{"key", "gpu"}, {"operator", "Exists"}}}}};
  Add(p, "affinity json")
      .With(NodeAffinityJson{
          Dict{{"requiredDuringSchedulingIgnoredDuringExecution",
                Dict{{"nodeSelectorTerms", List{term}}}}}})
      .With(NodeAffinityJson{
          Dict{{"preferredDuringSchedulingIgnoredDuringExecution",
                List{Dict{{"weight", 10}, {"preference", term}}}}}});
  Add(p, "toleration")
      .With(Toleration{"gpu", "a100", Effect::kNoSchedule})
      .With(Toleration{.key = "spot", .effect = Effect::kPreferNoSchedule})
      .With(Toleration{.effect = Effect::kNoExecute, .duration = 0s});
  Add(p, "toleration json")
      .With(TolerationJson{Dict{{"key", "a"}, {"value", "b"}}})
      .With(TolerationListJson{List{Dict{{"key", "c"}, {"operator", "Exists"}},
                                    Dict{{"key", "d"}}}});
}

void Pod(Pipeline& p) {
  Add(p, "metadata")
      .With(PodLabel{"team", "a"})
      .With(PodLabel{"empty", ""})
      .With(PodAnnotation{"example.com/note", "yes: {\"é\"}\n"});
  Add(p, "always").With(ImagePullPolicy::kAlways);
  Add(p, "never").With(ImagePullPolicy::kAlways).With(ImagePullPolicy::kNever);
  Add(p, "missing").With(ImagePullPolicy::kIfNotPresent);
  Add(p, "timeout").With(Timeout{2h});
  Add(p, "root").With(
      SecurityContext{.run_as_user = 0, .run_as_non_root = false});
  Add(p, "user")
      .With(SecurityContext{.run_as_user = 1, .run_as_non_root = true})
      .With(SecurityContext{.run_as_user = 1000, .run_as_group = 0});
  Add(p, "plain");
}

void Devices(Pipeline& p) {
  const auto claim = [](const char* name) {
    return Dict{{"resourceClaimTemplateName", name}};
  };
  Add(p, "named").With(ResourceClaim{"gpu"}).With(ResourceClaim{"nic"});
  Add(p, "json")
      .With(ResourceClaimJson{claim("a")})
      .With(ResourceClaimListJson{List{claim("b"), claim("c")}});
  Add(p, "list").With(ResourceClaimListJson{p.Input<List>("many")});
}

void Retries(Pipeline& p) {
  const std::map<std::string, RetryOn> policies = {
      {"Always", RetryOn::kAlways},
      {"OnFailure", RetryOn::kFailure},
      {"OnError", RetryOn::kError},
      {"OnTransientError", RetryOn::kTransientError}};
  for (const auto& [name, on] : policies) {
    Add(p, name).Retry(2, {.initial = 10s, .factor = 3, .limit = 1h, .on = on});
  }
}

void Config(Pipeline& p) {
  p.Configure({.workspace = Workspace{.size = "10Gi",
                                      .access_modes = {"ReadWriteMany"},
                                      .storage_class = "shared"}});
  Add(p, "timeout").With(Timeout{1s});
}

void RunTime(Pipeline& p) {
  const auto source = Add(p, "source");
  UseName(p, "input", p.Input<std::string>("name"));
  UseData(p, "input", p.Input<Dict>("data"));
  UseName(p, "output", source.Output<std::string>("text"));
  UseData(p, "output", source.Output<Dict>("data"));
  Add(p, "list").With(TolerationListJson{p.OptionalInput<List>("many")});
}

void Scopes(Pipeline& p) {
  const auto name = p.Input<std::string>("name");
  const auto source = Add(p, "source");
  p.ParallelFor(p.Input<std::vector<std::string>>("names"), [&](auto item) {
    UseName(p, "item", item);
    const auto inside = Add(p, "inside");
    UseName(p, "sibling", inside.Output<std::string>("text"));
    p.If(p.Input<bool>("flag"), [&] {
      UseName(p, "input", name);
      UseName(p, "outer", source.Output<std::string>("text"));
      UseData(p, "middle", inside.Output<Dict>("data"));
    });
  });
}

void Nested(Pipeline& p) {
  const auto inner = [](Pipeline& q) {
    UseName(q, "inner", q.Input<std::string>("given"));
    UseData(q, "inner", q.Input<Dict>("rules"));
  };
  p.Add(SubPipeline{"inner",
                    inner,
                    {{"given", Add(p, "source").Output<std::string>("text")},
                     {"rules", p.Input<Dict>("data")}}});
}

void Init(Pipeline& p) {
  Add(p, "init")
      .With(EmptyDir{"shared-data", "/data"})
      .With(InitContainer{.name = "prepare-data",
                          .image = "busybox:1.36",
                          .command = {"sh", "-c"},
                          .args = {"echo ready > /data/marker"},
                          .env = {{"MARKER_TEXT", "ready"}},
                          .mounts = {{"shared-data", "/data"}}});
  Add(p, "sidecar")
      .With(InitContainer{.name = "proxy",
                          .image = "proxy",
                          .requests = {{"cpu", "100m"}},
                          .limits = {{"memory", "64Mi"}},
                          .sidecar = true});
}

int Print(const std::string& name) {
  const std::map<std::string, void (*)(Pipeline&)> pipelines = {
      {"environment", Environment}, {"volumes", Volumes}, {"claims", Claims},
      {"placement", Placement},     {"pod", Pod},         {"devices", Devices},
      {"retries", Retries},         {"config", Config},   {"run-time", RunTime},
      {"scopes", Scopes},           {"nested", Nested},   {"init", Init}};
  if (!pipelines.contains(name)) return 2;
  Pipeline p(name);
  pipelines.at(name)(p);
  Diagnostics diagnostics;
  const auto compiled = Compile(p, diagnostics);
  std::cerr << diagnostics.ToString(Severity::kWarning);
  if (!compiled) return 1;
  std::cout << compiled->ToYaml();
  return 0;
}

}  // namespace
}  // namespace penstock::kubernetes

int main(int argc, char** argv) {
  return argc == 2 ? penstock::kubernetes::Print(argv[1]) : 2;
}
