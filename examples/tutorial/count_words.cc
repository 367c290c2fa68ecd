#include <cstdint>
#include <sstream>
#include <string>

#include "absl/status/status.h"
#include "count_words.body.h"

absl::Status RunCountWords(const CountWordsArgs& in, CountWordsResults& out) {
  std::istringstream text(in.text);
  int64_t count = 0;
  for (std::string word; text >> word;) ++count;
  out.count = count;
  return absl::OkStatus();
}
