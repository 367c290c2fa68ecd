// Mistakes in Kubernetes settings.

#include "penstock/sdk/kubernetes.h"

#include <chrono>
#include <cstdint>
#include <string>

#include "tests/integration/build_errors/train.h"

namespace k8s = penstock::kubernetes;
using penstock::Value;

extern penstock::Pipeline p;
extern Train::Task train;
extern penstock::SubPipeline::Task inner;
extern const Value<int64_t> count;
extern const Value<std::string> text;

void Correct() {
  auto claim = p.Add(k8s::CreatePvc{.size = text});
  train.With(k8s::PvcMount{.name = claim.name(), .mount_path = "/data"})
      .With(k8s::Timeout{std::chrono::hours(1)})
      .With(k8s::ImagePullPolicy::kAlways)
      .Retry(1);
}

// error: no member named 'With'
void OnAPipeline() { inner.With(k8s::ImagePullPolicy::kAlways); }

// error: no member named 'With'
void OnAClaim() { p.Add(k8s::DeletePvc{"a"}).With(k8s::PodLabel{"a", "b"}); }

// error: no matching function for call to .*With
// clang: no matching member function for call to 'With'
void NoSetting() { train.With(k8s::DeletePvc{"a"}); }

// error: could not convert 'count'
// clang: from 'const Value<int64_t>' to 'Value<std::string>'
void NumberForAName() { train.With(k8s::ImagePullSecret{count}); }

// error: could not convert 'text'
// clang: no viable conversion from 'const Value<std::string>'
void TextForJson() { train.With(k8s::NodeSelectorJson{text}); }

// error: could not convert 'text'
// clang: no viable conversion from 'const Value<std::string>'
void RunTimeLabel() { train.With(k8s::PodLabel{"team", text}); }

// error: could not convert '60'
// clang: from 'int' to 'std::chrono::seconds'
void TimeoutWithNoUnit() { train.With(k8s::Timeout{60}); }

// error: MissingRequiredInput.*CreatePvc::Input::size
// clang: Input::size.*this required input is missing
void ClaimWithNoSize() { p.Add(k8s::CreatePvc{.name = "data"}); }
