#include "penstock/tests/differential/build.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/pipeline.h"
#include "tests/differential/trial.h"

namespace penstock::differential {
namespace {

using Kind = Statement::Kind;
using Text = Value<std::string>;
using Texts = std::vector<std::string>;

constexpr char kImage[] = "busybox:1.37.0";

// In the order of Sort, as are the names below.
using Handle =
    std::variant<Text, Value<int64_t>, Value<double>, Value<bool>, Value<Dict>,
                 Value<Dataset>, Value<Open>, Value<Texts>,
                 Collected<std::string>, Value<std::vector<int64_t>>,
                 Value<std::vector<Dict>>, Value<std::vector<Dataset>>,
                 Value<std::vector<Texts>>, Value<TaskFinalStatus>,
                 Value<Trial>, Value<std::vector<Trial>>>;
constexpr const char* kSpecTypes[] = {"String", "Integer",
                                      "Float",  "Boolean",
                                      "Dict",   "Dataset",
                                      "",       "List",
                                      "List",   "List",
                                      "List",   "List[Dataset]",
                                      "List",   "PipelineTaskFinalStatus",
                                      "Trial",  "List[Trial]"};
constexpr char kDeclaredTypes[] = R"({"Mode": {"enum": ["a", "b"]}, "Trial": {
  "label": "String", "n": {"type": "Integer", "default": 1},
  "mode": {"type": "Mode", "default": "a"}}})";

template <Sort kSort>
using HandleOf = std::variant_alternative_t<static_cast<size_t>(kSort), Handle>;

// Calls `use.operator()<H>()` with the handle type of `sort`, one of kSorts.
template <Sort... kSorts, typename Use>
void Dispatch(Sort sort, Use use) {
  ((sort == kSorts ? use.template operator()<HandleOf<kSorts>>() : void()),
   ...);
}

using enum Sort;

template <typename Use>
void DispatchParameter(Sort sort, Use use) {
  Dispatch<kText, kInteger, kReal, kFlag, kRecord, kTexts, kIntegers, kRecords,
           kTable, kTrial, kTrials>(sort, use);
}

template <typename Use>
void DispatchPort(Sort sort, Use use) {
  DispatchParameter(sort, use);
  Dispatch<kFile, kOpen, kFiles>(sort, use);
}

Data PortSpec(const std::string& name, Sort sort) {
  Data port = {{"name", name}};
  if (sort != kOpen) port["type"] = kSpecTypes[static_cast<size_t>(sort)];
  return port;
}

Data Command(const Statement& task, const Data& output, const Data& input,
             const Data& second) {
  const std::string format =
      task.arguments[0].sort != kText
          ? "%s"
          : absl::StrCat(task.id, "(%s)",
                         task.results[0].sort == kOpen ? "\\n" : "");
  const char* fate = !task.may_fail ? ""
                     : task.results[0].sort == kReal
                         ? R"([ $4 != 1 ] || exec printf NaN >"$1"; )"
                         : "[ $4 != 1 ]; ";
  // Half of the tasks get the executor input, as C++ and Python components do.
  return {"sh",
          "-ec",
          absl::StrCat("echo ", kAttemptMark, "; [ ${KFP_RETRY_INDEX:-0} -ge ",
                       task.failures, " ]; ", fate, "printf '", format,
                       R"(' "$2" >"$1")"),
          "task",
          output,
          input,
          task.id % 2 == 0 ? "{{$}}" : "-",
          task.may_fail ? second : "-"};
}

Data V1Spec(const Statement& task, const std::string& task_name) {
  Data command = Command(task, {{"outputPath", "out"}}, {{"inputValue", "p0"}},
                         {{"inputValue", "p1"}});
  Data inputs;
  for (const Term& argument : task.arguments) {
    const std::string name = PortName(inputs.size());
    inputs.push_back(PortSpec(name, argument.sort));
    const bool is_file = argument.sort == kFile || argument.sort == kOpen;
    command.push_back({{is_file ? "inputPath" : "inputValue", name}});
  }
  if (task.ignores_failure) inputs[0]["default"] = kFallback;
  return {{"name", task_name},
          {"inputs", inputs},
          {"outputs", Data::array({PortSpec("out", task.results[0].sort)})},
          {"implementation",
           {{"container", {{"image", kImage}, {"command", command}}}}}};
}

