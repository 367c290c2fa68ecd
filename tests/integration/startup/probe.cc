// A component whose first call into abseil happens in the way that `mode` says.

#include <cerrno>
#include <exception>
#include <iostream>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "tests/integration/startup/probe.body.h"

namespace {

std::string FromThreads() {
  std::vector<std::string> texts(8);
  std::latch start(8);
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 8; ++i) {
      threads.emplace_back([&, i] {
        start.arrive_and_wait();
        texts[i] = absl::StrCat(i, ",");
      });
    }
  }
  std::string all;
  for (const std::string& text : texts) all += text;
  return all;
}

std::string FromException() {
  try {
    return absl::StatusOr<std::string>(absl::NotFoundError("gone")).value();
  } catch (const std::exception& error) {
    return std::to_string(std::uncaught_exceptions()) + " " + error.what();
  }
}

}  // namespace

absl::Status RunProbe(const ProbeArgs& in, ProbeResults& out) {
  out.model.metadata.Set("rate", 0.5);
  out.answer = "plain";
  if (in.mode == "failure") return absl::InvalidArgumentError("no good");
  if (in.mode == "threads") out.answer = FromThreads();
  if (in.mode == "exception") out.answer = FromException();
  if (in.mode == "registers") {
    // The factor is passed in a floating-point register.
    std::string text = absl::FormatDuration(absl::Seconds(3) * 2.5);
    // This function is not declared pure, so errno is really read after it.
    errno = EDOM;
    absl::AsciiStrToUpper(&text);
    const bool kept_errno = errno == EDOM;
    out.answer = absl::StrCat(text, " ", kept_errno);
  }
  if (in.mode == "stream") {
    std::cout << std::hex << absl::NotFoundError("gone") << " " << 255 << "\n";
  }
  return absl::OkStatus();
}
