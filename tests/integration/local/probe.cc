// Does for a test's task what a shell cannot.
//
//   probe load LIBRARY   prints the library's Answer()
//   probe connect PORT   connects to that port of this machine
//   probe call SOCKET    connects to a local socket
//   probe pair SOCKET    makes a local socket, connects to it and removes it
//   probe timer FILE     prints how often it fails to find the file while a
//   timer ticks probe ring           asks for an io_uring

#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

int main(int, char** argv) {
  const std::string_view verb = argv[1];
  if (verb == "load") {
    void* answer = dlsym(dlopen(argv[2], RTLD_NOW), "Answer");
    return answer == nullptr ||
           std::printf("%d", reinterpret_cast<int (*)()>(answer)()) < 0;
  }
  if (verb == "timer") {
    struct sigaction interrupting = {};
    interrupting.sa_handler = [](int) {};
    sigaction(SIGALRM, &interrupting, nullptr);
    ualarm(200, 200);
    int failures = 0;
    for (int i = 0; i < 20'000; ++i) failures += access(argv[2], F_OK) != 0;
    ualarm(0, 0);
    return std::printf("%d", failures) < 0;
  }
  if (verb == "ring") {
    syscall(SYS_io_uring_setup, 0, nullptr);
    return 0;
  }
  if (verb == "connect") {
    const sockaddr_in address = {
        AF_INET, htons(std::atoi(argv[2])), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0),
                   reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }
  sockaddr_un local = {AF_UNIX};
  std::strncpy(local.sun_path, argv[2], sizeof local.sun_path - 1);
  const auto* address = reinterpret_cast<const sockaddr*>(&local);
  if (verb == "pair") {
    const int server = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(server, address, sizeof local) != 0 || listen(server, 1) != 0)
      return 1;
  }
  const int status =
      connect(socket(AF_UNIX, SOCK_STREAM, 0), address, sizeof local);
  if (verb == "pair") unlink(argv[2]);
  return status;
}
