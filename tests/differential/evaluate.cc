#include "penstock/tests/differential/evaluate.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace penstock::differential {
namespace {

using Kind = Statement::Kind;

struct Context {
  std::map<int, Data> values;
  // The rounds and the iterations that this lies in, such as r2 and [0][1].
  std::string rounds;
  std::string indexes;
  int retries = 0;
  std::string status;
  // The tasks that end before anything here starts.
  std::set<std::string> earlier;
  // The values that are missing, and the statements that were skipped or failed
  // as they may.
  std::set<int> lost;
};

struct Outcome {
  bool began = true;
  bool succeeded = true;
  // A result that is missing is null.
  std::vector<Data> results;
  std::set<std::string> tasks;
  std::set<int> lost;
  // Whether a failure in it makes a loop drop the iteration.
  bool drops = false;

  void Include(const Outcome& part) {
    succeeded = succeeded && part.succeeded;
    tasks.insert(part.tasks.begin(), part.tasks.end());
    lost.insert(part.lost.begin(), part.lost.end());
    drops = drops || part.drops;
  }
};

// Whether skipping the statement makes a loop around it drop the iteration.
bool HoldsUntestedTrial(const Statement& statement) {
  if (statement.kind == Kind::kLoop) return false;
  return (statement.may_fail && !statement.is_tested) ||
         std::ranges::any_of(statement.bodies, [](const Block& body) {
           return std::ranges::any_of(body.statements, HoldsUntestedTrial);
         });
}

bool HasMissing(const std::vector<Data>& results) {
  return std::ranges::any_of(results, &Data::is_null);
}

Data WithoutNewline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

Data ValueOf(const Term& term, const Context& context) {
  const std::string& op = term.op;
  if (op == "constant") return term.value;
  if (op == "status") return context.status;
  if (op == "succeeded") return !context.lost.contains(term.value.get<int>());
  if (op == "variable") {
    // Only a task that ignores a failure can read what was never made.
    const auto found = context.values.find(term.value.get<int>());
    return found == context.values.end() ? Data(kFallback) : found->second;
  }
  std::vector<Data> parts;
  for (const Term& part : term.parts) parts.push_back(ValueOf(part, context));
  if (op == "field") return parts[0].at(term.value.get<std::string>());
  if (op == "convert")
    return term.parts[0].sort == Sort::kOpen ? WithoutNewline(parts[0])
                                             : parts[0];
  if (op == "list") return parts;
  if (op == "record") {
    return {{"label", parts[0]},
            {"n", parts[1]},
            {term.sort == Sort::kTrial ? "mode" : "tags", parts[2]}};
  }
  if (op == "text") {
    std::string text;
    for (const Data& part : parts)
      text += part.is_string() ? part.get<std::string>() : part.dump();
    return text;
  }
  if (op == "!") return !parts[0].get<bool>();
  if (op == "&&") return parts[0].get<bool>() && parts[1].get<bool>();
  if (op == "||") return parts[0].get<bool>() || parts[1].get<bool>();
  if (op == "==") return parts[0] == parts[1];
  if (op == "!=") return parts[0] != parts[1];
  if (op == "<") return parts[0] < parts[1];
  if (op == "<=") return parts[0] <= parts[1];
  if (op == ">") return parts[0] > parts[1];
  return parts[0] >= parts[1];
}

class Evaluator {
 public:
  Evaluator(const Program& program, Expectation& expectation)
      : expectation_(expectation) {
    for (const Variable& output : program.results) all_.used.insert(output.id);
    all_.Add(program, &all_.used);
  }

  Outcome Run(const Statement& statement, Context context) {
    if (statement.retries > 0) context.retries = statement.retries;
    std::vector<Data> arguments;
    for (const Term& term : statement.arguments)
      arguments.push_back(ValueOf(term, context));
    switch (statement.kind) {
      case Kind::kTask:
        return RunTask(statement, arguments, context);
      case Kind::kImport:
        return {.results = arguments};
      case Kind::kIf: {
        const size_t taken =
            std::ranges::find(arguments, Data(true)) - arguments.begin();
        return taken < statement.bodies.size()
                   ? Run(statement.bodies[taken], context)
                   : Outcome();
      }
      case Kind::kLoop:
        return RunLoop(statement, arguments[0], context);
      case Kind::kRepeat:
        return RunRounds(statement, arguments, context);
      case Kind::kExit: {
        Outcome outcome = Run(statement.bodies[0], context);
        context.status = outcome.succeeded ? "COMPLETE" : "FAILED";
        context.earlier.insert(outcome.tasks.begin(), outcome.tasks.end());
        outcome.Include(Run(statement.bodies[1], context));
        return outcome;
      }
      case Kind::kGroup:
      case Kind::kPipeline:
        break;
    }
    for (size_t i = 0; i < arguments.size(); ++i)
      context.values[statement.parameters[i].id] = arguments[i];
    return Run(statement.bodies[0], context);
  }

