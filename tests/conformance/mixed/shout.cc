#include <cctype>
#include <fstream>

#include "absl/status/status.h"
#include "tests/conformance/mixed/shout.body.h"

absl::Status RunShout(const ShoutArgs& in, ShoutResults& out) {
  std::ofstream joined(out.joined.path);
  double length = 0;
  for (const penstock::InputArtifact& part : in.parts) {
    std::ifstream file(part.path);
    for (char c = 0; file.get(c);)
      joined.put(static_cast<char>(std::toupper(c)));
    length += part.metadata.Number("length").value();
  }
  out.joined.metadata.Set("length", length);
  joined.close();
  return joined ? absl::OkStatus() : absl::DataLossError("cannot write");
}
