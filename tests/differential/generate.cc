#include "penstock/tests/differential/generate.h"

#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace penstock::differential {
namespace {

using enum Sort;
using Kind = Statement::Kind;

constexpr char kTwoLines[] = "line\nbreak\n";
constexpr int kMaxDepth = 4;
constexpr int kScopesPerProgram = 7;

const std::map<Sort, Sort> kItemOf = {
    {kTexts, kText}, {kIntegers, kInteger}, {kRecords, kRecord},
    {kFiles, kFile}, {kTrials, kTrial},     {kTable, kTexts}};
const std::map<Sort, Sort> kCollectsTo = {
    {kText, kCollected}, {kOpen, kTexts},          {kInteger, kIntegers},
    {kRecord, kRecords}, {kFile, kFiles},          {kFiles, kFiles},
    {kTexts, kTable},    {kCollected, kCollected}, {kTrial, kTrials}};
const std::map<Sort, std::string> kFieldOf = {
    {kText, "label"}, {kInteger, "n"}, {kTexts, "tags"}};

// What a statement can name.
struct Visible {
  std::vector<Variable> variables;
  std::vector<int> statements;
  // The items of the loops around it.
  std::vector<Variable> items;
};

Term Read(const Variable& variable) {
  return {"variable", variable.sort, variable.id};
}

Term ModeOf(const Term& trial) { return {"field", kText, "mode", {trial}}; }

class Generator {
 public:
  Generator(int seed, Dialect dialect)
      : random_(seed),
        python_(dialect == Dialect::kPython),
        on_cluster_(dialect == Dialect::kCluster),
        may_fail_(Chance(35)),
        has_trials_(!python_ && Chance(50)),
        has_structs_(!python_ && Chance(50)) {}

  Program Root() {
    Program program = {.kind = Kind::kPipeline, .id = next_id_++};
    FillPipeline(program, {}, 0);
    // Python lets a default's newline out of the comment that heads its file.
    if (python_ && program.arguments[1].value == kTwoLines)
      program.uses_defaults = false;
    return program;
  }

  void ChangeOne(std::vector<Term>& constants) {
    Term& changed = constants[Below(constants.size())];
    for (const Data old = changed.value; changed.value == old;) {
      changed.value = Constant(changed.sort);
    }
  }

 private:
  // The standard's distributions differ among libraries; the engine does not.
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  bool Chance(int percent) { return Below(100) < percent; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }
  Sort PickSort(const std::vector<Sort>& choices) {
    const Sort sort = Pick(choices);
    if (!has_structs_ || Chance(20)) return sort;
    return sort == kRecord ? kTrial : sort == kRecords ? kTrials : sort;
  }
  Variable NewVariable(Sort sort) { return {next_id_++, sort}; }

  // Prefers the latest, so that results of scopes are used.
  std::optional<Term> Find(const std::vector<Variable>& variables, Sort sort) {
    std::vector<Variable> found = variables;
    std::erase_if(found, [&](const Variable& v) { return v.sort != sort; });
    if (found.empty()) return std::nullopt;
    return Read(Chance(50) ? found.back() : Pick(found));
  }

  std::string Word() { return Pick<std::string>({"a", "b", "a b", "é"}); }

  Data Constant(Sort sort) {
    switch (sort) {
      case kText:
        if (Chance(55)) return Word();
        return Pick<std::string>(
            {"", "it's", "\"q\"", "back\\slash\\n", kTwoLines, " \t",
             "$HOME `x` %s", "null", "true", "007", python_ ? "1.0" : "1e3",
             "[1]", "- k: v #", "{{", "}}", on_cluster_ ? "日本" : "日本😀",
             python_ ? "-n" : "{{$.pipeline_job_uuid}}"});
      case kInteger:
        return Below(kIntegerLimit);
      case kReal:
        return Pick<double>({0.1, -1.25, 2.5});
      case kFlag:
        return Chance(50);
      case kRecord:
        return {{"label", Constant(kText)},
                {"n", Constant(kInteger)},
                {"tags", Constant(kTexts)}};
      case kTrial:
        return {{"label", Constant(kText)},
                {"n", Constant(kInteger)},
                {"mode", Pick<std::string>({"a", "b"})}};
      default:
        Data list = Data::array();
        for (int n = Pick<int>({0, 1, 1, 2, 2, 2, 2, 3}); n > 0; --n) {
          list.push_back(Constant(kItemOf.at(sort)));
        }
        return list;
    }
  }

