#include "penstock/tests/integration/program/program.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gtest/gtest.h"

namespace penstock::test {
namespace {

std::string Word(const std::string& text) {
  return " '" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

}  // namespace

Outcome RunProgram(const std::string& program,
                   const std::vector<std::string>& arguments) {
  const std::string folder = testing::TempDir();
  std::string command = "cd" + Word(folder) + " &&" + Word(program);
  for (const std::string& argument : arguments) command += Word(argument);
  const int status = std::system((command + " >stdout 2>stderr").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          Contents(folder + "stdout"), Contents(folder + "stderr")};
}

std::string Runfile(const std::string& path) {
  return std::filesystem::absolute(path).string();
}

std::string Contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string Printed(const std::string& text, const std::string& name) {
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::ConsumePrefix(&line, name + ": ")) {
      return std::string(absl::StripLeadingAsciiWhitespace(line));
    }
  }
  ADD_FAILURE() << "no line starts with '" << name << ": ' in\n" << text;
  return "";
}

}  // namespace penstock::test
