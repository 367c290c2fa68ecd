// A TensorBoard writer whose events reach an object store while it logs.
//
//   absl::Status RunTrain(const TrainArgs& in, TrainResults& out) {
//     penstock::tensorboard::LiveWriter log(out.logs);
//     for (int step = 0; step < steps; ++step) {
//       log.Scalar("loss", step, Train());
//     }
//     return log.Close();
//   }
//
// Or, in any program: LiveWriter log("s3://bucket/logs/run-1").

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_LIVE_WRITER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_LIVE_WRITER_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/runtime/tensorboard/writer.h"

namespace penstock::tensorboard {

struct LiveOptions {
  // The longest that an event waits before its upload starts.
  std::chrono::milliseconds interval = std::chrono::seconds(2);
  // How long Close goes on trying. It may take a second more.
  std::chrono::milliseconds close_timeout = std::chrono::seconds(15);
  // As in WriterOptions.
  std::optional<int64_t> resume_at_step = {};
};

// Has all the calls of Writer, which only write to a local file. A thread
// uploads what that file gains. So a slow or absent server delays no call and
// fills no memory, and it gets all events if it comes back before the end.
//
// Give each LiveWriter a place of its own, or let one end before the next
// begins. The child of a fork may only destroy one that it inherited.
//
// The events go into a series of objects. The last one is replaced at most 15
// times, and only while it is under 256 KiB, so no byte is sent more than 16
// times unless a request fails. For a URI the local file is in $TMPDIR, and
// gives back the space of what was uploaded. In a pod, minio:// is
// seaweedfs.kubeflow:9000.
class LiveWriter : public Writer {
 public:
  // Logs to a local folder, or to one at s3://, minio:// or gs://. For a store,
  // events wait in a temporary folder.
  explicit LiveWriter(std::string_view place, const LiveOptions& options = {});

  // Logs to a task's output. If the pipeline shows that output on a board, and
  // the task is on a cluster, the events are uploaded to the board too.
  explicit LiveWriter(const OutputArtifact& logs,
                      const LiveOptions& options = {});

  // Closes the writer, and prints a failure that Close has not returned.
  ~LiveWriter();

  // Flushes, and waits until the store has all events or the time is up. If
  // events were lost, the error says how many bytes and why. A board that lacks
  // some of an output's events is only a warning on standard error, since the
  // output has them all. Call it after the last event, from one thread.
  absl::Status Close();

 private:
  struct State;
  LiveWriter(std::unique_ptr<State> state, const LiveOptions& options);

  std::unique_ptr<State> state_;
};

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_LIVE_WRITER_H_
