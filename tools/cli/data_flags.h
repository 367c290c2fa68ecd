// The flags that say how to read a table, for the verbs that take one.

#ifndef PENSTOCK_TOOLS_CLI_DATA_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_DATA_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

class DataFlags {
 public:
  // Adds the flags to `verb`, which must not outlive this. Their help calls the
  // data `argument`.
  void AddTo(Verb& verb, const std::string& argument);

  // A failure is a mistake of usage.
  absl::Status Check() const;
  analysis::Dataset Open(const std::string& path) const;

 private:
  std::string format_;
  std::string separator_;
  std::string decimal_mark_;
  std::string quote_;
  std::string escape_;
  // It stays negative unless the flag is given.
  int skip_rows_ = -1;
  std::vector<std::string> nulls_;
  analysis::CsvOptions csv_;
  analysis::FileOptions files_;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_DATA_FLAGS_H_