  // A term of a parameter's sort that is known only at run time.
  std::optional<Term> Reference(const Visible& visible, Sort sort) {
    if (has_structs_ && (sort == kText || sort == kInteger) && Chance(35)) {
      if (auto trial = Find(visible.variables, kTrial)) {
        if (sort == kInteger || Chance(70))
          return Term{"field", sort, kFieldOf.at(sort), {*trial}};
        // An enum may be compared only with its own values, and text with any.
        return Term{
            "text", sort, {}, {ModeOf(*trial), {"constant", sort, "!"}}};
      }
    }
    if (kFieldOf.contains(sort) && Chance(35)) {
      if (auto record =
              Find(python_ ? visible.items : visible.variables, kRecord)) {
        return Term{"field", sort, kFieldOf.at(sort), {*record}};
      }
    }
    const Sort from = sort == kText               ? kOpen
                      : sort == kTexts            ? kCollected
                      : sort == kReal && !python_ ? kInteger
                                                  : sort;
    if (from != sort && Chance(50)) {
      if (auto term = Find(visible.variables, from))
        return Term{"convert", sort, {}, {*term}};
    }
    return Find(visible.variables, sort);
  }

  // A reference or a constant.
  Term Plain(const Visible& visible, Sort sort) {
    if (Chance(80)) {
      if (auto term = Reference(visible, sort)) return *term;
    }
    return {"constant", sort, Constant(sort)};
  }

  // Any term of a parameter's sort.
  Term Parameter(Visible visible, Sort sort, int depth = 0) {
    if (depth > 1 || Chance(65)) return Plain(visible, sort);
    if (python_) {
      // Python loses track of an item or a scope's result inside another value.
      visible.items.clear();
      std::erase_if(visible.variables, [&](const Variable& v) {
        return from_scopes_.contains(v.id);
      });
    }
    const auto part = [&](Sort of) {
      // Python would turn the part into text.
      if (python_ && of == kInteger) return Term{"constant", of, Constant(of)};
      if (python_ && of != kText) return Parameter({}, of, depth + 1);
      return Parameter(visible, of, depth + 1);
    };
    if (sort == kText) {
      const Sort other = python_ ? PickSort({kText, kInteger, kFlag})
                                 : PickSort({kText, kText, kInteger, kReal,
                                             kFlag, kTexts, kRecord});
      return {"text",
              sort,
              {},
              {part(kText),
               python_ ? Plain(visible, other) : part(other),
               {"constant", kText, Constant(kText)}}};
    }
    if (sort == kRecord)
      return {"record", sort, {}, {part(kText), part(kInteger), part(kTexts)}};
    if (sort == kTrial) {
      const std::optional<Term> other = Find(visible.variables, kTrial);
      const Term mode = other ? ModeOf(*other) : Term{"constant", kText, "b"};
      return {"record", sort, {}, {part(kText), part(kInteger), mode}};
    }
    if (!kItemOf.contains(sort)) return Plain(visible, sort);
    return {"list", sort, {}, {part(kItemOf.at(sort)), part(kItemOf.at(sort))}};
  }

  static bool IsParameter(Sort sort) {
    return sort != kFile && sort != kFiles && sort != kOpen &&
           sort != kCollected;
  }

