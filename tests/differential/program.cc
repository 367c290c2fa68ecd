#include "penstock/tests/differential/program.h"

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
                                    {Sort::kStatus, "status"}})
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
          {"failures", program.failures},
          {"retries", program.retries},
          {"ignores_failure", program.ignores_failure},
          {"uses_defaults", program.uses_defaults}};
}

std::string InputName(const Variable& parameter) {
  return "v" + std::to_string(parameter.id);
}

std::string PortName(size_t index) { return "p" + std::to_string(index); }

}  // namespace penstock::differential
