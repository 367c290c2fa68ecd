#include "penstock/tools/cli/verbs/cluster/report.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/client/view/run_view.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/terminal/display.h"

namespace penstock::cli {

absl::Status RunReport::Update(client::Client& client,
                               const client::Run& latest) {
  PENSTOCK_ASSIGN_OR_RETURN(client::RunView view,
                            client::RunView::Load(client, latest));
  run = latest;
  cause = view.Cause();
  tasks = view.tasks();
  for (client::TaskView& task : tasks) {
    if (task.state != "FAILED") {
      failures.erase(task.full_path);
      continue;
    }
    if (!failures.contains(task.full_path)) {
      client::Failure failure = view.Explain(task);
      failures[task.full_path] = {
          std::move(failure.message),
          failure.log_status.ok()
              ? TailOf(failure.log)
              : absl::StrCat("  note: there is no log: ",
                             failure.log_status.message(), "\n")};
    }
    task.message = failures[task.full_path].message;
  }
  return absl::OkStatus();
}

}  // namespace penstock::cli
