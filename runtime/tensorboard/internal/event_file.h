// Puts records on disk, in a file that no other writer uses.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENT_FILE_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENT_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::tensorboard::internal {

// Appends to an event file. It holds the file's name and no descriptor, so
// logging goes on after the folder was deleted or moved away. It is not
// thread-safe.
class EventFile {
 public:
  // Appends whole records to the file of this name in `directory`. Creates the
  // folder, and the file with its version event, if they are missing.
  //
  // Readers give up at a torn record, so after a write that fails half-way the
  // file is left as it is and a new name is taken.
  absl::Status Append(const std::string& directory, std::string_view records);

 private:
  absl::Status Write(int descriptor, const std::string& path,
                     std::string_view records);

  // The file's name is empty until a write needs one.
  std::string name_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENT_FILE_H_
