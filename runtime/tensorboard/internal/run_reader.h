// Turns the records of one run's files into values.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RUN_READER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RUN_READER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/tensorboard/internal/parse.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/internal/record_scanner.h"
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
  // A file's index among the run's, and an offset in it.
  using Place = std::pair<size_t, uint64_t>;

  struct Resumption {
    Place place;
    int64_t step;
  };

  struct Plugin {
    std::string name;
    std::string content;
  };

  // Notes where the file says that the run resumes. Returns the offset up to
  // which it looked.
  uint64_t FindResumptions(const std::string& path, size_t index,
                           size_t max_record_bytes);
  void ReadFile(const std::string& path, size_t index, uint64_t end,
                const ReadRequest& request);
  // Whether a later resumption abandons the value at `place`. Places must be
  // asked about in ascending order.
  bool IsAbandoned(Place place, int64_t step);
  // Fills `value` from a serialized Summary.Value. Returns false if that is
  // malformed.
  bool Decode(std::string_view encoded, Value& value);
  bool DecodeByPlugin(const ParsedValue& parsed, Value& value);

  const std::string name_;
  std::map<std::string, Bookmark> bookmarks_;
  std::map<std::string, Plugin, std::less<>> plugins_;
  // Those still ahead. Places and steps both ascend, since going back to a step
  // abandons all that an earlier return to a higher step did.
  std::deque<Resumption> resumptions_;
  DecodedTensor tensor_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RUN_READER_H_
