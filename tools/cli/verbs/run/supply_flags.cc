#include "penstock/tools/cli/verbs/run/supply_flags.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace penstock::cli {

void SupplyFlags::AddTo(std::vector<Flag>& flags) {
  flags.insert(
      flags.end(),
      {{"--secret", "NAME[/KEY]=SOURCE",
        "A secret from a folder or a file of KEY=VALUE, or one key from a file "
        "or env:VARIABLE",
        &given.secrets},
       {"--config-map", "NAME[/KEY]=SOURCE", "The same for a config map",
        &given.config_maps},
       {"--claim", "NAME=FOLDER", "The folder of an existing volume claim",
        &given.claims},
       {"--container-env", "NAME,...",
        "Pass these of your variables to containers", &container_env},
       {"--store-endpoint", "URL",
        "What serves s3:// and minio://; or set AWS_ENDPOINT_URL",
        &given.store_endpoint},
       {"--no-download", "", "Give tasks only the URIs of remote inputs",
        &no_download}});
}

runner::SupplyOptions SupplyFlags::Options() const {
  runner::SupplyOptions options = given;
  const std::string names = absl::StrJoin(container_env, ",");
  options.container_variables = absl::StrSplit(names, ',', absl::SkipEmpty());
  if (!no_download) options.downloader = PathBeside(downloader);
  return options;
}

}  // namespace penstock::cli
