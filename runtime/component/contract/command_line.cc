#include "penstock/runtime/component/contract/command_line.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <limits>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/runtime/component/contract/flags.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {
namespace {

constexpr std::string_view kEnvFlag = "--env";
constexpr std::string_view kFlags[] = {
    kExecutorInputFlag, kExecutorInputFileFlag, kEnvFlag,
    ir::kRetryFlag,     ir::kWriteUriFlag,      ir::kMayFailFlag};

absl::Status SetVariable(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string::npos) {
    // The text may be a secret, so it is not shown.
    return Invalid("--env takes NAME=VALUE");
  }
  const std::string name = assignment.substr(0, equals);
  if (setenv(name.c_str(), &assignment[equals + 1], /*overwrite=*/1) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot set ", name));
  }
  return absl::OkStatus();
}

absl::Status AddUriParameter(const std::string& pair, CommandLine& line) {
  const size_t equals = pair.find('=');
  if (equals == std::string::npos || equals + 1 == pair.size()) {
    return Invalid(ir::kWriteUriFlag, " takes OUTPUT=PARAMETER, not '", pair,
                   "'");
  }
  line.uri_parameters[pair.substr(equals + 1)] = pair.substr(0, equals);
  return absl::OkStatus();
}

absl::Status ParseInput(const std::string& text, nlohmann::json& input) {
  try {
    input = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    return Invalid("--executor-input is not JSON: ", error.what());
  }
  if (!Member(input, {"outputs", "outputFile"}).is_string()) {
    return Invalid("--executor-input has no outputs.outputFile");
  }
  return absl::OkStatus();
}

std::vector<std::string> OneAttempt(int argc, const char* const* argv) {
  std::vector<std::string> words = {argv[0]};
  for (int i = 1; i < argc; i += 2) {
    const std::string_view flag = argv[i];
    if (flag == ir::kRetryFlag || flag == ir::kMayFailFlag) continue;
    words.insert(words.end(), argv + i, argv + i + 2);
  }
  return words;
}

}  // namespace

absl::Status ParseCommandLine(int argc, const char* const* argv,
                              CommandLine& line) {
  std::optional<std::string> text;
  for (int i = 1; i < argc; i += 2) {
    const std::string_view flag = argv[i];
    if (std::ranges::count(kFlags, flag) == 0) {
      return Invalid("unknown argument '", flag, "'");
    }
    if (i + 1 == argc) return Invalid(flag, " needs a value");
    const char* const value = argv[i + 1];
    if (flag == kEnvFlag) {
      PENSTOCK_RETURN_IF_ERROR(SetVariable(value));
    } else if (flag == ir::kWriteUriFlag) {
      PENSTOCK_RETURN_IF_ERROR(AddUriParameter(value, line));
    } else if (flag == ir::kRetryFlag) {
      line.retry = RetryPlan::Parse(value);
      if (!line.retry) {
        return Invalid(
            flag, " takes COUNT,INITIAL_SECONDS,FACTOR,LIMIT_SECONDS, not '",
            value, "'");
      }
    } else if (flag == ir::kMayFailFlag) {
      line.placeholders =
          nlohmann::json::parse(value, nullptr, /*allow_exceptions=*/false);
      if (!line.placeholders->is_object()) {
        return Invalid(flag, " takes a JSON object, not '", value, "'");
      }
    } else if (flag == kExecutorInputFileFlag) {
      PENSTOCK_ASSIGN_OR_RETURN(
          text, ReadFile(value, std::numeric_limits<size_t>::max()));
    } else {
      text = value;
    }
  }
  if (!text) {
    return Invalid(
        "this program is a pipeline component and takes --executor-input JSON "
        "[--env NAME=VALUE]...");
  }
  if (line.retry || line.placeholders)
    line.one_attempt = OneAttempt(argc, argv);
  return ParseInput(*text, line.input);
}

}  // namespace penstock::internal
