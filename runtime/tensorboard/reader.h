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
  //
  // A run resumes with a SessionLog START event, which Writer and
  // tensorboardX's `purge_step` write. It abandons values that are earlier in
  // the order of the files, and whose wall time is not later. It spares the
  // file of another rank, which resumed at the same step and was still written
  // to afterwards. It also spares its own file, if it is the run's first START
  // and that file has not gone past its step. Steps that repeat or go back
  // without such an event are all kept.
  bool keep_abandoned = false;
  // If set, the files of a run whose name it rejects are not opened.
  std::function<bool(std::string_view run)> wants_run;
  // A record that is longer than this is reported and passed over.
  size_t max_record_bytes = size_t{1} << 30;
};

// Its memory is one record and a little for each file, tag and resumption,
// however many events there are. It holds no file open between calls. Not
// thread-safe.
//
// A run is a folder that holds a file with "tfevents" in its name. Names that
// start with a dot or end in ".tmp" or ".profile-empty" are passed over.
// Symbolic links are followed, but a folder is read only once. Graphs and
// projector embeddings are not delivered.
//
// A hole that is filled later is an error at first, and its records are
// delivered when they arrive, for up to 4 MiB of holes in a file. A file that
// is replaced by a longer copy gives only its new records, and one with other
// contents is read from its start. The first 64 bytes and the last 64 that were
// read tell which it is.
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
