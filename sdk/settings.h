// How tasks run. The same setters serve a task's handle and a whole scope:
//
//   p.Add(Train{...}).Retry(2).MemoryLimit("8Gi");
//   p.WithSettings(Settings().Retry(2).MemoryLimit("8Gi"), [&] { ... });

#ifndef PENSTOCK_SDK_SETTINGS_H_
#define PENSTOCK_SDK_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/value.h"

namespace penstock {

// Which ends of an attempt lead to another attempt.
enum class RetryOn {
  // Both a failure and an error do.
  kAlways,
  // The command ran, and ended with a status other than 0.
  kFailure,
  // The attempt ended with no status, as when its pod is deleted or lost.
  kError,
  // The cluster takes the message of a failure or an error for a passing fault.
  kTransientError,
};

// Retry n waits `initial * factor^(n-1)`.
struct Backoff {
  std::chrono::milliseconds initial{0};
  int factor = 2;
  // No retry starts later than this after the start of the first attempt.
  std::chrono::milliseconds limit = std::chrono::days(365);
  // If left out, both failures and errors are retried. A choice needs Kubeflow
  // Pipelines 2.18.
  std::optional<RetryOn> on = {};
};

// When a cluster holds a task's pod for a person to look at.
enum class Pause { kBefore, kAfter, kOnError };

namespace internal {

struct KubernetesSetting;

// A later setting replaces an earlier one of the same kind and name.
struct Setting {
  enum class Kind {
    kDisplayName,
    kIgnoreUpstreamFailure,
    // The list [count, initial ms, factor, limit ms, RetryOn or -1].
    kRetry,
    kCaching,
    kCacheKey,
    // The rest apply only to a container.
    kImage,
    kEnv,
    // `name` is cpu_request, cpu_limit, memory_request, memory_limit,
    // accelerator_type or accelerator_count.
    kResource,
    // `kubernetes` says what it is, and where `value` goes.
    kKubernetes,
  };

  Kind kind;
  std::string name;
  ExprPtr value;
  Site site;
  std::shared_ptr<const KubernetesSetting> kubernetes = nullptr;
};

}  // namespace internal

// The setters of anything that runs: a task, or a pipeline used as one. Each
// changes the object and returns a copy of it.
template <typename Self>
class RunSetters {
 public:
  // Tries up to `count` more times after a failure.
  Self Retry(int count, Backoff backoff = {},
             internal::Site site = std::source_location::current()) {
    return Set(Kind::kRetry, "",
               List{count, backoff.initial.count(), backoff.factor,
                    backoff.limit.count(),
                    backoff.on ? static_cast<int>(*backoff.on) : -1},
               site);
  }

  // Whether an earlier result may be reused. It may, by default. On a task
  // itself, `true` also lets a local run reuse a task that would otherwise run
  // every time, such as one that used the network. On a group or in Settings it
  // only undoes a `false` further out.
  Self Caching(bool enabled,
               internal::Site site = std::source_location::current()) {
    return Set(Kind::kCaching, "", enabled, site);
  }

 protected:
  using Kind = internal::Setting::Kind;

  template <typename U>
  Self Set(Kind kind, std::string name, const U& value, internal::Site site) {
    Self& self = static_cast<Self&>(*this);
    AddSetting(self, internal::Setting{kind, std::move(name),
                                       internal::ToExpr(value), site});
    return self;
  }
};

// The further setters of a container. Values may be known only at run time.
template <typename Self>
class ContainerSetters : public RunSetters<Self> {
  using Kind = internal::Setting::Kind;
  using Site = internal::Site;
  using Text = Value<std::string>;

 public:
  // Reuses any result stored under `key`, whatever the inputs are.
  Self CacheKey(const std::string& key,
                Site site = std::source_location::current()) {
    return this->Set(Kind::kCacheKey, "", key, site);
  }

  Self Image(const Text& image, Site site = std::source_location::current()) {
    return this->Set(Kind::kImage, "", image, site);
  }

  Self Env(std::string name, const Text& value,
           Site site = std::source_location::current()) {
    return this->Set(Kind::kEnv, std::move(name), value, site);
  }

  // Cores, such as "2" or "500m".
  Self CpuRequest(const Text& cpu,
                  Site site = std::source_location::current()) {
    return this->Set(Kind::kResource, "cpu_request", cpu, site);
  }
  Self CpuLimit(const Text& cpu, Site site = std::source_location::current()) {
    return this->Set(Kind::kResource, "cpu_limit", cpu, site);
  }

  // Bytes, such as "512M" or "1.5Gi".
  Self MemoryRequest(const Text& memory,
                     Site site = std::source_location::current()) {
    return this->Set(Kind::kResource, "memory_request", memory, site);
  }
  Self MemoryLimit(const Text& memory,
                   Site site = std::source_location::current()) {
    return this->Set(Kind::kResource, "memory_limit", memory, site);
  }

  // `type` is a Kubernetes resource, such as "nvidia.com/gpu".
  Self Accelerator(const Text& type, const Value<int64_t>& count = 1,
                   Site site = std::source_location::current()) {
    this->Set(Kind::kResource, "accelerator_type", type, site);
    return this->Set(Kind::kResource, "accelerator_count", count, site);
  }

  Self DebugPause(Pause pause, Site site = std::source_location::current()) {
    return Env(pause == Pause::kBefore  ? "ARGO_DEBUG_PAUSE_BEFORE"
               : pause == Pause::kAfter ? "ARGO_DEBUG_PAUSE_AFTER"
                                        : "ARGO_DEBUG_PAUSE_ON_ERROR",
               "true", site);
  }

  // Any setting of sdk/kubernetes.h.
  template <typename T>
    requires requires(const T& setting, Site site) { ToSetting(setting, site); }
  Self With(const T& setting, Site site = std::source_location::current()) {
    Self& self = static_cast<Self&>(*this);
    AddSetting(self, ToSetting(setting, site));
    return self;
  }
};

// Settings for every task of a scope. A task's own settings win.
class Settings : public ContainerSetters<Settings> {
 public:
  friend void AddSetting(Settings& settings, internal::Setting setting) {
    settings.settings_.push_back(std::move(setting));
  }
  friend const std::vector<internal::Setting>& ListOf(
      const Settings& settings) {
    return settings.settings_;
  }

 private:
  std::vector<internal::Setting> settings_;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_SETTINGS_H_
