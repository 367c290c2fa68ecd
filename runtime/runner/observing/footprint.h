// What one attempt of a task was seen to depend on, and to leave behind.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_FOOTPRINT_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_FOOTPRINT_H_

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

namespace penstock::runner::internal {

// What must be true of one path for a task's result to hold.
struct Fact {
  // The values are stored.
  enum class Aspect : char {
    // What is at the path itself: a file's content, a link's target or nothing.
    kContent = 'c',
    // The same, but a large file counts by its size and time, and is not read.
    kGlance = 'g',
    // The names in a folder.
    kNames = 'n',
    // All that is at and under the path, through links too.
    kTree = 't',
    // The same, but links are not followed. That is what a container sees.
    kMountedTree = 'm',
  };

  Aspect aspect = Aspect::kContent;
  // It is absolute, and only its last part can be a link.
  std::string path;
  // Digests::StateOf() gives this.
  std::string state;
  // How the task spelt the path. If its project moves, that decides which file
  // it would use.
  bool named_absolutely = true;
  bool named_relatively = false;
  // Whether the task ran the file, or loaded it as code.
  bool is_code = false;
  // Whether the state is one that the task left, and not one that it found.
  bool is_written = false;
  // Whether it is a temporary file that the task did not remove.
  bool is_temporary = false;
};

struct Footprint {
  // Adds what another start of the same task did, since that decided which
  // start gave the result.
  void Add(Footprint other) {
    std::ranges::move(other.facts, std::back_inserter(facts));
    for (const auto member :
         {&Footprint::network, &Footprint::unobserved, &Footprint::obstacle}) {
      if ((this->*member).empty()) this->*member = std::move(other.*member);
    }
  }

  // These leave out the task's input artifacts and its own folder.
  std::vector<Fact> facts;

  // Any of the rest that is not empty keeps the result from being reused.

  // What the task reached, such as "192.0.2.7:443" or "the network".
  std::string network;
  // Why the facts may be incomplete, such as "it used io_uring".
  std::string unobserved;
  // Why running it again would differ, such as "data.csv changed while it ran".
  // Unlike the other two, the user cannot overrule this.
  std::string obstacle;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_FOOTPRINT_H_