void DeclareIrPort(Data& side, const std::string& name, Sort sort) {
  static const std::map<Sort, std::string> kTypes = {
      {kText, "STRING"},
      {kInteger, "NUMBER_INTEGER"},
      {kReal, "NUMBER_DOUBLE"},
      {kFlag, "BOOLEAN"},
      {kRecord, "STRUCT"},
      {kTrial, "STRUCT"},
      {kStatus, "TASK_FINAL_STATUS"}};
  if (sort == kFile || sort == kFiles) {
    side["artifacts"][name] = {
        {"artifactType", {{"schemaTitle", "system.Dataset"}}},
        {"isArtifactList", sort == kFiles}};
  } else {
    side["parameters"][name]["parameterType"] =
        kTypes.contains(sort) ? kTypes.at(sort) : "LIST";
  }
}

// The form in which the Python SDK saves a component.
Data IrSpec(const Statement& task, const std::string& name) {
  const Sort result = task.results[0].sort;
  Data ports;
  Data call = {{"componentRef", {{"name", "comp-" + name}}},
               {"cachingOptions", {{"enableCache", true}}},
               {"taskInfo", {{"name", name}}}};
  for (size_t i = 0; i < task.arguments.size(); ++i) {
    const Sort sort = task.arguments[i].sort;
    const bool is_file = sort == kFile || sort == kFiles;
    DeclareIrPort(ports["inputDefinitions"], PortName(i), sort);
    call["inputs"][is_file ? "artifacts" : "parameters"][PortName(i)]
        [is_file ? "componentInputArtifact" : "componentInputParameter"] =
            PortName(i);
  }
  DeclareIrPort(ports["outputDefinitions"], "out", result);
  Data spec = {{"pipelineInfo", {{"name", name}}},
               {"schemaVersion", "2.1.0"},
               {"root", ports}};
  spec["root"]["dag"]["tasks"][name] = call;
  Data& outputs = spec["root"]["dag"]["outputs"];
  if (result == kFile) {
    outputs["artifacts"]["out"]["artifactSelectors"][0] = {
        {"producerSubtask", name}, {"outputArtifactKey", "out"}};
  } else {
    outputs["parameters"]["out"]["valueFromParameter"] = {
        {"producerSubtask", name}, {"outputParameterKey", "out"}};
  }
  ports["executorLabel"] = "exec-" + name;
  spec["components"]["comp-" + name] = ports;
  spec["deploymentSpec"]["executors"]["exec-" + name]["container"] = {
      {"image", kImage},
      {"command",
       Command(task,
               result == kFile ? "{{$.outputs.artifacts['out'].path}}"
                               : "{{$.outputs.parameters['out'].output_file}}",
               "{{$.inputs.parameters['p0']}}",
               "{{$.inputs.parameters['p1']}}")}};
  return spec;
}

// A v1 container cannot take a list of files.
std::string ComponentSpec(const Statement& task, const std::string& rounds) {
  const std::string name = absl::StrCat("user-", task.id, rounds);
  if (std::ranges::count(task.arguments, kFiles, &Term::sort) > 0)
    return IrSpec(task, name).dump();
  // This is joined as text, to keep the order of the fields.
  return absl::StrCat(R"({"types": )", kDeclaredTypes, ", ",
                      V1Spec(task, name).dump().substr(1));
}

class Builder {
 public:
  Builder(const std::string& folder, Diagnostics& diagnostics)
      : folder_(folder), diagnostics_(diagnostics) {}

  void Define(Pipeline& p, const Statement& call) {
    for (size_t i = 0; i < call.parameters.size(); ++i) {
      const Variable& parameter = call.parameters[i];
      const Term& argument = call.arguments[i];
      if (IsDefault(call, argument)) {
        DispatchParameter(parameter.sort, [&]<typename H>() {
          Bind(parameter, H(p.Input<typename H::Type>(InputName(parameter),
                                                      Get<H>(argument))));
        });
      } else {
        DispatchPort(parameter.sort, [&]<typename H>() {
          Bind(parameter, H(p.Input<typename H::Type>(InputName(parameter))));
        });
      }
    }
    const Block& body = call.bodies[0];
    Add(p, body);
    for (size_t i = 0; i < body.results.size(); ++i) {
      std::visit([&](const auto& value) { p.Output(PortName(i), value); },
                 Make(body.results[i]));
    }
  }