  Term Test(const Visible& visible, int depth = 0) {
    if (!python_ && depth < 2 && Chance(35)) {
      Term term = {Pick<std::string>({"&&", "||", "!"}),
                   kFlag,
                   {},
                   {Test(visible, depth + 1)}};
      if (term.op != "!") term.parts.push_back(Test(visible, depth + 1));
      return term;
    }
    if (has_structs_ && Chance(20)) {
      if (auto trial = Find(visible.variables, kTrial))
        return {"==", kFlag, {}, {ModeOf(*trial), {"constant", kText, "a"}}};
    }
    const Sort sort = PickSort({kText, kInteger, kInteger, kReal, kFlag});
    // Every pipeline has an integer input.
    Term left =
        Reference(visible, sort).value_or(*Find(visible.variables, kInteger));
    if (left.sort == kFlag && !python_ && Chance(50)) return left;
    const std::string op =
        left.sort == kFlag
            ? Pick<std::string>({"==", "!="})
            : Pick<std::string>({"==", "!=", "!=", "<", "<=", ">", ">="});
    Term right = Chance(60) ? Term{"constant", left.sort, Constant(left.sort)}
                 : python_  ? Plain(visible, left.sort)
                            : Parameter(visible, left.sort);
    // Python does not escape text in a test.
    if (python_ && right.op == "constant" && right.sort == kText)
      right.value = Word();
    return {op, kFlag, {}, {left, right}};
  }

  // A term of the sort of something visible.
  Term AnyArgument(const Visible& visible) {
    const Variable variable =
        Chance(50) ? visible.variables.back() : Pick(visible.variables);
    if (variable.sort == kCollected)
      return {"convert", kTexts, {}, {Read(variable)}};
    return IsParameter(variable.sort) && Chance(50)
               ? Parameter(visible, variable.sort)
               : Read(variable);
  }

  // Such text reaches a file input as the original file, with its newline.
  bool MayBeOpenOutput(const Term& term) const {
    return term.op == "convert" || term.op == "field" ||
           (term.op == "variable" && term.sort == kText &&
            inputs_.contains(term.value.get<int>()));
  }

  Statement Task(const Visible& visible, Sort sort) {
    Statement task = {.id = next_id_++, .results = {NewVariable(sort)}};
    task.arguments.push_back(
        Parameter(visible, IsParameter(sort) ? sort : kText));
    for (int n = visible.variables.empty() ? 0 : Below(3); n > 0; --n) {
      Term term = AnyArgument(visible);
      if (!python_ && (term.sort == kText || term.sort == kFile) &&
          Chance(25) && !MayBeOpenOutput(term)) {
        term = {"convert", kOpen, {}, {term}};
      }
      task.arguments.push_back(term);
    }
    // No format of components has both open ports and lists of files.
    if (sort == kOpen ||
        std::ranges::count(task.arguments, kOpen, &Term::sort) > 0) {
      std::erase_if(task.arguments,
                    [](const Term& term) { return term.sort == kFiles; });
    }
    return task;
  }

  // Runs after an earlier task of its block, whatever became of that.
  Statement Mender(const Statement& earlier) {
    Statement task = Task({}, kText);
    task.ignores_failure = true;
    if (earlier.results[0].sort == kText) {
      task.arguments[0] = Read(earlier.results[0]);
    } else {
      task.after = {earlier.id};
    }
    return task;
  }

  // Adds `statement`, and makes visible what it defines and can be waited for.
  void Append(Statement statement, Block& block, Visible& visible) {
    const bool is_task =
        statement.kind == Kind::kTask || statement.kind == Kind::kPipeline;
    const bool has_handle = is_task || (statement.results.empty() && !python_);
    if (has_handle && !statement.ignores_failure && statement.vouched < 0 &&
        !visible.statements.empty() && Chance(30)) {
      statement.after.push_back(Pick(visible.statements));
    }
    if (has_handle) visible.statements.push_back(statement.id);
    if (statement.kind == Kind::kLoop || statement.kind == Kind::kGroup) {
      for (const Statement& inner : statement.bodies[0].statements) {
        if (inner.kind == Kind::kTask) visible.statements.push_back(inner.id);
      }
    }
    for (const Variable& result : statement.results) {
      visible.variables.push_back(result);
      if (!is_task) from_scopes_.insert(result.id);
    }
    NoteUnsure(statement);
    block.statements.push_back(std::move(statement));
  }

  // It may note too much, which only keeps a value from some uses.
  void NoteUnsure(const Statement& statement) {
    Names names;
    names.Add(statement);
    if (statement.kind == Kind::kLoop) {
      std::erase_if(names.needed,
                    [&](int id) { return names.declared.contains(id); });
    }
    if (statement.may_fail || Overlap(names.needed, unsure_))
      unsure_.insert(names.declared.begin(), names.declared.end());
  }

