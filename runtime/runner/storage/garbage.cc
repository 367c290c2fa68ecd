#include "penstock/runtime/runner/storage/garbage.h"

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/storage/run_lock.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSearchBlockBytes = size_t{64} << 10;
// Blocks overlap by this, which is more than "runs/RUN/tasks/NUMBER-" takes.
constexpr size_t kOverlapBytes = 128;

// The number that starts the name of a task's file. Empty for other names.
std::string_view TaskNumber(std::string_view name) {
  const size_t end = name.find_first_not_of("0123456789.");
  return end != name.npos && end >= 4 && name[end] == '-' ? name.substr(0, end)
                                                          : "";
}

}  // namespace

void Garbage::AddRun(const fs::path& folder, bool deleted) {
  const std::string id = folder.filename();
  std::error_code error;
  // What lies behind a link is not this root's.
  if (fs::is_symlink(folder, error) ||
      fs::is_symlink(folder / kTasksFolder, error))
    return;
  for (fs::directory_iterator at(folder / kTasksFolder, error), end; at != end;
       at.increment(error)) {
    const std::string name = at->path().filename();
    if (const std::string_view number = TaskNumber(name); !number.empty()) {
      files_.emplace(absl::StrCat(id, "/", number), at->path());
    }
  }
  if (!deleted) return;
  for (fs::directory_iterator at(folder, error), end; at != end;
       at.increment(error)) {
    const std::string name = at->path().filename();
    if (name.starts_with(ir::kBoardFolder))
      files_.emplace(absl::StrCat(id, "/", name), at->path());
  }
  for (const char* name :
       {kIrFile, kHostAccessFile, kLockFile, kWorkspaceFolder,
        kCheckpointsFolder, kClaimsFolder}) {
    if (fs::exists(fs::symlink_status(folder / name, error)))
      files_.emplace(absl::StrCat(id, "/", name), folder / name);
  }
}

void Garbage::AddDownloads(const fs::path& root) {
  std::error_code error;
  for (fs::directory_iterator at(root / kDownloadsFolder, error), end;
       at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    if (IsDownloadName(name))
      files_.emplace(absl::StrCat(kDownloadsFolder, "/", name), at->path());
  }
}

// Messages are left out: they may mention a file, but do not need it.
void Garbage::Spare(const TaskRecord& task) {
  SpareText(task.log);
  for (const std::string& word : task.command) SpareText(word);
  SparePorts(task.inputs);
  SparePorts(task.outputs);
}

void Garbage::Spare(const RunInfo& run) {
  for (const auto& [name, value] : run.params) SpareText(value);
  SparePorts(run.outputs);
}

void Garbage::SpareRun(std::string_view id) {
  // '0' is the character after '/'.
  SpareRange(files_.lower_bound(absl::StrCat(id, "/")),
             files_.lower_bound(absl::StrCat(id, "0")));
}

void Garbage::SpareWhatFilesName(const std::vector<fs::path>& folders) {
  unsearched_.insert(unsearched_.end(), folders.begin(), folders.end());
  while (!unsearched_.empty() && !files_.empty()) {
    const fs::path path = std::move(unsearched_.back());
    unsearched_.pop_back();
    std::error_code error;
    const fs::directory_entry entry(path, error);
    if (!error) Search(entry);
  }
}

std::map<std::string, std::vector<fs::path>> Garbage::ByRun() const {
  std::map<std::string, std::vector<fs::path>> runs;
  for (const auto& [key, path] : files_)
    runs[key.substr(0, key.find('/'))].push_back(path);
  return runs;
}

void Garbage::SpareRange(Files::iterator from, Files::iterator to) {
  for (auto at = from; at != to; ++at) unsearched_.push_back(at->second);
  files_.erase(from, to);
}

void Garbage::SparePorts(const Ports& ports) {
  for (const auto& [name, value] : ports.parameters) SpareJson(value);
  for (const auto& [name, artifacts] : ports.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      SpareText(artifact.uri);
      SpareJson(artifact.metadata);
    }
  }
}

void Garbage::SpareJson(const nlohmann::json& value) {
  if (value.is_string()) SpareText(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (value.is_object()) SpareText(item.key());
    SpareJson(*item);
  }
}

bool Garbage::SpareText(std::string_view text) {
  constexpr std::string_view kDownloads = "/downloads/";
  for (size_t at = text.find(kDownloads); at != text.npos;
       at = text.find(kDownloads, at + 1)) {
    const size_t end = text.find('/', at + kDownloads.size());
    files_.erase(std::string(
        text.substr(at + 1, std::min(end - at - 1, kOverlapBytes))));
  }
  constexpr std::string_view kRuns = "runs/";
  bool names_a_run = false;
  for (size_t at = text.find(kRuns); at != text.npos;
       at = text.find(kRuns, at + 1)) {
    std::string_view rest = text.substr(at + kRuns.size(), kOverlapBytes);
    const std::string_view id = rest.substr(0, rest.find('/'));
    if (id.size() == rest.size() || !IsRunId(id)) continue;
    names_a_run = true;
    rest.remove_prefix(id.size() + 1);
    std::string_view part;
    if (absl::ConsumePrefix(&rest, "tasks/")) {
      part = TaskNumber(rest);
    } else if (rest.starts_with(kWorkspaceFolder)) {
      part = kWorkspaceFolder;
    } else if (rest.starts_with(kIrFile)) {
      part = kIrFile;
    }
    const auto [from, to] = files_.equal_range(absl::StrCat(id, "/", part));
    SpareRange(from, to);
  }
  return names_a_run;
}

void Garbage::SpareLinkTarget(const fs::path& link) {
  // The next link of a chain may be in a run, or its end may.
  std::error_code error;
  const fs::path next =
      (link.parent_path() / fs::read_symlink(link, error)).lexically_normal();
  for (fs::path target : {next, fs::canonical(link, error)}) {
    SpareText(target.native());
    if (!target.has_filename()) target = target.parent_path();
    if (target.filename() == kTasksFolder) target = target.parent_path();
    if (IsRunId(target.filename().native()))
      SpareRun(target.filename().native());
  }
}

// A list of files names one early on, so a model or a dataset is not read
// whole.
void Garbage::SpareContent(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string block(kSearchBlockBytes, '\0');
  size_t kept = 0;
  bool is_list = false;
  while (stream
             .read(block.data() + kept,
                   std::ssize(block) - static_cast<ptrdiff_t>(kept))
             .gcount() > 0) {
    is_list |=
        SpareText({block.data(), kept + static_cast<size_t>(stream.gcount())});
    if (!is_list) return;
    kept = kOverlapBytes;
    block.replace(0, kept, block.substr(block.size() - kept));
  }
}

void Garbage::Search(const fs::directory_entry& entry) {
  std::error_code error;
  const fs::path& path = entry.path();
  if (entry.is_symlink(error)) {
    SpareLinkTarget(path);
  } else if (entry.is_directory(error)) {
    for (fs::directory_iterator at(path, error), end; at != end;
         at.increment(error))
      unsearched_.push_back(at->path());
  } else if (entry.is_regular_file(error)) {
    const bool is_log = path.extension() == ".log" &&
                        path.parent_path().filename() == kTasksFolder;
    if (!is_log) SpareContent(path);
  }
}

}  // namespace penstock::runner::internal