 private:
  static bool IsDefault(const Statement& call, const Term& argument) {
    return call.uses_defaults && argument.op == "constant";
  }

  void Bind(const Variable& variable, const Handle& handle) {
    values_.insert_or_assign(variable.id, handle);
  }

  // Converts as the SDK does implicitly.
  template <typename H>
  static H Convert(const Handle& handle) {
    return std::visit(
        [&]<typename From>(const From& from) -> H {
          if constexpr (std::is_convertible_v<From, H>) {
            return from;
          } else {
            return std::get<H>(handle);
          }
        },
        handle);
  }

  template <typename H>
  H Get(const Term& term) {
    return std::get<H>(Make(term));
  }

  template <typename T>
  static T Constant(const Data& data) {
    if constexpr (std::is_same_v<T, Dict>) {
      return {{"label", Constant<std::string>(data["label"])},
              {"n", Constant<int64_t>(data["n"])},
              {"tags", Constant<Texts>(data["tags"])}};
    } else if constexpr (std::is_same_v<T, Trial>) {
      const auto label = Constant<std::string>(data["label"]);
      const Mode mode = data["mode"] == "a" ? Mode::kA : Mode::kB;
      if (data["n"] == 1) return {.label = label, .mode = mode};
      return {.label = label, .n = Constant<int64_t>(data["n"]), .mode = mode};
    } else if constexpr (std::is_same_v<T, std::vector<Dict>> ||
                         std::is_same_v<T, std::vector<Trial>>) {
      T records;
      for (const Data& item : data)
        records.push_back(Constant<typename T::value_type>(item));
      return records;
    } else {
      return data.get<T>();
    }
  }

  Handle Make(const Term& term) {
    const std::vector<Term>& parts = term.parts;
    if (term.op == "variable") return values_.at(term.value.get<int>());
    if (term.op == "status") return FinalStatus();
    if (term.op == "record" && term.sort == kTrial) {
      return Value<Trial>(
          Trial{.label = Get<Text>(parts[0]),
                .n = Get<Value<int64_t>>(parts[1]),
                .mode = parts[2].op == "field"
                            ? Get<Value<Trial>>(parts[2].parts[0]).mode()
                            : Value<Mode>(Mode::kB)});
    }
    if (term.op == "field" && parts[0].sort == kTrial) {
      const auto trial = Get<Value<Trial>>(parts[0]);
      if (term.value == "n") return trial.n();
      return term.value == "mode" ? Text(trial.mode()) : trial.label();
    }
    if (term.op == "record") {
      return Value<Dict>{{"label", Get<Text>(parts[0])},
                         {"n", Get<Value<int64_t>>(parts[1])},
                         {"tags", Get<Value<Texts>>(parts[2])}};
    }
    std::optional<Handle> made;
    if (term.op == "text") {
      made = Make(parts[0]);
      for (size_t i = 1; i < parts.size(); ++i) {
        DispatchParameter(parts[i].sort, [&]<typename H>() {
          made = std::get<Text>(*made) + Get<H>(parts[i]);
        });
      }
    } else if (term.op == "list") {
      Dispatch<kText, kInteger, kRecord, kTexts, kTrial>(
          parts[0].sort, [&]<typename H>() {
            made = Value<std::vector<typename H::Type>>{Get<H>(parts[0]),
                                                        Get<H>(parts[1])};
          });
    } else if (term.op == "convert") {
      Dispatch<kText, kReal, kOpen, kTexts>(
          term.sort, [&]<typename H>() { made = Convert<H>(Make(parts[0])); });
    } else {
      DispatchParameter(term.sort, [&]<typename H>() {
        using T = typename H::Type;
        made = term.op == "constant" ? H(Constant<T>(term.value))
                                     : Field<T>(Get<Value<Dict>>(parts[0]),
                                                term.value.get<std::string>());
      });
    }
    return made.value();
  }

