#include "penstock/runtime/client/objects/object_store.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/runtime/client/objects/session.h"
#include "penstock/sdk/base/sha256.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client {
namespace {

using objects::Address;
using objects::Session;
using objects::TextOf;
using transport::Answer;

constexpr int64_t kMaxParts = 10000;
constexpr char kBytesType[] = "Content-Type: application/octet-stream";

// Calls `work` with the address of `uri`, and names `uri` in any error.
template <typename Work>
auto WithAddress(std::string_view uri, const Work& work)
    -> decltype(work(Address{})) {
  const absl::StatusOr<Address> address = objects::ParseAddress(uri);
  if (!address.ok()) return penstock::internal::At(uri, address.status());
  auto result = work(*address);
  if (result.ok()) return result;
  if constexpr (requires { result.status(); }) {
    return penstock::internal::At(uri, result.status());
  } else {
    return penstock::internal::At(uri, result);
  }
}

// A request with no key would be one about the whole bucket.
absl::Status CheckIsObject(const Address& address) {
  return address.key.empty() || address.key.ends_with('/')
             ? absl::NotFoundError("this names a folder, and not an object")
             : absl::OkStatus();
}

Object Describe(std::string name, std::string_view size,
                std::string_view version, std::string_view etag,
                std::string_view time) {
  Object object = {.name = std::move(name)};
  if (!absl::SimpleAtoi(size, &object.size)) object.size = 0;
  if (!version.empty() || !etag.empty()) {
    object.version = absl::StrCat(version, " ", etag, " ", time);
  }
  return object;
}

// Adds the objects of one page of a listing.
void ReadPage(const std::string& page, const std::string& prefix,
              std::vector<Object>& found) {
  const bool is_encoded = TextOf(page, "EncodingType") == "url";
  for (const std::string_view entry : objects::Elements(page, "Contents")) {
    std::string key = TextOf(entry, "Key");
    if (is_encoded) {
      key = transport::Decode(absl::StrReplaceAll(key, {{"+", " "}}));
    }
    if (!key.starts_with(prefix) || key.ends_with('/')) continue;
    found.push_back(Describe(key.substr(prefix.size()), TextOf(entry, "Size"),
                             TextOf(entry, "Generation"), TextOf(entry, "ETag"),
                             TextOf(entry, "LastModified")));
  }
}

// Reads a file in parts, and fails if it is not what it was said to be.
class PartReader {
 public:
  PartReader(const std::string& path, int64_t size, int64_t part_bytes,
             std::string_view sha256)
      : path_(path),
        file_(path, std::ios::binary),
        open_error_(file_ ? 0 : errno),
        left_(size),
        part_bytes_(part_bytes),
        sha256_(sha256) {}

  bool is_done() const { return left_ == 0; }

  // The bytes are valid until the next call.
  absl::StatusOr<std::string_view> Next() {
    if (open_error_ != 0) return absl::ErrnoToStatus(open_error_, path_);
    part_.resize(std::min(left_, part_bytes_));
    left_ -= std::ssize(part_);
    const bool is_whole = !file_.read(part_.data(), std::ssize(part_)).fail();
    if (!sha256_.empty()) digester_.Add(part_);
    const bool differs =
        is_done() && !sha256_.empty() && digester_.Finish() != sha256_;
    if (is_whole && !differs) return part_;
    return absl::DataLossError(path_ + " changed while it was copied");
  }

 private:
  std::string path_;
  std::ifstream file_;
  int open_error_;
  int64_t left_;
  int64_t part_bytes_;
  std::string_view sha256_;
  penstock::internal::Sha256Digester digester_;
  std::string part_;
};

absl::StatusOr<Answer> PutNextPart(Session& session, const Address& address,
                                   const std::string& query,
                                   PartReader& reader) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string_view part, reader.Next());
  return session.Send(address, query,
                      {.method = "PUT", .headers = {kBytesType}, .body = part});
}

// `upload` is the query that names an upload that was begun.
absl::Status FinishUpload(Session& session, const Address& address,
                          const std::string& upload, PartReader& reader) {
  std::string parts = "<CompleteMultipartUpload>";
  for (int number = 1; !reader.is_done(); ++number) {
    PENSTOCK_ASSIGN_OR_RETURN(
        const Answer answer,
        PutNextPart(session, address,
                    absl::StrCat("partNumber=", number, "&", upload), reader));
    absl::StrAppend(&parts, "<Part><PartNumber>", number, "</PartNumber><ETag>",
                    answer.Header("etag"), "</ETag></Part>");
  }
  parts += "</CompleteMultipartUpload>";
  return session
      .Send(address, upload,
            {.method = "POST",
             .headers = {"Content-Type: application/xml"},
             .body = parts})
      .status();
}