 private:
  // A statement waits, as a whole, for each sibling that anything in it names.
  Outcome Run(const Block& block, Context context) {
    Outcome whole;
    std::vector<Names> names;
    std::vector<Outcome> outcomes;
    for (const Statement& statement : block.statements) {
      names.emplace_back().Add(statement, &all_.used);
      Context own = context;
      bool all_succeeded = true;
      bool any_began = false;
      for (size_t i = 0; i < outcomes.size(); ++i) {
        if (!Overlap(names.back().used, names[i].declared)) continue;
        all_succeeded = all_succeeded && outcomes[i].succeeded;
        any_began = any_began || outcomes[i].began;
        own.earlier.insert(outcomes[i].tasks.begin(), outcomes[i].tasks.end());
      }
      const bool runs =
          all_succeeded || (statement.ignores_failure && any_began);
      Outcome& outcome =
          outcomes.emplace_back(Outcome{.began = false, .succeeded = false});
      if (runs && Overlap(names.back().needed, context.lost)) {
        outcome = {.results = std::vector<Data>(statement.results.size()),
                   .lost = names.back().declared,
                   .drops = HoldsUntestedTrial(statement)};
      } else if (runs) {
        outcome = Run(statement, own);
      }
      whole.Include(outcome);
      context.lost.insert(outcome.lost.begin(), outcome.lost.end());
      for (size_t i = 0; outcome.succeeded && i < statement.results.size();
           ++i) {
        context.values[statement.results[i].id] = outcome.results[i];
        if (outcome.results[i].is_null())
          context.lost.insert(statement.results[i].id);
      }
    }
    if (!whole.succeeded) return whole;
    for (const Term& term : block.results) {
      // Only a result that nothing reads can lack its operands.
      Names operands;
      operands.Add(term);
      const bool known = std::ranges::all_of(
          operands.used, [&](int id) { return context.values.contains(id); });
      whole.results.push_back(Overlap(operands.used, context.lost) ? Data()
                              : known ? ValueOf(term, context)
                                      : Data(""));
    }
    return whole;
  }

  Outcome RunTask(const Statement& task, const std::vector<Data>& arguments,
                  const Context& context) {
    const std::string id = std::to_string(task.id);
    const std::string key = id + context.rounds + context.indexes;
    const int failures = task.may_fail && arguments[1] == 1
                             ? context.retries + 1
                             : task.failures;
    const bool succeeded = failures <= context.retries;
    Data& record = expectation_.tasks[key];
    record = {{"succeeded", succeeded},
              {"attempts", std::min(failures, context.retries) + 1}};
    for (size_t i = 0; i < arguments.size(); ++i)
      record[PortName(i)] = arguments[i];
    for (const std::string& earlier : context.earlier)
      expectation_.order.emplace_back(earlier, key);

    if (task.may_fail && !succeeded) {
      return {.results = {Data()},
              .tasks = {key},
              .lost = {task.id},
              .drops = !task.is_tested};
    }
    Outcome outcome = {.succeeded = succeeded, .tasks = {key}};
    Data& result = outcome.results.emplace_back(arguments[0]);
    if (result.is_string()) {
      result = id + "(" + result.get<std::string>() +
               (task.results[0].sort == Sort::kOpen ? ")\n" : ")");
    }
    return outcome;
  }

  Outcome RunLoop(const Statement& loop, const Data& items,
                  const Context& context) {
    const Block& body = loop.bodies[0];
    Outcome whole;
    whole.results.resize(body.results.size(), Data::array());
    int left = 0;
    const size_t count = items.is_array() ? items.size() : items.get<size_t>();
    for (size_t index = 0; index < count; ++index) {
      Context own = context;
      // This is the item, too, if the loop is over a count.
      for (const Variable& parameter : loop.parameters)
        own.values[parameter.id] = index;
      if (items.is_array()) own.values[loop.parameters[0].id] = items[index];
      own.indexes += "[" + std::to_string(index) + "]";
      const Outcome outcome = Run(body, own);
      whole.Include({.succeeded = outcome.succeeded, .tasks = outcome.tasks});
      if (outcome.drops || HasMissing(outcome.results)) continue;
      ++left;
      for (size_t i = 0; outcome.succeeded && i < body.results.size(); ++i) {
        const Sort sort = body.results[i].sort;
        const Data& result = outcome.results[i];
        Data& list = whole.results[i];
        if (sort == Sort::kCollected || sort == Sort::kFiles) {
          list.insert(list.end(), result.begin(), result.end());
        } else {
          list.push_back(sort == Sort::kOpen ? WithoutNewline(result) : result);
        }
      }
    }
    if (left < loop.at_least) whole.succeeded = false;
    return whole;
  }

  Outcome RunRounds(const Statement& repeat, const std::vector<Data>& start,
                    Context context) {
    const std::string outer_rounds = context.rounds;
    Outcome whole = {.results = start};
    for (int round = 1; round <= repeat.at_most; ++round) {
      for (size_t i = 0; i < start.size(); ++i)
        context.values[repeat.parameters[i].id] = whole.results[i];
      context.values[repeat.parameters.back().id] = round;
      context.rounds = outer_rounds + "r" + std::to_string(round);
      const Outcome outcome = Run(repeat.bodies[0], context);
      whole.Include(outcome);
      if (!outcome.succeeded) break;
      whole.results = outcome.results;
      if (round == repeat.at_most) break;
      // The later rounds are then skipped.
      if (HasMissing(outcome.results)) {
        whole.results = std::vector<Data>(start.size());
        whole.drops = whole.drops || HoldsUntestedTrial(repeat);
        break;
      }
      context.earlier.insert(outcome.tasks.begin(), outcome.tasks.end());
      for (size_t i = 0; i < start.size(); ++i)
        context.values[repeat.results[i].id] = whole.results[i];
      if (ValueOf(repeat.until, context).get<bool>()) break;
    }
    return whole;
  }

  Expectation& expectation_;
  Names all_;
};

}  // namespace

Expectation Evaluate(const Program& program) {
  Expectation expectation;
  const Outcome outcome = Evaluator(program, expectation).Run(program, {});
  expectation.succeeded = outcome.succeeded;
  for (size_t i = 0; outcome.succeeded && i < outcome.results.size(); ++i) {
    expectation.outputs[PortName(i)] = outcome.results[i];
  }
  return expectation;
}

}  // namespace penstock::differential
