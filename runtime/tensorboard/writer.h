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
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/hyperparameter.h"

namespace penstock::tensorboard {

namespace internal {
class Sink;
}

struct WriterOptions {
  // The longest that an event waits in memory, also if no other follows it.
  std::chrono::milliseconds flush_interval = std::chrono::seconds(1);
};

enum class Outcome { kSuccess, kFailure };

// Logs to a new file of its own, so writers and processes can share a folder.
// Thread-safe. It holds at most 256 KiB of events; the call that fills that
// buffer writes it out.
//
// A failure, such as a full disk, loses the events concerned and nothing else:
// no call throws or aborts, and later events are tried afresh. Flush returns
// the failure; one that was never returned goes to standard error at the end.
class Writer {
 public:
  // Creates `directory` if need be, and the file. Call Flush at once to learn
  // early whether that worked.
  explicit Writer(std::string_view directory, WriterOptions options = {});

  // A writer that was moved from may only be assigned to or destroyed.
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;

  // Flushes.
  ~Writer();

  // Adds a point to the curve `tag`, which must be UTF-8 and not empty.
  // TensorBoard keeps `value` in single precision. NaN and infinities are kept.
  void Scalar(std::string_view tag, int64_t step, double value);

  // Makes this run a row of the HParams table, whose metrics are the last
  // values of the run's scalars. Runs with the same `group`, such as repeats
  // with other seeds, share a row. TensorBoard heeds a run's first call only.
  //
  //   writer.Hyperparameters({{"rate", 0.1}, {"layers", 3}, {"loss", "l2"}});
  void Hyperparameters(const std::map<std::string, Hyperparameter>& values,
                       std::string_view group = "");

  // Gives that row its status, which is otherwise "unknown".
  void EndSession(Outcome outcome = Outcome::kSuccess);

  // Hands all events to the operating system, where readers see them. Returns
  // the first failure since the previous call.
  absl::Status Flush();

 private:
  std::unique_ptr<internal::Sink> sink_;
};

// Adds one point as Writer::Scalar does, and writes it before returning. The
// calls of one process share a file in each directory. Thread-safe.
absl::Status LogScalar(std::string_view directory, std::string_view tag,
                       int64_t step, double value);

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_WRITER_H_
