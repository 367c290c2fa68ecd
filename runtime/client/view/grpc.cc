#include "penstock/runtime/client/view/grpc.h"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace penstock::client::internal {
namespace {

// A frame starts with its kind and four bytes of length, the highest first.
constexpr std::size_t kFrameHeaderBytes = 5;
constexpr char kMessageFrame = '\x00';
// gRPC-Web puts the trailers in the body.
constexpr char kTrailersFrame = '\x80';

std::string Framed(const std::string& message) {
  std::string frame(1, kMessageFrame);
  for (const int shift : {24, 16, 8, 0}) {
    frame += static_cast<char>(message.size() >> shift);
  }
  return frame + message;
}

absl::Status ReadFrames(const Response& response,
                        google::protobuf::Message& answer) {
  if (!response.content_type.starts_with("application/grpc")) {
    return absl::FailedPreconditionError("the answer is not gRPC");
  }
  std::map<std::string, std::string> trailers = response.headers;
  std::optional<std::string_view> message;
  for (std::string_view rest = response.body;
       rest.size() >= kFrameHeaderBytes;) {
    std::size_t size = 0;
    for (const unsigned char byte : rest.substr(1, 4)) size = size << 8 | byte;
    const std::string_view content = rest.substr(kFrameHeaderBytes, size);
    if (content.size() < size) break;
    if (rest.front() == kMessageFrame) message = content;
    if (rest.front() == kTrailersFrame) {
      for (const std::string_view line : absl::StrSplit(content, '\n')) {
        AddHeader(line, trailers);
      }
    }
    rest.remove_prefix(kFrameHeaderBytes + size);
  }
  const std::string& status = trailers["grpc-status"];
  if (!status.empty() && status != "0") {
    return absl::FailedPreconditionError(
        absl::StrCat("gRPC status ", status, ": ", trailers["grpc-message"]));
  }
  if (!message || !answer.ParseFromString(*message)) {
    return absl::DataLossError("the answer holds no whole message");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CallGrpc(Api& api, Request request,
                      const google::protobuf::Message& message,
                      google::protobuf::Message& answer) {
  request.method = "POST";
  request.body = Framed(message.SerializeAsString());
  return api.CallRaw(request, [&](const Response& response) {
    return ReadFrames(response, answer);
  });
}

}  // namespace penstock::client::internal
