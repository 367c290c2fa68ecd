#ifndef PENSTOCK_RUNTIME_ANALYSIS_DATASET_H_
#define PENSTOCK_RUNTIME_ANALYSIS_DATASET_H_

#include <memory>
#include <string>
#include <utility>

namespace penstock::analysis {
namespace internal {
class DataSource;
}  // namespace internal

// A part of the data, such as one day: the unit of caching. io.h makes them.
// Cheap to copy. Nothing is read until it is needed.
class Dataset {
 public:
  // For messages. It plays no part in the cache's keys.
  const std::string& name() const { return name_; }

  // For Penstock's own use.
  Dataset(std::string name, std::shared_ptr<const internal::DataSource> source)
      : name_(std::move(name)), source_(std::move(source)) {}
  const internal::DataSource& internal_source() const { return *source_; }

 private:
  std::string name_;
  std::shared_ptr<const internal::DataSource> source_;
};

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_DATASET_H_
