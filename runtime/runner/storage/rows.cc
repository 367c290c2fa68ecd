#include "penstock/runtime/runner/storage/rows.h"

#include <filesystem>
#include <utility>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/storage/root_paths.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using Json = nlohmann::json;

// Rewrites each string and key that may hold a path or a NUL.
template <typename Rewrite>
void RewriteTexts(Json& value, const Rewrite& rewrite) {
  const auto is_affected = [](const std::string& text) {
    return text.find('/') != text.npos || text.find('\0') != text.npos;
  };
  if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    if (is_affected(text)) text = rewrite(text);
  } else if (value.is_array()) {
    for (Json& item : value) RewriteTexts(item, rewrite);
  } else if (value.is_object()) {
    Json::object_t renamed;
    auto& fields = value.get_ref<Json::object_t&>();
    while (!fields.empty()) {
      auto field = fields.extract(fields.begin());
      if (is_affected(field.key())) field.key() = rewrite(field.key());
      RewriteTexts(field.mapped(), rewrite);
      renamed.insert(renamed.end(), std::move(field));
    }
    fields = std::move(renamed);
  }
}

Json Stripped(const Database& database, Json value) {
  RewriteTexts(value, [&](const std::string& text) {
    return database.paths().Strip(text);
  });
  return value;
}

Json Restored(const Database& database, Json value) {
  if (database.format() == 1) value = Stripped(database, std::move(value));
  RewriteTexts(value, [&](const std::string& text) {
    return database.paths().Restore(text);
  });
  return value;
}

template <typename Record, typename Parse>
absl::StatusOr<Record> ReadColumn(Database& database, std::string_view column,
                                  const Parse& parse) {
  std::string unfolded;
  if (database.format() != 1) {
    PENSTOCK_ASSIGN_OR_RETURN(unfolded, database.pieces().Unfold(column));
    column = unfolded;
  }
  try {
    return parse(Unpack(column));
  } catch (const Json::exception& error) {
    return absl::DataLossError(error.what());
  }
}

}  // namespace

std::string Serialize(const Database& database, const TaskRecord& task) {
  return Pack(Stripped(database, ToJson(task)));
}

std::string Serialize(const Database& database, const RunInfo& run) {
  // The working directory and the way from it to the root are kept as they
  // are, so that a reader can tell whether the two have moved together.
  Json value = Stripped(database, ToJson(run));
  value["working_directory"] = run.working_directory;
  value["root"] = std::filesystem::path(database.root())
                      .lexically_relative(run.working_directory)
                      .string();
  return Pack(value);
}

absl::StatusOr<TaskRecord> ReadTask(Database& database,
                                    std::string_view column) {
  return ReadColumn<TaskRecord>(database, column, [&](Json value) {
    return TaskFromJson(Restored(database, std::move(value)));
  });
}

absl::StatusOr<RunInfo> ReadRunInfo(Database& database,
                                    std::string_view column) {
  return ReadColumn<RunInfo>(database, column, [&](Json value) {
    const std::string folder = value.at("working_directory");
    std::filesystem::path root =
        database.format() == 1
            ? std::filesystem::path(database.FormerRoot(folder))
            : (std::filesystem::path(folder) /
               value.at("root").get<std::string>())
                  .lexically_normal();
    if (!root.has_filename()) root = root.parent_path();
    RunInfo run = RunFromJson(Restored(database, std::move(value)));
    run.working_directory = MovedAlong(folder, root, database.root());
    if (run.working_directory != folder) run.former_working_directory = folder;
    return run;
  });
}

}  // namespace penstock::runner::internal
