#ifndef PENSTOCK_SDK_BASE_VERSION_H_
#define PENSTOCK_SDK_BASE_VERSION_H_

namespace penstock::internal {

// The version of Penstock as a whole.
inline constexpr char kVersion[] = "0.1.0";

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_VERSION_H_
