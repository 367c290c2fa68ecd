// The paths, queries and bodies of requests. Bad arguments end here, as
// kInvalidArgument.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_REQUESTS_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_REQUESTS_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/internal/http.h"

namespace penstock::client::internal {

using TextFields =
    std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Adds the fields that are not empty.
std::string AddToQuery(std::string query, TextFields fields);

// Returns the path `collection/id`. Refuses an `id` that a server or gateway
// could read as further parts of the path.
absl::StatusOr<std::string> PathOf(std::string_view collection,
                                   std::string_view id);

// Returns the query for the first page of a list, without the namespace or
// experiment.
absl::StatusOr<std::string> ListQuery(const ListOptions& options);

absl::StatusOr<Request> NewExperiment(std::string_view name,
                                      std::string_view description,
                                      std::string_view name_space);
absl::StatusOr<Request> NewPipeline(const Upload& upload,
                                    std::string_view name_space);
absl::StatusOr<Request> NewVersion(const Upload& upload,
                                   std::string_view pipeline_id);
absl::StatusOr<Request> NewRun(const RunRequest& run);
absl::StatusOr<Request> NewRecurringRun(const RunRequest& run,
                                        const Schedule& schedule,
                                        std::string_view name_space);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_REQUESTS_H_
