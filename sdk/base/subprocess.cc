#include "penstock/sdk/base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"

namespace penstock::internal {

namespace {

// `redirect` adds to the actions that give the program its files. It gets the
// descriptor whose bytes are captured.
template <typename Redirect>
absl::StatusOr<Captured> Spawn(const std::vector<std::string>& words,
                               char* const* environment,
                               const Redirect& redirect) {
  const std::string failure = "cannot start " + words.front();
  std::vector<char*> argv;
  for (const std::string& word : words) {
    argv.push_back(const_cast<char*>(word.c_str()));
  }
  argv.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup close_reading_end = [&] { close(ends[0]); };
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  redirect(&actions, ends[1]);
  pid_t process = 0;
  const int error = posix_spawnp(&process, argv[0], &actions, nullptr,
                                 argv.data(), environment);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) return absl::ErrnoToStatus(error, failure);

  Captured captured;
  char block[4096];
  while (true) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(ends[0], block, sizeof block));
    if (size <= 0) break;
    captured.output.append(block, size);
  }
  int status = 0;
  captured.succeeded =
      TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) > 0 && status == 0;
  return captured;
}

}  // namespace

absl::StatusOr<Captured> Capture(const std::vector<std::string>& words,
                                 char* const* environment) {
  return Spawn(words, environment, [](auto* actions, int captured) {
    posix_spawn_file_actions_adddup2(actions, captured, STDERR_FILENO);
  });
}

absl::StatusOr<Captured> Consult(const std::vector<std::string>& words,
                                 std::string_view question) {
  const std::string failure = "cannot write to " + words.front();
  if (question.size() > PIPE_BUF) return absl::ErrnoToStatus(E2BIG, failure);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup close_reading_end = [&] { close(ends[0]); };
  // The pipe holds all of it, so this does not wait for a reader.
  const int error =
      write(ends[1], question.data(), question.size()) < 0 ? errno : 0;
  close(ends[1]);
  if (error != 0) return absl::ErrnoToStatus(error, failure);
  return Spawn(words, environ, [&](auto* actions, int) {
    posix_spawn_file_actions_adddup2(actions, ends[0], STDIN_FILENO);
  });
}

}  // namespace penstock::internal