  Condition Test(const Term& term) {
    const std::string& op = term.op;
    if (op == "variable") return Get<Value<bool>>(term);
    if (op == "succeeded") return Succeeded(steps_.at(term.value.get<int>()));
    if (op == "!") return !Test(term.parts[0]);
    if (op == "&&") return Test(term.parts[0]) && Test(term.parts[1]);
    if (op == "||") return Test(term.parts[0]) || Test(term.parts[1]);
    std::optional<Condition> test;
    Dispatch<kText, kInteger, kReal, kFlag>(
        term.parts[0].sort, [&]<typename H>() {
          const H left = Get<H>(term.parts[0]);
          const H right = Get<H>(term.parts[1]);
          if (op == "==") test = left == right;
          if (op == "!=") test = left != right;
          if constexpr (!std::is_same_v<H, Value<bool>>) {
            if (op == "<") test = left < right;
            if (op == "<=") test = left <= right;
            if (op == ">") test = left > right;
            if (op == ">=") test = left >= right;
          }
        });
    return test.value();
  }

  Argument Pass(const std::string& name, const Term& term) {
    return std::visit([&](const auto& value) { return Argument(name, value); },
                      Make(term));
  }

  Call CallOf(const Statement& task) {
    Call call = {ParseComponent(ComponentSpec(task, rounds_), "task.yaml",
                                diagnostics_)};
    for (const Term& term : task.arguments)
      call.arguments.push_back(Pass(PortName(call.arguments.size()), term));
    return call;
  }

  template <typename StepType>
  void Register(const Statement& statement, StepType step) {
    for (const int id : statement.after) step.After(steps_.at(id));
    steps_.insert_or_assign(statement.id, step);
  }

  template <typename Task>
  void FinishTask(const Statement& statement, Task task) {
    Register(statement, task);
    if (statement.retries > 0) task.Retry(statement.retries);
    if (statement.ignores_failure) task.IgnoreUpstreamFailure();
    for (size_t i = 0; i < statement.results.size(); ++i) {
      DispatchPort(statement.results[i].sort, [&]<typename H>() {
        Bind(statement.results[i],
             task.template Output<typename H::Type>(
                 statement.kind == Kind::kTask ? "out" : PortName(i)));
      });
    }
  }

  // H is the first of the two results of a scope's bodies, or void.
  template <typename H>
  auto Body(Pipeline& p, const Block& block) {
    Add(p, block);
    if constexpr (!std::is_void_v<H>) {
      return std::tuple{Get<H>(block.results[0]), Get<Text>(block.results[1])};
    }
  }

  template <typename Returned>
  void FinishScope(const Statement& scope, const Returned& returned) {
    if constexpr (std::is_base_of_v<Step, Returned>) {
      Register(scope, returned);
    } else {
      const auto& [first, second] = returned;
      using First = std::decay_t<decltype(first)>;
      if constexpr (std::is_same_v<First, Collected<Open>>) {
        Bind(scope.results[0], Value<Texts>(first));
      } else if constexpr (std::is_same_v<First, Collected<std::string>>) {
        Bind(scope.results[0], first);
      } else {
        Bind(scope.results[0], Value<typename First::Type>(first));
      }
      Bind(scope.results[1], second);
    }
  }

  template <typename H>
  void AddLoop(Pipeline& p, const Statement& loop) {
    const LoopOptions options = {.parallelism = loop.id % 3,
                                 .at_least = loop.at_least};
    const auto body = [&](auto item) {
      Bind(loop.parameters[0], item);
      return Body<H>(p, loop.bodies[0]);
    };
    const auto indexed_body = [&](auto item, const Value<int64_t>& index) {
      Bind(loop.parameters[1], index);
      return body(item);
    };
    Dispatch<kInteger, kTexts, kIntegers, kRecords, kFiles, kTable, kTrials>(
        loop.arguments[0].sort, [&]<typename Items>() {
          const auto items = Get<Items>(loop.arguments[0]);
          FinishScope(loop, loop.parameters.size() == 1
                                ? p.ParallelFor(items, body, options)
                                : p.ParallelFor(items, indexed_body, options));
        });
  }

