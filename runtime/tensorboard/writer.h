// Writes event files that TensorBoard shows. Each folder is one run.
//
//   penstock::tensorboard::Writer writer("logs/run-1");
//   for (int step = 0; step < steps; ++step) {
//     writer.Scalar("loss", step, Train());
//   }
//   return writer.Flush();
//
// Or, with nothing to keep: LogScalar("logs/run-1", "loss", step, loss).

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_WRITER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_WRITER_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/content.h"
#include "penstock/runtime/tensorboard/distribution.h"
#include "penstock/runtime/tensorboard/hyperparameter.h"
#include "penstock/runtime/tensorboard/predictions.h"

namespace penstock::tensorboard {

namespace internal {
class Sink;
}

struct WriterOptions {
  // The longest that an event waits in memory, also if no other follows it.
  std::chrono::milliseconds flush_interval = std::chrono::seconds(1);

  // For a run that goes on from a checkpoint: the first step that it does
  // again. TensorBoard then drops the folder's earlier points from that step
  // on. Its Rust reader does so for each tag from that tag's first new point.
  // Earlier files are not changed, and an embedding stays until its step is
  // logged again.
  std::optional<int64_t> resume_at_step;
};

enum class Outcome { kSuccess, kFailure };

// Begins a new file, which all that this process logs to the folder then goes
// to. Writers and processes can share a folder. Thread-safe. It holds at most
// 256 KiB of events; the call that fills that buffer writes it out.
//
// A failure, such as a full disk, loses the events concerned and nothing else:
// no call throws or aborts, and later events are tried afresh. Flush returns
// the failure; one that was never returned goes to standard error at the end.
// An invalid argument is such a failure. Tags and all other text must be UTF-8,
// a tag must not be empty, and one event holds at most 128 MiB. Give each tag
// one kind of content.
//
// The child of a fork may destroy a writer that it inherited, which writes
// nothing, but must not log to it. std::exit destroys no local variables, so
// call Flush before it.
//
// A writer has one background thread, which takes no signals. Flushing does not
// fsync. Under `ulimit -f`, ignore SIGXFSZ, as for any write. Invalid events
// are refused because one of them can stop TensorBoard from loading.
class Writer {
 public:
  // Creates `directory` if need be, and the file. Call Flush at once to learn
  // early whether that worked.
  explicit Writer(std::string_view directory, WriterOptions options = {});

  // A writer that was moved from may only be assigned to or destroyed.
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;

  // The destructor flushes the events that are still in memory.
  ~Writer();

  // Adds a point to the curve `tag`.
  // TensorBoard keeps `value` in single precision. NaN and infinities are kept.
  void Scalar(std::string_view tag, int64_t step, double value);

  // Takes a range of numbers, or a Distribution that was fed in chunks.
  void Histogram(std::string_view tag, int64_t step,
                 const Distribution& values);

  // Logs the pixels as a PNG, which is encoded on the calling thread.
  void Image(std::string_view tag, int64_t step, const Pixels& pixels);

  // `file` is the content of a PNG, JPEG or GIF file.
  void EncodedImage(std::string_view tag, int64_t step, std::string_view file);

  // Logs the sound as 16-bit WAV.
  void Audio(std::string_view tag, int64_t step, const Sound& sound);

  // Text is shown as it is, and Markdown is rendered.
  void Text(std::string_view tag, int64_t step, std::string_view text);
  void Markdown(std::string_view tag, int64_t step, std::string_view text);

  void PrCurve(std::string_view tag, int64_t step,
               const Predictions& predictions);

  // Arranges scalars on the Custom Scalars dashboard. Call it once.
  void Layout(const std::vector<ChartGroup>& groups);

  // Gives the projector the embedding "<tag>:<step>". It is written to files of
  // its own before the call returns, and has no limit on size.
  void Embedding(std::string_view tag, int64_t step, const Points& points);

  // Makes this run a row of the HParams table, whose metrics are the last
  // values of the run's scalars. Runs with the same `group`, such as repeats
  // with other seeds, share a row. TensorBoard heeds a run's first call only.
  //
  //   writer.Hyperparameters({{"rate", 0.1}, {"layers", 3}, {"loss", "l2"}});
  void Hyperparameters(const std::map<std::string, Hyperparameter>& values,
                       std::string_view group = "");

  // Sets the run's status on the HParams dashboard, which is otherwise
  // "unknown".
  void EndSession(Outcome outcome = Outcome::kSuccess);

  // Hands all events to the operating system, where readers see them. Returns
  // the first failure since the previous call.
  absl::Status Flush();

 private:
  struct Close {
    void operator()(internal::Sink* sink) const;
  };

  std::unique_ptr<internal::Sink, Close> sink_;
};

// Adds one point as Writer::Scalar does, and writes it before returning. It
// shares the file of this process's other calls and writers in `directory`.
// Thread-safe, and safe after fork.
absl::Status LogScalar(std::string_view directory, std::string_view tag,
                       int64_t step, double value);

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_WRITER_H_
