#include "penstock/runtime/component/crash/symbols.h"

#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <string_view>

#include "penstock/runtime/component/crash/dwarf_calls.h"
#include "penstock/runtime/component/crash/dwarf_data.h"

namespace penstock::internal {

// This demangler needs no heap. Only the static libstdc++ offers it.
[[gnu::weak]] int DemangleInPieces(
    const char* name, void (*add)(const char*, size_t, void*),
    void* context) asm("__gcclibcxx_demangle_callback");

namespace {

class MappedElf {
 public:
  explicit MappedElf(const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    if (struct stat facts = {}; fstat(file, &facts) == 0) {
      void* start =
          mmap(nullptr, facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
      if (start != MAP_FAILED) {
        bytes_ = std::span(static_cast<char*>(start), facts.st_size);
      }
    }
    close(file);
  }
  MappedElf(const MappedElf&) = delete;
  ~MappedElf() {
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  }

  // Returns the mangled name of the function at `offset`, or "".
  const char* FunctionAt(uintptr_t offset) const {
    const auto sections = Sections();
    for (const Elf64_Shdr& table : sections) {
      const bool has_symbols =
          table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM;
      if (!has_symbols || table.sh_link >= sections.size()) continue;
      const Elf64_Shdr& strings = sections[table.sh_link];
      const auto names = Array<char>(strings.sh_offset, strings.sh_size);
      if (names.empty() || names.back() != '\0') continue;
      for (const auto& symbol :
           Array<Elf64_Sym>(table.sh_offset, table.sh_size)) {
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
            offset - symbol.st_value < symbol.st_size &&
            symbol.st_name < names.size()) {
          return &names[symbol.st_name];
        }
      }
    }
    return "";
  }

  DwarfSections Dwarf() const {
    return {Section(".debug_info"), Section(".debug_abbrev"),
            Section(".debug_str"),  Section(".debug_str_offsets"),
            Section(".debug_addr"), Section(".debug_rnglists"),
            Section(".debug_line"), Section(".debug_line_str")};
  }

 private:
  Elf64_Ehdr Header() const {
    const auto header = Array<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
    return header.empty() ? Elf64_Ehdr() : header[0];
  }

  std::span<const Elf64_Shdr> Sections() const {
    return Array<Elf64_Shdr>(Header().e_shoff,
                             Header().e_shnum * sizeof(Elf64_Shdr));
  }

  std::string_view Content(const Elf64_Shdr& section) const {
    if ((section.sh_flags & SHF_COMPRESSED) != 0) return {};
    const auto bytes = Array<char>(section.sh_offset, section.sh_size);
    return {bytes.data(), bytes.size()};
  }

  std::string_view Section(std::string_view name) const {
    const auto sections = Sections();
    if (Header().e_shstrndx >= sections.size()) return {};
    const std::string_view names = Content(sections[Header().e_shstrndx]);
    for (const Elf64_Shdr& section : sections) {
      if (DwarfReader(names, section.sh_name).Text() == name)
        return Content(section);
    }
    return {};
  }

  // The result is empty if the file is too short.
  template <typename T>
  std::span<const T> Array(size_t start, size_t size) const {
    if (start > bytes_.size() || size > bytes_.size() - start) return {};
    return {reinterpret_cast<const T*>(bytes_.data() + start),
            size / sizeof(T)};
  }

  std::span<char> bytes_;
};

struct LoadedFile {
  uintptr_t address = 0;
  // It is empty for the program, and null if no file holds the address.
  const char* path = nullptr;
  uintptr_t base = 0;
};

LoadedFile FileHolding(uintptr_t address) {
  LoadedFile found = {address};
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* context) {
        LoadedFile& wanted = *static_cast<LoadedFile*>(context);
        const uintptr_t offset = wanted.address - file->dlpi_addr;
        for (const auto& part : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          if (part.p_type == PT_LOAD && offset - part.p_vaddr < part.p_memsz) {
            wanted = {wanted.address, file->dlpi_name, file->dlpi_addr};
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

// Returns an empty text if `name` is not that of a C++ function.
FixedText Demangled(const char* name) {
  FixedText text;
  if (!std::string_view(name).starts_with("_Z")) return text;
  if (&DemangleInPieces != nullptr) {
    const auto add = [](const char* piece, size_t size, void* to) {
      static_cast<FixedText*>(to)->Add({piece, size});
    };
    return DemangleInPieces(name, add, &text) == 0 ? text : FixedText();
  }
  if (char* whole = abi::__cxa_demangle(name, nullptr, nullptr, nullptr)) {
    text.Add(whole);
    std::free(whole);
  }
  return text;
}

// Returns `name` with strings spelt as in the source.
FixedText Abbreviated(std::string_view name) {
  constexpr std::string_view kString =
      "std::__cxx11::basic_string<char, std::char_traits<char>, "
      "std::allocator<char> >";
  FixedText text;
  for (size_t at = 0; (at = name.find(kString)) != name.npos;) {
    text.Add(name.substr(0, at)).Add("std::string");
    name.remove_prefix(at + kString.size());
  }
  return text.Add(name);
}

CodeFunction DescribeCall(const char* name, const SourceLine& source) {
  CodeFunction function;
  function.name = Abbreviated(Demangled(name).view());
  if (function.name.view().empty()) function.name.Add(name);
  function.source.Add(source.file.substr(source.file.rfind('/') + 1));
  if (!source.file.empty() && source.line > 0) {
    function.source.Add(":").AddNumber(source.line);
  }
  FixedText path;
  path.Add(source.folder).Add("/").Add(source.file);
  for (const char* part : {"/c++/", "/usr/include/", "absl/", "nlohmann/"}) {
    if (path.view().find(part) == std::string_view::npos) continue;
    function.is_in_library_header = true;
  }
  return function;
}

}  // namespace

CodePlace FindCodePlace(uintptr_t address, Detail detail) {
  const LoadedFile loaded = FileHolding(address);
  CodePlace place;
  place.offset = address - loaded.base;
  if (loaded.path == nullptr) return place;
  place.is_in_program = loaded.path[0] == '\0';
  const std::string_view path =
      place.is_in_program ? program_invocation_name : loaded.path;
  place.file.Add(path.substr(path.rfind('/') + 1));

  const MappedElf elf(place.is_in_program ? "/proc/self/exe" : loaded.path);
  const char* const symbol = elf.FunctionAt(place.offset);
  if (detail == Detail::kMangledSymbol) {
    place.functions[0].name.Add(symbol);
    return place;
  }
  SourceCall calls[CodePlace::kMaxFunctions];
  place.function_count = FindSourceCalls(elf.Dwarf(), place.offset, calls);
  for (size_t i = 0; i < place.function_count; ++i) {
    place.functions[i] = DescribeCall(
        i == 0 ? symbol : calls[i].function.data(), calls[i].source);
  }
  return place;
}

}  // namespace penstock::internal
