#include "penstock/runtime/client/objects/aws_login.h"

#include <initializer_list>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/client/transport/transport.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client::objects {
namespace {

using Profile = std::map<std::string, std::string>;
using transport::Variable;

std::string FirstSet(std::initializer_list<std::string> values) {
  for (const std::string& value : values) {
    if (!value.empty()) return value;
  }
  return "";
}

// Adds the settings of the profile `name` in an INI file, which may be missing.
absl::Status ReadProfile(const std::string& path, const std::string& name,
                         Profile& profile) {
  const absl::StatusOr<std::string> text = penstock::internal::ReadFile(path);
  if (absl::IsNotFound(text.status())) return absl::OkStatus();
  PENSTOCK_RETURN_IF_ERROR(text.status());
  static const LazyRE2 kHeading = {R"(\[\s*(?:profile\s+)?(.*?)\s*\].*)"};
  static const LazyRE2 kSetting = {R"((\w+)\s*=\s*(.*))"};
  std::string section;
  for (std::string_view line : absl::StrSplit(*text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    std::string key;
    std::string value;
    if (!RE2::FullMatch(line, *kHeading, &section) && section == name &&
        RE2::FullMatch(line, *kSetting, &key, &value)) {
      profile[absl::AsciiStrToLower(key)] = value;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AwsLogin> FindAwsLogin(std::string_view scheme) {
  const std::string folder = Variable("HOME") + "/.aws/";
  const std::string name = FirstSet({Variable("AWS_PROFILE"), "default"});
  Profile profile;
  for (const std::string& path :
       {FirstSet({Variable("AWS_CONFIG_FILE"), folder + "config"}),
        FirstSet({Variable("AWS_SHARED_CREDENTIALS_FILE"),
                  folder + "credentials"})}) {
    PENSTOCK_RETURN_IF_ERROR(ReadProfile(path, name, profile));
  }
  if (profile.empty() && name != "default") {
    return penstock::internal::Invalid("AWS_PROFILE is ", Quoted(name),
                                       ", but there is no such profile");
  }

  AwsLogin login = {.endpoint = FirstSet({Variable("AWS_ENDPOINT_URL_S3"),
                                          Variable("AWS_ENDPOINT_URL"),
                                          profile["endpoint_url"]}),
                    .region = FirstSet({Variable("AWS_REGION"),
                                        Variable("AWS_DEFAULT_REGION"),
                                        profile["region"], "us-east-1"})};
  // The parts of a login come from one place, and are never mixed.
  if (scheme == "minio" && !Variable("MINIO_ACCESS_KEY").empty()) {
    login.key_id = Variable("MINIO_ACCESS_KEY");
    login.secret = Variable("MINIO_SECRET_KEY");
  } else if (!Variable("AWS_ACCESS_KEY_ID").empty()) {
    login.key_id = Variable("AWS_ACCESS_KEY_ID");
    login.secret = Variable("AWS_SECRET_ACCESS_KEY");
    login.session_token = Variable("AWS_SESSION_TOKEN");
  } else {
    login.key_id = profile["aws_access_key_id"];
    login.secret = profile["aws_secret_access_key"];
    login.session_token = profile["aws_session_token"];
  }
  if (!login.key_id.empty() && login.secret.empty()) {
    return absl::InvalidArgumentError(
        "the store's login has an access key but no secret key");
  }
  return login;
}

}  // namespace penstock::client::objects
