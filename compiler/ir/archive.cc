#include "penstock/compiler/ir/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::ir {
namespace {

using ::penstock::internal::Invalid;

// The functions of libarchive. It brings a dozen other libraries along, which
// would slow the start of every program, so it is loaded at the first archive.
class LibArchive {
 public:
  // Returns why the library cannot be used, or nothing.
  const std::string& fault() const { return fault_; }

 private:
  template <typename Function>
  Function Find(const char* name) {
    void* address = library_ == nullptr ? nullptr : dlsym(library_, name);
    if (address == nullptr && fault_.empty()) fault_ = dlerror();
    return reinterpret_cast<Function>(address);
  }

  // These come before the functions, whose initializers use them.
  void* library_ = dlopen("libarchive.so.13", RTLD_NOW);
  std::string fault_;

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define PENSTOCK_FUNCTION(name) \
  decltype(&archive_##name) name = Find<decltype(name)>("archive_" #name)
  // NOLINTEND(bugprone-macro-parentheses)
  PENSTOCK_FUNCTION(entry_filetype);
  PENSTOCK_FUNCTION(entry_pathname);
  PENSTOCK_FUNCTION(error_string);
  PENSTOCK_FUNCTION(format);
  PENSTOCK_FUNCTION(read_data);
  PENSTOCK_FUNCTION(read_free);
  PENSTOCK_FUNCTION(read_new);
  PENSTOCK_FUNCTION(read_next_header);
  PENSTOCK_FUNCTION(read_open_memory);
  PENSTOCK_FUNCTION(read_support_filter_gzip);
  PENSTOCK_FUNCTION(read_support_format_raw);
  PENSTOCK_FUNCTION(read_support_format_tar);
  PENSTOCK_FUNCTION(read_support_format_zip);
#undef PENSTOCK_FUNCTION
};

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

bool IsArchive(std::string_view bytes) {
  constexpr size_t kTarMagicOffset = 257;
  const bool is_zip =
      bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
  // A tar file starts with a name that is padded with zeros, and text has none.
  const bool is_tar = bytes.size() > kTarMagicOffset &&
                      bytes.substr(kTarMagicOffset).starts_with("ustar") &&
                      bytes.find('\0') < kTarMagicOffset;
  return is_zip || is_tar || IsGzip(bytes);
}

struct Member {
  std::string_view base_name() const {
    return std::string_view(name).substr(name.rfind('/') + 1);
  }

  // A Mac's archiver adds a file whose name starts with "._" beside each file.
  bool may_be_spec() const {
    return !base_name().starts_with("._") &&
           (name.ends_with(".yaml") || name.ends_with(".yml") ||
            name.ends_with(".json"));
  }

  std::string name;
  std::string text;
};

class Unpacker {
 public:
  Unpacker(const LibArchive& lib, size_t max_bytes)
      : lib_(lib),
        reader_(lib.read_new(), lib.read_free),
        max_bytes_(max_bytes) {}

  // Returns the members that may be the spec.
  absl::StatusOr<std::vector<Member>> Unpack(std::string_view bytes) && {
    archive* const reader = reader_.get();
    lib_.read_support_format_zip(reader);
    lib_.read_support_format_tar(reader);
    if (IsGzip(bytes)) {
      lib_.read_support_filter_gzip(reader);
      lib_.read_support_format_raw(reader);
    }
    if (lib_.read_open_memory(reader, bytes.data(), bytes.size()) <
        ARCHIVE_WARN) {
      return Damaged();
    }
    std::vector<Member> specs;
    for (int count = 0; count <= kMaxArchiveEntries; ++count) {
      archive_entry* entry = nullptr;
      const int result = lib_.read_next_header(reader, &entry);
      if (result == ARCHIVE_EOF) return specs;
      if (result != ARCHIVE_OK && result != ARCHIVE_WARN) return Damaged();
      // A name that the locale cannot spell is null.
      const char* const name = lib_.entry_pathname(entry);
      Member member = {.name = name == nullptr ? "" : name};
      // Other members are unpacked too, so that they count toward the limit.
      PENSTOCK_RETURN_IF_ERROR(ReadData(member.text));
      const bool is_lone_file = lib_.format(reader) == ARCHIVE_FORMAT_RAW;
      if (is_lone_file ||
          (lib_.entry_filetype(entry) == AE_IFREG && member.may_be_spec())) {
        specs.push_back(std::move(member));
      }
    }
    return absl::ResourceExhaustedError(absl::StrCat(
        "the archive has more than ", kMaxArchiveEntries, " entries"));
  }

 private:
  absl::Status ReadData(std::string& text) {
    char block[1 << 14];
    while (const la_ssize_t size =
               lib_.read_data(reader_.get(), block, sizeof block)) {
      if (size < 0) return Damaged();
      unpacked_bytes_ += size;
      if (unpacked_bytes_ > max_bytes_) {
        return absl::ResourceExhaustedError(absl::StrCat(
            "the archive unpacks to more than ", max_bytes_, " bytes"));
      }
      text.append(block, size);
    }
    return absl::OkStatus();
  }

  absl::Status Damaged() const {
    const char* const cause = lib_.error_string(reader_.get());
    return Invalid("cannot unpack the archive: ",
                   cause == nullptr ? "it is damaged" : cause);
  }

  const LibArchive& lib_;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader_;
  const size_t max_bytes_;
  size_t unpacked_bytes_ = 0;
};

absl::StatusOr<std::string> ChooseSpec(std::vector<Member> specs) {
  if (specs.empty()) return Invalid("the archive has no YAML or JSON file");
  for (const std::string_view name : {"pipeline.yaml", "component.yaml"}) {
    if (std::ranges::count(specs, name, &Member::base_name) == 0) continue;
    std::erase_if(specs,
                  [&](const Member& spec) { return spec.base_name() != name; });
  }
  if (specs.size() == 1) return std::move(specs[0].text);
  return Invalid("the archive has both ", Quoted(specs[0].name), " and ",
                 Quoted(specs[1].name),
                 "; unpack it, or name only the one to read 'pipeline.yaml'");
}

absl::StatusOr<std::string> SpecInArchive(std::string_view bytes,
                                          size_t max_bytes) {
  static const LibArchive* const kLibrary = new LibArchive;
  if (!kLibrary->fault().empty()) {
    return absl::UnavailableError("cannot read an archive: " +
                                  kLibrary->fault());
  }
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<Member> specs,
                            Unpacker(*kLibrary, max_bytes).Unpack(bytes));
  return ChooseSpec(std::move(specs));
}

}  // namespace

absl::StatusOr<std::string> ReadMaybeArchived(const std::string& path,
                                              size_t max_bytes) {
  PENSTOCK_ASSIGN_OR_RETURN(std::string bytes,
                            penstock::internal::ReadFile(path, max_bytes));
  if (!IsArchive(bytes)) return bytes;
  absl::StatusOr<std::string> text = SpecInArchive(bytes, max_bytes);
  if (text.ok()) return text;
  return penstock::internal::At(path, text.status());
}

}  // namespace penstock::ir