  // Returns `visible` without what might be missing or skipped.
  Visible Sure(Visible visible) const {
    std::erase_if(visible.variables,
                  [&](const Variable& v) { return unsure_.contains(v.id); });
    std::erase_if(visible.statements,
                  [&](int id) { return unsure_.contains(id); });
    return visible;
  }

  // Marks a task MayFail(). If it can, it lets an item decide whether it fails.
  void AllowFailure(Statement& task, const Visible& visible) {
    task.may_fail = true;
    const std::optional<Term> item = Find(visible.items, kInteger);
    task.arguments.insert(task.arguments.begin() + 1,
                          item ? *item : Plain(visible, kInteger));
  }

  // Returns an If that reads the result of `task` only if that succeeded.
  Statement Guard(Statement& task, const Visible& outside, int depth) {
    task.is_tested = true;
    Statement guard = {.kind = Kind::kIf,
                       .id = next_id_++,
                       .arguments = {{"succeeded", kFlag, task.id}},
                       .vouched = task.results[0].id};
    const std::vector<Sort> results = Declare(guard);
    const Visible sure = Sure(outside);
    Visible inside = sure;
    inside.variables.push_back(task.results[0]);
    guard.bodies = {Body(inside, depth, results, Kind::kIf),
                    Body(sure, depth, results, Kind::kIf)};
    return guard;
  }

  // A term of any sort. Adds to `block` whatever it takes to make one.
  Term Obtain(Sort sort, Block& block, Visible& visible, int depth,
              Kind scope) {
    if (!python_) {
      if (IsParameter(sort) && Chance(70)) return Parameter(visible, sort);
      // A scope can give only those collected lists that it made, and only a
      // branch or a loop makes a file from outside its own result.
      const bool copies = scope == Kind::kIf || scope == Kind::kLoop;
      const bool must_be_own = sort == kFiles || sort == kCollected ||
                               (!copies && !IsParameter(sort));
      std::vector<Variable> own;
      for (const Statement& statement : block.statements)
        own.insert(own.end(), statement.results.begin(),
                   statement.results.end());
      if (depth == 0) own = Sure({.variables = own}).variables;
      const auto term = Find(must_be_own ? own : visible.variables, sort);
      if (term && Chance(70)) return *term;
    }
    Statement maker;
    if (sort == kFiles || sort == kCollected) {
      maker = {.kind = Kind::kLoop, .id = next_id_++};
      FillLoop(maker, visible, depth + 1,
               {sort == kFiles ? kFile : kText, kText});
    } else {
      maker = Task(visible, sort);
    }
    const Term term = Read(maker.results[0]);
    Append(std::move(maker), block, visible);
    return term;
  }

  Block Body(Visible visible, int depth, const std::vector<Sort>& results,
             Kind scope) {
    Block block;
    const int count =
        depth == 0 ? 3 + Below(3) : Below(3) + (python_ || Chance(80));
    for (int i = 0; i < count; ++i) {
      Append(Next(block, visible, depth, scope == Kind::kPipeline), block,
             visible);
    }
    // No output of the pipeline may be missing.
    if (depth == 0) visible = Sure(visible);
    for (const Sort sort : results)
      block.results.push_back(Obtain(sort, block, visible, depth, scope));
    return block;
  }

  // Nothing, or a value of one of `sorts` and a text.
  std::vector<Sort> Results(const std::vector<Sort>& sorts) {
    if (Chance(30)) return {};
    const Sort sort = PickSort(sorts);
    return {sort == kOpen && python_ ? kText : sort, kText};
  }

  std::vector<Sort> Declare(Statement& scope) {
    const std::vector<Sort> sorts =
        Results({kText, kInteger, kFlag, kRecord, kFile, kOpen, kTexts,
                 python_ ? kFile : kFiles});
    for (const Sort sort : sorts) scope.results.push_back(NewVariable(sort));
    return sorts;
  }

  // The compiler refuses a loop that it knows to have too few items.
  bool MayBeKnownEmpty(const Term& items) const {
    if (items.op == "variable") return inputs_.contains(items.value.get<int>());
    return items.op == "field" || items.value == 0 ||
           items.value == Data::array();
  }

