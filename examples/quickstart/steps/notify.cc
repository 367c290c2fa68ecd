#include <iostream>

#include "absl/status/status.h"
#include "examples/quickstart/steps/notify.body.h"

absl::Status RunNotify(const NotifyArgs& in, NotifyResults&) {
  std::cout << (in.status.succeeded() ? "The job succeeded. "
                                      : "The job failed. ")
            << in.status.error_message << '\n';
  return absl::OkStatus();
}
