#include "penstock/runtime/runner/observing/executables.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "penstock/runtime/runner/observing/digests.h"

namespace penstock::runner::internal {
namespace {

std::string ReadInterpreter(int fd) {
  const auto read_at = [fd](uint64_t offset, size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(
        pread(fd, bytes.data(), size, static_cast<off_t>(offset)), 0));
    return bytes;
  };

  const std::string start = read_at(0, 256);
  if (start.starts_with("#!")) {
    const size_t begin = start.find_first_not_of(" \t", 2);
    if (begin == start.npos) return "";
    return start.substr(begin, start.find_first_of(" \t\n", begin) - begin);
  }
  Elf64_Ehdr header;
  if (!start.starts_with(ELFMAG) || start.size() < sizeof header) return "";
  std::memcpy(&header, start.data(), sizeof header);
  Elf64_Phdr segment;
  const std::string table =
      read_at(header.e_phoff, header.e_phnum * sizeof segment);
  for (size_t at = 0; at + sizeof segment <= table.size();
       at += sizeof segment) {
    std::memcpy(&segment, &table[at], sizeof segment);
    if (segment.p_type != PT_INTERP) continue;
    const std::string name =
        read_at(segment.p_offset, std::min<size_t>(segment.p_filesz, PATH_MAX));
    return name.substr(0, name.find('\0'));
  }
  return "";
}

}  // namespace

bool HasNameOfCode(std::string_view name) {
  static constexpr std::string_view kEndings[] = {".R",  ".bash", ".jar", ".jl",
                                                  ".js", ".lua",  ".pl",  ".py",
                                                  ".rb", ".sh",   ".so"};
  // A library's version follows, as in libz.so.1.
  const size_t library = name.find(".so.");
  if (library != name.npos && library + 4 < name.size()) {
    return absl::ascii_isdigit(name[library + 4]);
  }
  return std::ranges::any_of(kEndings, [&](std::string_view ending) {
    return name.ends_with(ending);
  });
}

std::string InterpreterOf(const std::string& path, const struct stat& info) {
  // The tasks of a run start the same few programs again and again.
  thread_local absl::flat_hash_map<uint64_t, std::string> by_version;
  const uint64_t version = VersionOf(info);
  if (const auto known = by_version.find(version); known != by_version.end()) {
    return known->second;
  }
  const bool is_settled = IsSettled(info);
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return "";
  const absl::Cleanup close_file = [fd] { close(fd); };
  std::string interpreter = ReadInterpreter(fd);
  if (struct stat now = {};
      is_settled && fstat(fd, &now) == 0 && VersionOf(now) == version) {
    by_version.emplace(version, interpreter);
  }
  return interpreter;
}

}  // namespace penstock::runner::internal
