#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "absl/strings/ascii.h"
#include "penstock/runtime/client/client.h"
#include "penstock/sdk/base/files.h"
#include "re2/re2.h"

namespace penstock::client {
namespace {

// Kubeflow mounts a token for its API here. The token that every pod has is for
// Kubernetes itself, and is never read.
constexpr char kPodTokenVariable[] = "KF_PIPELINES_SA_TOKEN_PATH";
constexpr char kPodTokenFile[] = "/var/run/secrets/kubeflow/pipelines/token";
constexpr char kPodNamespaceFile[] =
    "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

// Whether only a cluster's own DNS can know the host. A short name such as
// `service.namespace` could also be a public one, so only Kubeflow's own count.
bool IsServiceOfCluster(const std::string& url) {
  static const LazyRE2 kService = {
      R"((?i)\s*https?://)"
      R"((ml-pipeline(-ui)?(\.kubeflow)?|)"
      R"([a-z0-9-]+\.[a-z0-9-]+\.svc(\.cluster\.local\.?)?))"
      R"((:\d+)?(/\S*)?\s*)"};
  return RE2::FullMatch(url, *kService);
}

}  // namespace

Options WithPodCredentials(Options options) {
  const bool has_credentials =
      !options.token.empty() || !options.token_file.empty() ||
      !options.cookie.empty() || !options.cookie_file.empty();
  if (has_credentials || !IsServiceOfCluster(options.host)) return options;
  const char* named = std::getenv(kPodTokenVariable);
  const std::string path =
      named != nullptr && *named != '\0' ? named : kPodTokenFile;
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    return options;
  }
  options.token_file = path;
  if (options.name_space.empty()) {
    options.name_space = std::string(absl::StripAsciiWhitespace(
        penstock::internal::ReadFile(kPodNamespaceFile).value_or("")));
  }
  return options;
}

}  // namespace penstock::client