  void FillLoop(Statement& loop, Visible visible, int depth,
                const std::vector<Sort>& results) {
    const Sort sort =
        PickSort({kTexts, kTexts, kIntegers, kRecords, kRecords, kTable});
    const std::optional<Term> files = Find(visible.variables, kFiles);
    loop.arguments = {python_               ? Plain(visible, sort)
                      : files && Chance(40) ? *files
                                            : Parameter(visible, sort)};
    // Python refuses an empty literal.
    while (python_ && loop.arguments[0].value == Data::array())
      loop.arguments[0].value = Constant(sort);
    if (!python_ && Chance(12)) {
      loop.arguments = {Plain(visible, kInteger)};
      loop.parameters = {NewVariable(kInteger)};
    } else {
      loop.parameters = {NewVariable(kItemOf.at(loop.arguments[0].sort))};
      if (!python_ && Chance(30)) {
        loop.parameters.push_back(NewVariable(kInteger));
        visible.variables.push_back(loop.parameters[1]);
        visible.items.push_back(loop.parameters[1]);
      }
    }
    visible.variables.push_back(loop.parameters[0]);
    visible.items.push_back(loop.parameters[0]);
    from_scopes_.insert(loop.parameters[0].id);
    loop.bodies = {Body(visible, depth, results, Kind::kLoop)};
    if (has_trials_ && may_fail_ && Chance(50) &&
        !MayBeKnownEmpty(loop.arguments[0]))
      loop.at_least = 1;
    for (const Sort result : results)
      loop.results.push_back(NewVariable(kCollectsTo.at(result)));
  }

  void FillRepeat(Statement& repeat, const Visible& outside, int depth) {
    const Sort sort = PickSort({kInteger, kRecord, kFile, kFile, kFiles});
    repeat.arguments = {
        Find(outside.variables, sort).value_or(Plain(outside, kInteger)),
        Parameter(outside, kText)};
    repeat.at_most = Pick<int>({2, 2, 3, 4});
    // A first task reads all of the state, so no result of a round is unread.
    Statement reader = Task({}, kText);
    Visible inside = outside;
    for (const Sort part : {repeat.arguments[0].sort, kText, kInteger}) {
      const Variable variable =
          repeat.parameters.emplace_back(NewVariable(part));
      inputs_.insert(variable.id);
      inside.variables.push_back(variable);
      reader.arguments.push_back(Read(variable));
    }
    repeat.bodies = {
        Body(inside, depth, {repeat.arguments[0].sort, kText}, Kind::kRepeat)};
    std::vector<Statement>& statements = repeat.bodies[0].statements;
    statements.insert(statements.begin(), reader);
    Visible tested = outside;
    for (const Term& start : repeat.arguments) {
      tested.variables.push_back(
          repeat.results.emplace_back(NewVariable(start.sort)));
    }
    repeat.until = Test(tested);
  }

  void FillPipeline(Statement& call, const Visible& outside, int depth) {
    call.uses_defaults = Chance(50);
    for (const Sort sort : {kInteger, kText, PickSort({kFlag, kReal, kRecord}),
                            PickSort({kTexts, kIntegers, kRecords, kTable})}) {
      call.arguments.push_back(depth == 0 ? Plain({}, sort)
                                          : Parameter(outside, sort));
    }
    if (depth > 0) call.arguments.push_back(AnyArgument(outside));
    for (const Term& argument : call.arguments)
      call.parameters.push_back(NewVariable(argument.sort));
    for (const Variable& input : call.parameters) inputs_.insert(input.id);
    call.bodies = {Body({.variables = call.parameters}, depth, Declare(call),
                        Kind::kPipeline)};
    if (depth > 0 && !python_ && Chance(20)) call.retries = 1;
  }