absl::Status PutInParts(Session& session, const Address& address,
                        PartReader& reader) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const Answer begun,
      session.Send(address, "uploads",
                   {.method = "POST", .headers = {kBytesType}}));
  const std::string id = TextOf(begun.body, "UploadId");
  if (id.empty()) return absl::UnknownError("the store began no upload");
  const std::string upload = "uploadId=" + transport::Encode(id);
  const absl::Status status = FinishUpload(session, address, upload, reader);
  if (!status.ok()) {
    // The store would keep the parts, and charge for them.
    session.Send(address, upload, {.method = "DELETE"}).IgnoreError();
  }
  return status;
}

}  // namespace

bool IsStoreUri(std::string_view uri) {
  return uri.starts_with("s3://") || uri.starts_with("minio://") ||
         uri.starts_with("gs://");
}

ObjectStore::ObjectStore(StoreOptions options)
    : part_bytes_(std::max<int64_t>(options.part_bytes, 1)),
      session_(std::make_unique<Session>(std::move(options.endpoint),
                                         options.transport)) {}

ObjectStore::~ObjectStore() = default;

absl::Status ObjectStore::CheckSetUp(std::string_view uri) {
  return WithAddress(
      uri, [&](const Address& at) { return session_->CheckSetUp(at); });
}

absl::StatusOr<Object> ObjectStore::Stat(std::string_view uri) {
  return WithAddress(uri, [&](const Address& at) -> absl::StatusOr<Object> {
    PENSTOCK_RETURN_IF_ERROR(CheckIsObject(at));
    PENSTOCK_ASSIGN_OR_RETURN(const Answer answer,
                              session_->Send(at, "", {.method = "HEAD"}));
    std::string version =
        answer.Header("x-amz-version-id") + answer.Header("x-goog-generation");
    // A bucket that keeps no versions may call each of them so.
    if (version == "null") version.clear();
    return Describe("", answer.Header("content-length"), version,
                    answer.Header("etag"), answer.Header("last-modified"));
  });
}

absl::StatusOr<std::vector<Object>> ObjectStore::List(std::string_view uri,
                                                      size_t limit) {
  using Objects = std::vector<Object>;
  return WithAddress(uri, [&](Address bucket) -> absl::StatusOr<Objects> {
    std::string prefix = std::exchange(bucket.key, "");
    if (!prefix.empty() && !prefix.ends_with('/')) prefix += '/';
    const std::string query =
        "encoding-type=url&list-type=2&prefix=" + transport::Encode(prefix);
    Objects found;
    for (std::string from;;) {
      PENSTOCK_ASSIGN_OR_RETURN(const Answer page,
                                session_->Send(bucket, from + query, {}));
      ReadPage(page.body, prefix, found);
      if (found.size() > limit) {
        return absl::ResourceExhaustedError(
            absl::StrCat("there are more than ", limit, " objects"));
      }
      if (TextOf(page.body, "IsTruncated") == "false") break;
      const std::string token = TextOf(page.body, "NextContinuationToken");
      const std::string next =
          absl::StrCat("continuation-token=", transport::Encode(token), "&");
      if (token.empty() || std::exchange(from, next) == next) {
        return absl::UnknownError("the answer is not a listing of S3");
      }
    }
    std::ranges::sort(found, {}, &Object::name);
    return found;
  });
}

absl::Status ObjectStore::Get(std::string_view uri,
                              const transport::Sink& sink) {
  return WithAddress(uri, [&](const Address& at) {
    PENSTOCK_RETURN_IF_ERROR(CheckIsObject(at));
    return session_->Send(at, "", {.sink = sink}).status();
  });
}

absl::Status ObjectStore::Put(std::string_view uri, const std::string& path,
                              std::string_view sha256) {
  return WithAddress(uri, [&](const Address& at) {
    PENSTOCK_RETURN_IF_ERROR(CheckIsObject(at));
    std::error_code error;
    const auto size =
        static_cast<int64_t>(std::filesystem::file_size(path, error));
    if (error) return absl::ErrnoToStatus(error.value(), path);
    PartReader reader(path, size, std::max(part_bytes_, size / kMaxParts + 1),
                      sha256);
    return size > part_bytes_ ? PutInParts(*session_, at, reader)
                              : PutNextPart(*session_, at, "", reader).status();
  });
}

absl::Status ObjectStore::PutBytes(std::string_view uri,
                                   std::string_view bytes) {
  return WithAddress(uri, [&](const Address& at) {
    PENSTOCK_RETURN_IF_ERROR(CheckIsObject(at));
    return session_
        ->Send(at, "",
               {.method = "PUT", .headers = {kBytesType}, .body = bytes})
        .status();
  });
}

}  // namespace penstock::client
