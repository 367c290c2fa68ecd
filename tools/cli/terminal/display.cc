#include "penstock/tools/cli/terminal/display.h"

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/task_files.h"

namespace penstock::cli {
namespace {

using Json = nlohmann::json;

constexpr std::streamoff kTailBytes = 8192;

// Returns JSON text. Bytes that are not UTF-8, which paths and messages may
// hold, are replaced.
std::string Dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json PortsJson(const runner::Ports& ports) {
  Json result = ports.parameters;
  for (const auto& [name, artifacts] : ports.artifacts) {
    Json uris = Json::array();
    for (const runner::Artifact& item : artifacts.items)
      uris.push_back(item.uri);
    result[name] = artifacts.is_list || uris.size() != 1 ? uris : uris.front();
  }
  return result;
}

std::string UnmeasuredText(const runner::TaskRecord& task) {
  return task.attempts > 0 && task.state != runner::State::kRunning ? "-" : "";
}

void AppendShellWord(std::string* out, const std::string& word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
  });
  if (plain) {
    out->append(word);
  } else {
    absl::StrAppend(out, "'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}),
                    "'");
  }
}

}  // namespace

std::string DurationText(absl::Duration duration) {
  const int64_t seconds = absl::ToInt64Seconds(duration);
  if (seconds >= 60)
    return absl::StrFormat("%dm%02ds", seconds / 60, seconds % 60);
  return absl::StrFormat("%.2fs", absl::ToDoubleSeconds(duration));
}

std::string CpuTimeText(const runner::TaskRecord& task) {
  const auto time = task.usage.cpu_time;
  return time ? DurationText(*time) : UnmeasuredText(task);
}

std::string PeakMemoryText(const runner::TaskRecord& task) {
  if (!task.usage.peak_memory_bytes) return UnmeasuredText(task);
  const double mib =
      static_cast<double>(*task.usage.peak_memory_bytes) / (1 << 20);
  return mib < 1024 ? absl::StrFormat("%.1f MiB", mib)
                    : absl::StrFormat("%.2f GiB", mib / 1024);
}

std::string ShellText(const std::vector<std::string>& command) {
  return absl::StrJoin(command, " ", AppendShellWord);
}

std::string LogTail(const std::string& path, size_t count) {
  if (!internal::CheckNotSpecial(path).ok()) return "";
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (size <= 0) return "";
  std::string text(std::min(size, kTailBytes), '\0');
  file.seekg(size - std::ssize(text)).read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  return TailOf(text, count);
}

std::string TailOf(std::string_view text, size_t count) {
  if (text.empty()) return "";
  text.remove_prefix(text.size() - std::min<size_t>(text.size(), kTailBytes));
  const std::vector<std::string_view> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n');
  std::string tail;
  for (size_t i = lines.size() - std::min(lines.size(), count);
       i < lines.size(); ++i) {
    // A progress bar rewrites its line after a carriage return, so only the
    // last state is shown.
    const std::string_view line = absl::StripSuffix(lines[i], "\r");
    absl::StrAppend(&tail, "  | ", line.substr(line.rfind('\r') + 1), "\n");
  }
  return tail;
}

std::string OutputsText(const runner::Ports& outputs) {
  const Json values = PortsJson(outputs);
  std::string text;
  for (const auto& [name, value] : values.items()) {
    absl::StrAppend(&text, name, ": ",
                    value.is_string() ? value.get<std::string>() : Dump(value),
                    "\n");
  }
  return text;
}

std::string OutputsJson(const runner::Ports& outputs) {
  return Dump(PortsJson(outputs));
}

std::string TaskJson(const runner::TaskRecord& task) {
  std::string text = absl::StrCat(
      R"({"name":)", Dump(task.name), R"(,"path":)", Dump(task.path),
      R"(,"state":")", runner::StateName(task.state), R"(","command":)",
      Dump(task.command), R"(,"inputs":)", Dump(PortsJson(task.inputs)),
      R"(,"outputs":)", Dump(PortsJson(task.outputs)));
  absl::StrAppend(&text, R"(,"label":)", Dump(task.label));
  if (task.attempts > 0) {
    absl::StrAppend(&text, R"(,"attempts":)", task.attempts, R"(,"log":)",
                    Dump(task.log));
  }
  if (const auto time = task.usage.cpu_time) {
    absl::StrAppend(&text, R"(,"cpu_seconds":)",
                    Dump(absl::ToDoubleSeconds(*time)));
  }
  if (const auto bytes = task.usage.peak_memory_bytes)
    absl::StrAppend(&text, R"(,"peak_memory_bytes":)", *bytes);
  if (!task.gpus.empty())
    absl::StrAppend(&text, R"(,"gpus":)", Dump(task.gpus));
  if (!task.cache_note.empty()) {
    absl::StrAppend(&text, R"(,"cache":)", Dump(task.cache_note));
  }
  if (task.failure_is_allowed) text += R"(,"failure_is_allowed":true)";
  if (!task.message.empty()) {
    absl::StrAppend(&text, R"(,"message":)", Dump(task.message));
  }
  return text + "}";
}

std::string RunJson(const std::string& id, const runner::RunResult& result,
                    const std::vector<std::string>& tasks) {
  return absl::StrCat(
      R"({"run":)", Dump(id), R"(,"state":")", runner::StateName(result.state),
      "\"",
      result.message.empty() ? "" : R"(,"message":)" + Dump(result.message),
      R"(,"outputs":)", Dump(PortsJson(result.outputs)), R"(,"tasks":[)",
      absl::StrJoin(tasks, ","), "]}\n");
}

}  // namespace penstock::cli
