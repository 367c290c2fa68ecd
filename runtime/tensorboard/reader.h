// Reads event files, whoever wrote them, with no sampling.
//
//   penstock::tensorboard::Reader reader("logs");
//   absl::Status status = reader.Read([](const Value& value) {
//     if (value.kind == ValueKind::kScalar) Use(value.tag, value.scalar);
//   });
//
// To follow a folder, call Read again. To draw its curves, see curves.h.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_READER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_READER_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard {

struct ReaderOptions {
  // A run that resumes at a step abandons what it had logged by then, from that
  // step on. Those values are left out unless this is set.
  bool keep_abandoned = false;
  // If set, the files of a run whose name it rejects are not opened.
  std::function<bool(std::string_view run)> wants_run;
  // A record that is longer than this is reported and passed over.
  size_t max_record_bytes = size_t{1} << 30;
};

// Its memory is one record and a little for each file, tag and resumption,
// however many events there are. It holds no file open between calls. Not
// thread-safe.
class Reader {
 public:
  // `path` is a log folder, which is searched to any depth, or one event file.
  explicit Reader(std::string_view path, ReaderOptions options = {});

  // A reader that was moved from may only be assigned to or destroyed.
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  // Calls `visit` with each value that no earlier call delivered: runs and
  // their files in the order of their names, and values as they were written.
  //
  // A record at the end of a file that is cut off, or ends in zeros, is left
  // for a later call. Damage gives kDataLoss with the file and the offset,
  // once; a `path` that does not exist gives kNotFound. Whatever the status,
  // all good records were delivered, also those behind the damage.
  absl::Status Read(const std::function<void(const Value&)>& visit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_READER_H_
