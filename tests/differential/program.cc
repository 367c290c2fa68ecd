#include "penstock/tests/differential/program.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <string>

namespace penstock::differential {

NLOHMANN_JSON_SERIALIZE_ENUM(Sort, {{Sort::kText, "text"},
                                    {Sort::kInteger, "integer"},
                                    {Sort::kReal, "real"},
                                    {Sort::kFlag, "flag"},
                                    {Sort::kRecord, "record"},
                                    {Sort::kFile, "file"},
                                    {Sort::kOpen, "open"},
                                    {Sort::kTexts, "texts"},
                                    {Sort::kCollected, "collected"},
                                    {Sort::kIntegers, "integers"},
                                    {Sort::kRecords, "records"},
                                    {Sort::kFiles, "files"},
                                    {Sort::kTable, "table"},
                                    {Sort::kStatus, "status"},
                                    {Sort::kTrial, "trial"},
                                    {Sort::kTrials, "trials"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Statement::Kind,
                             {{Statement::Kind::kTask, "task"},
                              {Statement::Kind::kImport, "import"},
                              {Statement::Kind::kIf, "if"},
                              {Statement::Kind::kLoop, "loop"},
                              {Statement::Kind::kRepeat, "repeat"},
                              {Statement::Kind::kExit, "exit"},
                              {Statement::Kind::kGroup, "group"},
                              {Statement::Kind::kPipeline, "pipeline"}})

void to_json(Data& json, const Variable& variable) {
  json = {{"id", variable.id}, {"sort", variable.sort}};
}

void to_json(Data& json, const Term& term) {
  json = {{"op", term.op},
          {"sort", term.sort},
          {"value", term.value},
          {"parts", term.parts}};
}

void to_json(Data& json, const Block& block) {
  json = {{"statements", Data::array()}, {"results", block.results}};
  for (const Statement& statement : block.statements) {
    json["statements"].push_back(ToJson(statement));
  }
}

Data ToJson(const Program& program) {
  return {{"kind", program.kind},
          {"id", program.id},
          {"arguments", program.arguments},
          {"parameters", program.parameters},
          {"bodies", program.bodies},
          {"results", program.results},
          {"after", program.after},
          {"until", program.until},
          {"at_most", program.at_most},
          {"at_least", program.at_least},
          {"may_fail", program.may_fail},
          {"failures", program.failures},
          {"retries", program.retries},
          {"ignores_failure", program.ignores_failure},
          {"uses_defaults", program.uses_defaults}};
}

namespace {

bool HoldsTrial(const Statement& statement) {
  return statement.may_fail ||
         std::ranges::any_of(statement.bodies, [](const Block& body) {
           return std::ranges::any_of(body.statements, HoldsTrial);
         });
}

// Whether a loop must work out `result` to know if it drops an iteration.
bool DecidesDropping(const Statement& loop, const Term& result) {
  if (loop.kind != Statement::Kind::kLoop || !HoldsTrial(loop)) return false;
  Names operands;
  operands.Add(result);
  return std::ranges::any_of(loop.bodies[0].statements, [&](const auto& inner) {
    return std::ranges::any_of(inner.results, [&](const Variable& made) {
      return operands.used.contains(made.id);
    });
  });
}

}  // namespace

void Names::Add(const Term& term) {
  if (term.op == "variable" || term.op == "succeeded")
    used.insert(term.value.get<int>());
  if (term.op == "variable") needed.insert(term.value.get<int>());
  for (const Term& part : term.parts) Add(part);
}

void Names::Add(const Statement& statement, const std::set<int>* read) {
  const bool was_needed = needed.contains(statement.vouched);
  declared.insert(statement.id);
  for (const Variable& result : statement.results) declared.insert(result.id);
  used.insert(statement.after.begin(), statement.after.end());
  needed.insert(statement.after.begin(), statement.after.end());
  Add(statement.until);
  for (const Block& body : statement.bodies) {
    for (size_t i = 0; i < body.results.size(); ++i) {
      if (read == nullptr || read->contains(statement.results[i].id) ||
          statement.kind == Statement::Kind::kRepeat ||
          DecidesDropping(statement, body.results[i])) {
        Add(body.results[i]);
      }
    }
    // Readers come first, so that `read` can be `used` itself.
    for (const Statement& inner : std::views::reverse(body.statements))
      Add(inner, read);
  }
  for (size_t i = 0; i < statement.arguments.size(); ++i) {
    Names argument;
    argument.Add(statement.arguments[i]);
    used.merge(argument.used);
    // A pipeline waits for an argument that it never reads, but can do without.
    if (read == nullptr || statement.kind != Statement::Kind::kPipeline ||
        needed.contains(statement.parameters[i].id)) {
      needed.merge(argument.needed);
    }
  }
  if (!was_needed) needed.erase(statement.vouched);
}

bool Overlap(const std::set<int>& a, const std::set<int>& b) {
  return std::ranges::any_of(a, [&](int id) { return b.contains(id); });
}

std::string InputName(const Variable& parameter) {
  return "v" + std::to_string(parameter.id);
}

std::string PortName(size_t index) { return "p" + std::to_string(index); }

}  // namespace penstock::differential