  Statement Leaf(const Block& block, const Visible& visible) {
    if (Chance(10)) {
      return {.kind = Kind::kImport,
              .id = next_id_++,
              .arguments = {{"text",
                             kText,
                             {},
                             {{"constant", kText, kImportPrefix},
                              Plain(python_ ? Visible() : visible, kInteger)}}},
              .results = {NewVariable(kFile)}};
    }
    if (!block.statements.empty() &&
        block.statements.back().kind == Kind::kTask &&
        !unsure_.contains(block.statements.back().id) &&
        Chance(block.statements.back().failures > 0 ? 60 : 10)) {
      return Mender(block.statements.back());
    }
    Statement task =
        Task(visible, PickSort({kText, kText, kInteger, kReal, kFlag, kRecord,
                                kFile, python_ ? kText : kOpen, kTexts,
                                kIntegers, kRecords, kTable}));
    if (Chance(12)) task.failures = task.retries = 1 + Below(2);
    if (may_fail_ && Chance(15)) task.failures = task.retries + 1;
    if (has_trials_ && Chance(30)) AllowFailure(task, visible);
    return task;
  }

  Statement Next(Block& block, const Visible& visible, int depth,
                 bool in_pipeline) {
    if (!block.statements.empty() && block.statements.back().may_fail &&
        depth < kMaxDepth && Chance(30)) {
      ++scopes_;
      return Guard(block.statements.back(), visible, depth + 1);
    }
    if (depth >= kMaxDepth || scopes_ >= kScopesPerProgram || Chance(50))
      return Leaf(block, visible);
    ++scopes_;
    ++depth;
    Statement scope = {
        .kind = Pick<Kind>({Kind::kIf, Kind::kIf, Kind::kLoop, Kind::kLoop,
                            Kind::kExit, Kind::kGroup, Kind::kPipeline}),
        .id = next_id_++};
    if (python_ && (scope.kind == Kind::kGroup ||
                    (scope.kind == Kind::kExit && !in_pipeline))) {
      scope.kind = Kind::kPipeline;
    }
    if (!python_ && Chance(12)) scope.kind = Kind::kRepeat;
    if (scope.kind == Kind::kRepeat) {
      FillRepeat(scope, visible, depth);
    } else if (scope.kind == Kind::kPipeline) {
      FillPipeline(scope, visible, depth);
    } else if (scope.kind == Kind::kLoop) {
      FillLoop(scope, visible, depth,
               Results({kText, kOpen, kInteger, kRecord, kFile, kFiles, kTexts,
                        kCollected}));
    } else if (scope.kind == Kind::kIf) {
      const std::vector<Sort> results = Declare(scope);
      for (int n = Pick<int>({1, 1, 2, 3}); n > 0; --n) {
        scope.arguments.push_back(Test(visible));
        scope.bodies.push_back(Body(visible, depth, results, scope.kind));
      }
      // Python leaves a chain open if it ends with an Elif.
      if (!results.empty() || Chance(40) ||
          (python_ && scope.bodies.size() > 1))
        scope.bodies.push_back(Body(visible, depth, results, scope.kind));
    } else {
      scope.bodies = {Body(visible, depth,
                           python_ ? std::vector<Sort>() : Declare(scope),
                           scope.kind)};
    }
    if (scope.kind == Kind::kExit) {
      Statement task = Task(python_ ? Visible() : visible, kText);
      if (Chance(70)) task.arguments.push_back({"status", kStatus});
      task.failures = may_fail_ && Chance(10) ? 1 : 0;
      scope.bodies.push_back({.statements = {task}});
    }
    return scope;
  }

  std::mt19937 random_;
  const bool python_;
  const bool on_cluster_;
  const bool may_fail_;
  // Whether some tasks are marked MayFail().
  const bool has_trials_;
  // Whether structs take the place of most dicts.
  const bool has_structs_;
  int next_id_ = 0;
  int scopes_ = 0;
  // The items and results of loops and branches.
  std::set<int> from_scopes_;
  std::set<int> inputs_;
  // The values that might be missing, and the statements that might be skipped.
  std::set<int> unsure_;
};

}  // namespace

Program Generate(int seed, Dialect dialect) {
  return Generator(seed, dialect).Root();
}

Program ChangeOneInput(Program program, int seed) {
  program.uses_defaults = false;
  Generator(seed, Dialect::kCluster).ChangeOne(program.arguments);
  return program;
}

}  // namespace penstock::differential
