// Reads and writes the objects behind s3://, minio:// and gs:// URIs.
//
//   ObjectStore store({.endpoint = "http://localhost:9000"});
//   absl::Status status = store.Put("minio://mlpipeline/a.csv", "a.csv");
//
// Endpoints and logins come from the variables and files that the tools of AWS
// and Google Cloud read; docs/reference/clusters.md lists them. With no login,
// requests are anonymous. A cloud's metadata service is never asked for one.
//
// Errors name the URI. A missing object gives kNotFound.

#ifndef PENSTOCK_RUNTIME_CLIENT_OBJECTS_OBJECT_STORE_H_
#define PENSTOCK_RUNTIME_CLIENT_OBJECTS_OBJECT_STORE_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/transport/transport.h"

namespace penstock::client {

namespace objects {
class Session;
}  // namespace objects

struct StoreOptions {
  // The URL that serves s3:// and minio://. It wins over the environment.
  std::string endpoint = {};
  transport::Settings transport = {};
  // A longer file is sent in parts of this size, each held in memory.
  int64_t part_bytes = int64_t{16} << 20;
};

struct Object {
  // The path under the folder that was listed. Empty from Stat().
  std::string name;
  int64_t size = 0;
  // Text that changes whenever the object is written: its version, ETag and
  // time, as far as the store tells them. Empty if it tells neither of the
  // first two. That of Stat() cannot be compared with that of List().
  std::string version;
};

// Whether `uri` starts with s3://, minio:// or gs://.
bool IsStoreUri(std::string_view uri);

// Keeps connections and logins between calls. Use it from one thread at a time.
class ObjectStore {
 public:
  explicit ObjectStore(StoreOptions options = {});
  ~ObjectStore();

  // Fails unless the user has an endpoint or a login for the store of `uri`,
  // and says how to give one. It sends nothing.
  absl::Status CheckSetUp(std::string_view uri);

  absl::StatusOr<Object> Stat(std::string_view uri);

  // Returns the objects at any depth under the folder `uri`, by name, and
  // kResourceExhausted if there are more than `limit`. The empty objects that
  // some tools make to mark folders are left out.
  absl::StatusOr<std::vector<Object>> List(
      std::string_view uri, size_t limit = std::numeric_limits<size_t>::max());

  // Passes the object's bytes to `sink` as they arrive. download.h writes an
  // artifact to disk.
  absl::Status Get(std::string_view uri, const transport::Sink& sink);

  // Copies a file of any size. The object appears whole or not at all. If
  // `sha256` is given and the bytes have another digest, it does not appear.
  absl::Status Put(std::string_view uri, const std::string& path,
                   std::string_view sha256 = {});

  // Makes an object of `bytes`, in one request.
  absl::Status PutBytes(std::string_view uri, std::string_view bytes);

 private:
  int64_t part_bytes_;
  std::unique_ptr<objects::Session> session_;
};

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_OBJECTS_OBJECT_STORE_H_
