#include "penstock/tools/image/names.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/quoting.h"
#include "re2/re2.h"

namespace penstock::image {

absl::Status CheckRepository(const std::string& repository) {
  constexpr size_t kMaxLength = 255;
  // A repository must start with a host, since container engines disagree on
  // what a name without one means.
  constexpr std::string_view kHost =
      R"(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+|[a-z0-9.-]+:\d+)";
  constexpr std::string_view kPart = R"([a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)";
  if (repository.size() <= kMaxLength &&
      RE2::FullMatch(repository,
                     absl::StrCat("(", kHost, ")(/", kPart, ")+"))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the repository ", Quoted(repository),
      " is not like 'registry.example/team/sweep': a host and a path in lower "
      "case, of at most ",
      kMaxLength, " characters, with no scheme, tag or digest"));
}

std::string TagFor(std::string_view digest) {
  return std::string(digest.substr(digest.find(':') + 1, 12));
}

}  // namespace penstock::image
