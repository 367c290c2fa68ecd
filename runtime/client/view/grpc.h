// One call of gRPC or gRPC-Web, with one message each way.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_GRPC_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_GRPC_H_

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "penstock/runtime/client/internal/api.h"
#include "penstock/runtime/client/internal/http.h"

namespace penstock::client::internal {

// `request` has the method's path and the protocol. The call must only read,
// since it may be repeated.
absl::Status CallGrpc(Api& api, Request request,
                      const google::protobuf::Message& message,
                      google::protobuf::Message& answer);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_GRPC_H_
