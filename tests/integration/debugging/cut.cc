#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tests/integration/debugging/cut.body.h"

absl::Status RunCut(const CutArgs& in, CutResults& out) {
  if (in.keep_bytes < 0) {
    __builtin_trap();  // A debugger must name this line.
  }
  std::string text;
  std::ifstream(in.text.path) >> text;
  text = text.substr(0, in.keep_bytes);
  for (const penstock::InputArtifact& other :
       in.more.value_or(std::vector<penstock::InputArtifact>())) {
    std::string word;
    std::ifstream(other.path) >> word;
    text += word;
  }
  if (in.style) text += in.style->suffix;
  if (in.loud) text += "!";
  std::ofstream(out.text.path) << text;
  out.size = static_cast<int64_t>(text.size());
  return absl::OkStatus();
}
