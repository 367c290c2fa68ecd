// What a local run gives its tasks in place of a cluster's secrets, config
// maps, volume claims and object stores.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLY_OPTIONS_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLY_OPTIONS_H_

#include <functional>
#include <string>
#include <vector>

namespace penstock::runner {

struct SupplyOptions {
  // Each says where values are, and never holds one. It is NAME=FOLDER with a
  // file for each key, NAME=FILE with lines of KEY=VALUE, NAME/KEY=FILE or
  // NAME/KEY=env:VARIABLE.
  std::vector<std::string> secrets;
  std::vector<std::string> config_maps;
  // Each is NAME=FOLDER, for a claim that the pipeline does not create.
  std::vector<std::string> claims;
  // The variables of this process that containers get.
  std::vector<std::string> container_variables;
  // The path of the program `penstock-cluster`, which downloads remote inputs.
  // If it is empty, none is downloaded.
  std::string downloader;
  // The URL that serves s3:// and minio://. It wins over the environment.
  std::string store_endpoint;
  // Called with a sentence about each thing that a task goes without: by
  // Run::Start() if that can tell, and else on any thread, one call at a time.
  std::function<void(const std::string&)> on_note;
};

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLY_OPTIONS_H_