  template <typename H>
  void AddRepeat(Pipeline& p, const Statement& repeat) {
    const std::string outer_rounds = rounds_;
    const auto body = [&](const H& first, const Text& second, int64_t round) {
      Bind(repeat.parameters[0], first);
      Bind(repeat.parameters[1], second);
      Bind(repeat.parameters[2], Value<int64_t>(round));
      rounds_ = absl::StrCat(outer_rounds, "r", round);
      return Body<H>(p, repeat.bodies[0]);
    };
    const auto until = [&](const H& first, const Text& second) {
      FinishScope(repeat, std::tuple(first, second));
      return Test(repeat.until);
    };
    FinishScope(repeat, p.Repeat(std::tuple(Get<H>(repeat.arguments[0]),
                                            Get<Text>(repeat.arguments[1])),
                                 body, until, {.at_most = repeat.at_most}));
    rounds_ = outer_rounds;
  }

  template <typename H>
  void AddScope(Pipeline& p, const Statement& scope) {
    size_t next = 0;
    const auto body = [&] { return Body<H>(p, scope.bodies[next++]); };
    if (scope.kind == Kind::kGroup)
      return FinishScope(scope, p.WithGroup("group", body));
    if (scope.kind == Kind::kExit) {
      return FinishScope(
          scope, p.WithExitTask(CallOf(scope.bodies[1].statements[0]), body));
    }
    auto chain = p.If(Test(scope.arguments[0]), body);
    while (next < scope.arguments.size())
      chain = std::move(chain).ElseIf(Test(scope.arguments[next]), body);
    if (next < scope.bodies.size())
      return FinishScope(scope, std::move(chain).Else(body));
    FinishScope(scope, chain);
  }

  void Add(Pipeline& p, const Statement& statement) {
    if (statement.kind == Kind::kTask) {
      Call::Task task = p.Add(CallOf(statement));
      return FinishTask(statement, statement.may_fail ? task.MayFail() : task);
    }
    if (statement.kind == Kind::kImport) {
      return Bind(
          statement.results[0],
          p.Import<Dataset>(folder_ + Get<Text>(statement.arguments[0])));
    }
    if (statement.kind == Kind::kPipeline) {
      SubPipeline call = {"sub",
                          [&](Pipeline& sub) { Define(sub, statement); }};
      for (size_t i = 0; i < statement.arguments.size(); ++i) {
        if (IsDefault(statement, statement.arguments[i])) continue;
        call.arguments.push_back(
            Pass(InputName(statement.parameters[i]), statement.arguments[i]));
      }
      return FinishTask(statement, p.Add(call));
    }
    if (statement.kind == Kind::kRepeat) {
      return Dispatch<kInteger, kRecord, kTrial, kFile, kFiles>(
          statement.arguments[0].sort,
          [&]<typename H>() { AddRepeat<H>(p, statement); });
    }
    const bool is_loop = statement.kind == Kind::kLoop;
    if (statement.results.empty())
      return is_loop ? AddLoop<void>(p, statement)
                     : AddScope<void>(p, statement);
    const Sort sort = statement.bodies[0].results[0].sort;
    if (is_loop) {
      Dispatch<kText, kOpen, kInteger, kRecord, kFile, kFiles, kTexts,
               kCollected, kTrial>(
          sort, [&]<typename H>() { AddLoop<H>(p, statement); });
    } else {
      Dispatch<kText, kOpen, kInteger, kRecord, kFile, kFiles, kTexts, kFlag,
               kTrial>(sort, [&]<typename H>() { AddScope<H>(p, statement); });
    }
  }

  void Add(Pipeline& p, const Block& block) {
    for (const Statement& statement : block.statements) Add(p, statement);
  }

  const std::string& folder_;
  Diagnostics& diagnostics_;
  // The rounds that are being recorded, which become a part of tasks' names.
  std::string rounds_;
  std::map<int, Handle> values_;
  std::map<int, Step> steps_;
};

}  // namespace

absl::StatusOr<std::string> BuildIr(const Program& program,
                                    const std::string& folder,
                                    Diagnostics* report) {
  Diagnostics diagnostics;
  Pipeline p("generated");
  Builder(folder, diagnostics).Define(p, program);
  const std::optional<CompiledPipeline> compiled = Compile(p, diagnostics);
  if (!compiled) return absl::InvalidArgumentError(diagnostics.ToString());
  if (report != nullptr) *report = diagnostics;
  return compiled->ToYaml();
}

}  // namespace penstock::differential
