#include "penstock/runtime/runner/replaying/store_mirror.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/launching/containers/trees.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Takes text that starts with a run's id, and returns what must be copied for
// it, such as "RUN/workspace" or "RUN/tasks/0001-train". That is empty if the
// text names only a folder above those.
std::string PartNamedBy(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](char c) {
    return !absl::ascii_isalnum(c) && c != '/' && c != '-' && c != '_' &&
           c != '.';
  });
  std::vector<std::string_view> names = absl::StrSplit(
      std::string_view(text.begin(), end), '/', absl::SkipEmpty());
  if (names.size() < 2) return "";
  const size_t depth =
      names[1] == kTasksFolder || names[1] == kCheckpointsFolder ? 3 : 2;
  if (names.size() < depth) return "";
  names.resize(depth);
  const bool is_plain = std::ranges::none_of(
      names, [](std::string_view name) { return name == "." || name == ".."; });
  return is_plain ? absl::StrJoin(names, "/") : "";
}

absl::StatusOr<NamedFile> WithoutLinks(const NamedFile& file) {
  std::error_code missing;
  std::string real = std::filesystem::canonical(file.real, missing);
  if (missing) return absl::NotFoundError("");
  return NamedFile{file.name, std::move(real)};
}

}  // namespace

StoreMirror::StoreMirror(const std::string& root, const std::string& scratch)
    : originals_{JoinPath(root, kRunsFolder) + "/"},
      copies_(JoinPath(scratch, kRunsFolder) + "/") {
  std::error_code error;
  const std::string real = std::filesystem::canonical(originals_[0], error);
  if (!error) originals_.push_back(real + "/");
}

absl::Status StoreMirror::Redirect(Ports& inputs) {
  for (auto& [name, value] : inputs.parameters) {
    PENSTOCK_RETURN_IF_ERROR(RedirectValue(value));
  }
  for (auto& [name, artifacts] : inputs.artifacts) {
    for (Artifact& artifact : artifacts.items) {
      PENSTOCK_RETURN_IF_ERROR(RedirectValue(artifact.metadata));
    }
  }
  return absl::OkStatus();
}

absl::Status StoreMirror::Copy(const std::string& part) {
  const std::string original = originals_.front() + part;
  const std::filesystem::path copy = copies_ + part;
  std::error_code error;
  std::filesystem::create_directories(copy.parent_path(), error);
  const absl::StatusOr<NamedFile> from = WithoutLinks({original, original});
  if (!from.ok() || std::filesystem::exists(copy, error)) {
    return absl::OkStatus();
  }
  return CopyThroughLinks(*from, copy, WithoutLinks);
}

absl::Status StoreMirror::RedirectValue(nlohmann::json& value) {
  if (value.is_string()) return RedirectText(value.get_ref<std::string&>());
  if (!value.is_structured()) return absl::OkStatus();
  for (nlohmann::json& item : value) {
    PENSTOCK_RETURN_IF_ERROR(RedirectValue(item));
  }
  return absl::OkStatus();
}

absl::Status StoreMirror::RedirectText(std::string& text) {
  constexpr size_t kIdLength = sizeof "20260105-101500-5f3a9c01" - 1;
  for (const std::string& original : originals_) {
    size_t at = 0;
    while ((at = text.find(original, at)) != text.npos) {
      const std::string_view rest =
          std::string_view(text).substr(at + original.size());
      // A root may also hold its user's files.
      if (!IsRunId(rest.substr(0, kIdLength))) {
        at += original.size();
        continue;
      }
      if (const std::string part = PartNamedBy(rest); !part.empty()) {
        PENSTOCK_RETURN_IF_ERROR(Copy(part));
      }
      text.replace(at, original.size(), copies_);
      at += copies_.size();
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
