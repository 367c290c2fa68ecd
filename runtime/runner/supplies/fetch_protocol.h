// How a run asks `penstock-cluster` for a remote input. That is a program of
// its own, so that no other loads libcurl.
//
//   penstock-cluster --object-version ENDPOINT URI
//   penstock-cluster --object-download ENDPOINT URI PATH
//
// ENDPOINT may be empty. Both print the number of an absl::StatusCode and a
// space. Then comes the error's message, or else a digest of the versions of
// the object or of those under the prefix. The second takes that after it has
// downloaded them. The digest is empty if the store tells no versions.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_FETCH_PROTOCOL_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_FETCH_PROTOCOL_H_

namespace penstock::runner::internal {

inline constexpr char kAskForObjectVersion[] = "--object-version";
inline constexpr char kAskForDownload[] = "--object-download";

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_FETCH_PROTOCOL_H_
