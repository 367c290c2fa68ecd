#include "penstock/runtime/runner/observing/python_cache.h"

#include <cstdint>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/workflow/paths.h"

namespace penstock::runner::internal {

bool IsInPythonCache(std::string_view path) {
  return NameOf(path) == kPythonCache || NameOf(ParentOf(path)) == kPythonCache;
}

std::string PythonSourceOf(std::string_view compiled) {
  if (!compiled.ends_with(".pyc") || !IsInPythonCache(compiled)) return "";
  const std::string_view name = NameOf(compiled);
  return JoinPath(ParentOf(ParentOf(compiled)),
                  absl::StrCat(name.substr(0, name.find('.')), ".py"));
}

bool MisleadsPython(const std::string& compiled, const struct stat& copy,
                    const struct stat& module) {
  if (module.st_mtim.tv_sec != copy.st_mtim.tv_sec ||
      module.st_mtim.tv_nsec <= copy.st_mtim.tv_nsec) {
    return false;
  }
  // A copy starts with a magic number, flags, and the module's time and size.
  uint32_t header[4] = {};
  std::ifstream(compiled, std::ios::binary)
      .read(reinterpret_cast<char*>(header), sizeof header);
  return header[2] == static_cast<uint32_t>(module.st_mtim.tv_sec) &&
         header[3] == static_cast<uint32_t>(module.st_size);
}

}  // namespace penstock::runner::internal
