// Turns the records of one run's files into values.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RUN_READER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RUN_READER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/tensorboard/internal/parse.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/internal/record_scanner.h"
#include "penstock/runtime/tensorboard/internal/resumptions.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard::internal {

// What one call of Reader::Read asks of each run.
struct ReadRequest {
  bool keep_abandoned;
  size_t max_record_bytes;
  const std::function<void(const Value&)>& visit;
  Problems& problems;
};

// Only later records tell that a value was abandoned. So that none has to be
// held back, what is new is scanned twice: first for resumptions alone.
class RunReader {
 public:
  explicit RunReader(std::string name) : name_(std::move(name)) {}

  void Read(const std::set<std::string>& paths, const ReadRequest& request);

 private:
  // What the first scan learns of a file.
  struct Survey {
    // The offset up to which it looked.
    uint64_t end = std::numeric_limits<uint64_t>::max();
    // The wall time of the last event.
    double last_written = 0;
  };

  struct Plugin {
    std::string name;
    std::string content;
  };

  // Notes where the file, which is the run's `index`th, says that the run
  // resumes.
  Survey FindResumptions(const std::string& path, size_t index,
                         size_t max_record_bytes);
  void ReadFile(const std::string& path, uint64_t end, Abandonment abandonment,
                const ReadRequest& request);
  // Delivers an event of any form. Returns what is wrong with it, or nothing.
  std::string_view Deliver(const ScannedRecord& record,
                           Abandonment& abandonment,
                           const ReadRequest& request);
  // Fills `value` from a serialized Summary.Value. Returns false if that is
  // malformed.
  bool Decode(std::string_view encoded, Value& value);
  bool DecodeByPlugin(const ParsedValue& parsed, Value& value);

  const std::string name_;
  std::map<std::string, Bookmark> bookmarks_;
  std::map<std::string, Plugin, std::less<>> plugins_;
  // Those that the present read found.
  std::vector<Resumption> resumptions_;
  bool has_started_ = false;
  DecodedTensor tensor_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RUN_READER_H_
