#include "absl/status/status.h"
#include "codegen/testdata/awkward.body.h"

absl::Status acme::steps::RunTaskComponent(const TaskComponentArgs& in,
                                           TaskComponentResults& out) {
  out.assert_ = in.class_;
  out.task = nlohmann::json{in.gr_u00f6_u00df_e, in._3d, in.std};
  return absl::OkStatus();
}
