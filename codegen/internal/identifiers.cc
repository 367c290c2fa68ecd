#include "penstock/codegen/internal/identifiers.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/spec/names.h"

namespace penstock::codegen::internal {
namespace {

// In these lists each word has a space on both sides.
constexpr std::string_view kKeywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch "
    "char char16_t char32_t char8_t class co_await co_return co_yield compl "
    "concept const const_cast consteval constexpr constinit continue "
    "contract_assert decltype default delete do double dynamic_cast else enum "
    "explicit export extern false float for friend goto if inline int long "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "private protected public register reinterpret_cast requires return short "
    "signed sizeof static static_assert static_cast struct switch template "
    "this thread_local throw true try typedef typeid typename typeof union "
    "unsigned using virtual void volatile wchar_t while xor xor_eq ";

// The lower-case macros of the compilers, the C library and POSIX.
constexpr std::string_view kMacros =
    " alloca assert assert_perror be16toh be32toh be64toh d_fileno errno "
    "h_addr h_errno htobe16 htobe32 htobe64 htole16 htole32 htole64 htonl "
    "htons i386 issubnormal le16toh le32toh le64toh linux major makedev "
    "math_errhandling minor ntohl ntohs offsetof sa_handler sa_sigaction "
    "sched_priority setjmp si_addr si_band si_fd si_int si_lower si_pid "
    "si_ptr si_status si_uid si_upper si_value sigmask sigsetjmp st_atime "
    "st_ctime st_mtime stderr stdin stdout strdupa strndupa timeradd "
    "timerclear timercmp timerisset timersub unix va_arg va_copy va_end "
    "va_start ";

// What a generated class declares, derives from or calls.
constexpr std::string_view kApiNames =
    " Arguments ContainerTask Definition ExprOf Input PipelineTask Task ";

bool Lists(std::string_view words, std::string_view word) {
  return absl::StrContains(words, absl::StrCat(" ", word, " "));
}

bool IsReserved(std::string_view word) {
  return Lists(kKeywords, word) || Lists(kMacros, word);
}

std::vector<std::string> Words(std::string_view name) {
  std::string ascii = penstock::internal::AsciiName(name);
  std::ranges::replace_if(
      ascii, [](char c) { return !absl::ascii_isalnum(c); }, ' ');
  return absl::StrSplit(ascii, ' ', absl::SkipEmpty());
}

std::string TypeName(std::string_view name) {
  // A name that is all in capitals could be a macro, such as EOF.
  const std::string mixed = std::ranges::any_of(name, absl::ascii_islower)
                                ? std::string(name)
                                : absl::AsciiStrToLower(name);
  const std::string type = CamelCase(mixed);
  if (type.empty() || absl::ascii_isdigit(type[0])) return "Component" + type;
  return Lists(kApiNames, type) ? type + "Component" : type;
}

}  // namespace

std::string MemberName(std::string_view name) {
  const std::string member =
      absl::AsciiStrToLower(absl::StrJoin(Words(name), "_"));
  if (member.empty() || absl::ascii_isdigit(member[0])) return "_" + member;
  return IsReserved(member) ? member + "_" : member;
}

std::vector<std::string> MemberNames(const std::vector<Port>& ports,
                                     std::string_view side,
                                     const std::string& file,
                                     Diagnostics& diagnostics) {
  std::vector<std::string> members;
  std::map<std::string, const Port*> owners;
  for (const Port& port : ports) {
    const std::string& member = members.emplace_back(MemberName(port.name));
    const Port& owner = *owners.emplace(member, &port).first->second;
    if (&owner == &port) continue;
    diagnostics
        .Error({file, port.line, port.column},
               absl::StrCat(side, " ", Quoted(owner.name), " and ",
                            Quoted(port.name), " both become ", Quoted(member),
                            " in C++; rename one"))
        .AddNote({file, owner.line, owner.column}, "the other is here");
  }
  return members;
}

Identifiers ChooseIdentifiers(const Component& component,
                              const std::string& file,
                              Diagnostics& diagnostics) {
  return {TypeName(component.name),
          MemberNames(component.inputs, "inputs", file, diagnostics),
          MemberNames(component.outputs, "outputs", file, diagnostics)};
}

std::string CamelCase(std::string_view name) {
  std::string joined;
  for (std::string& word : Words(name)) {
    word[0] = absl::ascii_toupper(word[0]);
    joined += word;
  }
  return joined;
}

bool IsNamespace(std::string_view name) {
  for (const std::string_view part : absl::StrSplit(name, "::")) {
    if (part.empty() || absl::ascii_isdigit(part[0]) || IsReserved(part) ||
        !std::ranges::all_of(
            part, [](char c) { return absl::ascii_isalnum(c) || c == '_'; })) {
      return false;
    }
  }
  return true;
}

}  // namespace penstock::codegen::internal
