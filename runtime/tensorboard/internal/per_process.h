// State that all writers of a process share.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PER_PROCESS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PER_PROCESS_H_

#include <pthread.h>

namespace penstock::tensorboard::internal {

// Returns this process's T. It is never destroyed, so that threads may log
// while the process exits. The child of a fork gets a new one, since the
// parent's may be locked by a thread that the child does not have.
template <typename T>
T& PerProcess() {
  static T* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new T; });
    return new T;
  }();
  return *instance;
}

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PER_PROCESS_H_
