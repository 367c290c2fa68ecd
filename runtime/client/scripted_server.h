// A loopback HTTP server for unit tests. It gives its replies in order,
// whatever is asked, and then closes every connection with no answer.

#ifndef PENSTOCK_RUNTIME_CLIENT_SCRIPTED_SERVER_H_
#define PENSTOCK_RUNTIME_CLIENT_SCRIPTED_SERVER_H_

#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace penstock::client::internal {

class ScriptedServer {
 public:
  struct Reply {
    int status = 200;  // With 0, the connection closes instead.
    std::string body = "{}";
    std::string header = "Content-Type: application/json";
  };

  explicit ScriptedServer(std::vector<Reply> replies);
  ~ScriptedServer();

  const std::string& url() const { return url_; }

  // Returns the full text of each request that has arrived.
  std::vector<std::string> requests() const;

 private:
  void Serve();
  bool Answer(int connection);

  const std::vector<Reply> replies_;
  int listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_SCRIPTED_SERVER_H_
