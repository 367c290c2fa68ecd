#include "penstock/runtime/analysis/fitting/cache.h"

#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::Digest;

constexpr Format kFormat = {"PENSTOCK-ANALYSIS-CACHE\n", 1, "cache entry"};

}  // namespace

absl::Status CheckUnchanged(const DataSource& source, const Stamp& stamp) {
  PENSTOCK_ASSIGN_OR_RETURN(const Stamp now, source.TakeStamp());
  if (now.value == stamp.value) return absl::OkStatus();
  return absl::AbortedError("it changed during the fit");
}

// An entry begins with its own name, so a copy under another is not believed.
std::optional<std::string> Cache::Read(const std::string& entry) const {
  const auto file = penstock::internal::ReadFile(
      absl::StrCat(folder_, "/", entry), std::numeric_limits<size_t>::max());
  if (!file.ok()) return std::nullopt;
  const auto content = Unseal(kFormat, *file);
  if (!content.ok() || !content->starts_with(entry)) return std::nullopt;
  return std::string(content->substr(entry.size()));
}

absl::Status Cache::Write(const std::string& entry,
                          std::string_view content) const {
  return penstock::internal::ReplaceFile(
      absl::StrCat(folder_, "/", entry),
      Seal(kFormat, absl::StrCat(entry, content)));
}

absl::StatusOr<std::string> Cache::Fingerprint(const DataSource& source,
                                               const Stamp& stamp) const {
  if (!stamp.settled) return source.Fingerprint();
  const std::string entry = "stamps/" + Digest(stamp.value);
  if (std::optional<std::string> known = Read(entry)) return *known;
  PENSTOCK_ASSIGN_OR_RETURN(std::string fingerprint, source.Fingerprint());
  PENSTOCK_RETURN_IF_ERROR(CheckUnchanged(source, stamp));
  // It only saves time, so a cache that is read-only can do without.
  Write(entry, fingerprint).IgnoreError();
  return fingerprint;
}

std::unique_ptr<Accumulator> Cache::Find(std::string_view fingerprint,
                                         const Job& job) const {
  const std::optional<std::string> content =
      Read(absl::StrCat(fingerprint, "/", job.key));
  if (!content) return nullptr;
  std::unique_ptr<Accumulator> accumulator = job.Make();
  Decoder in(*content);
  accumulator->Load(in);
  if (!in.Done()) return nullptr;
  return accumulator;
}

absl::Status Cache::Store(std::string_view fingerprint, const Job& job,
                          Accumulator& accumulator) const {
  Encoder out;
  accumulator.Save(out);
  return Write(absl::StrCat(fingerprint, "/", job.key), out.Take());
}

}  // namespace penstock::analysis::internal
