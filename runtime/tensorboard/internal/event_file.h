// Puts records on disk. TensorBoard's Python reader follows only the newest
// file of a folder, so all that a process logs there goes to the file that the
// process began last. No other process writes to that file.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENT_FILE_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENT_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::tensorboard::internal {

// Appends whole records to this process's file in `directory`. Creates the
// folder, and the file with its version event, if they are missing. It holds no
// descriptor, so logging goes on after the folder was deleted or moved away.
// Thread-safe.
//
// Readers give up at a torn record, so after a write that fails half-way the
// file is left as it is and a new one is begun.
absl::Status AppendEvents(const std::string& directory,
                          std::string_view records);

// The events of one writer. It is not thread-safe.
class EventFile {
 public:
  // Acts as AppendEvents, but the first call begins a new file, which sorts
  // after all that other processes have made in the folder.
  absl::Status Append(const std::string& directory, std::string_view records);

 private:
  bool begun_ = false;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENT_FILE_H_
