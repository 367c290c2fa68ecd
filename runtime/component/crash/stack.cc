#include "penstock/runtime/component/crash/stack.h"

#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <initializer_list>

#include "penstock/runtime/component/crash/symbols.h"

namespace penstock::internal {
namespace {

constexpr size_t kMaxFrames = 64;
// This ends the walk of a damaged stack that leads in a circle.
constexpr size_t kMaxDepth = 1'000'000;
constexpr unsigned kPatienceSeconds = 3;

// Runs `work` in a child that shares this process's memory, and waits. If the
// work crashes on damaged memory, or waits for a lock that the crashed code
// holds, only the child ends, and what it has done so far stays.
template <typename Work>
[[gnu::noinline]] void RunGuarded(const Work& work) {
  // Under ThreadSanitizer and Valgrind the child gets only a copy of the
  // memory. The first work, which prints nothing, finds that out.
  static std::atomic<bool> can_guard = true;
  volatile bool has_begun = false;
  const pid_t child = can_guard ? vfork() : -1;
  if (child != 0) {
    if (child > 0) waitpid(child, nullptr, 0);
    if (has_begun) return;
    can_guard = false;
    return work();
  }
  has_begun = true;
  struct sigaction give_up = {};
  give_up.sa_handler = _exit;
  give_up.sa_flags = SA_RESTART;
  sigset_t expected;
  sigemptyset(&expected);
  const auto expect = [&](int signal) {
    sigaction(signal, &give_up, nullptr);
    sigaddset(&expected, signal);
  };
  for (const FatalSignal& signal : kFatalSignals) expect(signal.number);
  expect(SIGALRM);
  sigprocmask(SIG_UNBLOCK, &expected, nullptr);
  alarm(kPatienceSeconds);
  work();
  _exit(0);
}

bool IsLibraryFunction(std::string_view name) {
  if (name.starts_with("operator new")) return true;
  // A template's name has its return type before it.
  name = name.substr(0, name.find_first_of("<("));
  name.remove_prefix(name.rfind(' ') + 1);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"std::", "__", "_ZSt", "_ZNSt",
                                              "absl::", "nlohmann::"},
      [name](std::string_view start) { return name.starts_with(start); });
}

// Whether the function calls the body or starts a thread. From there on, the
// stack is the same in every component.
bool IsOutsideBody(std::string_view name) {
  return name == "main" || name == "PenstockCallWatched" ||
         name.starts_with(
             "std::_Function_handler<void (), penstock::internal") ||
         name.ends_with("::RunWithSignalStack(void*)");
}

void AddFunction(const CodeFunction& function, FixedText& line) {
  // The rest of the line must fit after a template's long name.
  constexpr size_t kMaxName = 400;
  const std::string_view name = function.name.view();
  line.Add(name.empty() ? "??" : name.substr(0, kMaxName));
  if (name.size() > kMaxName) line.Add("...");
  if (!function.source.view().empty())
    line.Add(" at ").Add(function.source.view());
}

class StackReport {
 public:
  void Walk() { _Unwind_Backtrace(Visit, this); }

  // Prints the frames that no earlier call has printed.
  void Print(Detail detail) {
    if (printed_ == 0 && !has_signal_frame_) SkipToThrow();
    for (; printed_ < size_; ++printed_) {
      const Frame& frame = frames_[printed_];
      const CodePlace place = FindCodePlace(frame.address, detail);
      if (IsOutsideBody(place.functions[0].name.view())) {
        size_ = printed_;
        is_cut_ = false;
        return;
      }
      for (size_t i = place.function_count; i-- > 0;) {
        if (place.is_in_program) Suspect(place.functions[i]);
        PrintFunction(frame, place, i);
      }
      depth_ += frame.times;
    }
  }

  bool is_printed() const { return printed_ == size_; }
  bool is_cut() const { return is_cut_; }
  const FixedText& culprit() const { return culprit_; }

 private:
  // A function that calls itself from one place is one frame, many `times`.
  struct Frame {
    uintptr_t address;
    size_t times;
  };

  static _Unwind_Reason_Code Visit(_Unwind_Context* context, void* self) {
    int was_interrupted = 0;
    const uintptr_t next = _Unwind_GetIPInfo(context, &was_interrupted);
    StackReport& report = *static_cast<StackReport*>(self);
    if (was_interrupted != 0 && !report.has_signal_frame_) {
      // The frames so far are the signal handler's.
      report.has_signal_frame_ = true;
      report.size_ = 0;
    }
    // A return address lies after its call, and so perhaps in another function.
    const bool goes_on =
        next != 0 && report.Add(was_interrupted != 0 ? next : next - 1);
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  }

  bool Add(uintptr_t address) {
    if (size_ > 0 && frames_[size_ - 1].address == address) {
      is_cut_ = ++frames_[size_ - 1].times == kMaxDepth;
    } else if (size_ < kMaxFrames) {
      frames_[size_++] = {address, 1};
    } else {
      is_cut_ = true;
    }
    return !is_cut_;
  }

  void SkipToThrow() {
    for (size_t i = 0; i < size_; ++i) {
      const CodePlace place =
          FindCodePlace(frames_[i].address, Detail::kMangledSymbol);
      if (place.functions[0].name.view().find("_RaiseException") !=
          std::string_view::npos) {
        printed_ = i + 1;
        return;
      }
    }
  }

  void Suspect(const CodeFunction& function) {
    const std::string_view name = function.name.view();
    const bool is_users = !name.empty() && !function.is_in_library_header &&
                          !IsLibraryFunction(name);
    if (is_users && culprit_.view().empty()) AddFunction(function, culprit_);
  }

  void PrintFunction(const Frame& frame, const CodePlace& place, size_t index) {
    FixedText line;
    AddFunction(place.functions[index],
                line.Add("  #").AddNumber(depth_).Add(" "));
    if (index > 0) return line.Add(" [inlined]").PrintLine();
    line.Add(" [").Add(place.file.view());
    line.Add(place.file.view().empty() ? "" : "+")
        .AddHex(place.offset)
        .Add("]");
    if (frame.times > 1) line.Add(", ").AddNumber(frame.times).Add(" times");
    line.PrintLine();
  }

  Frame frames_[kMaxFrames] = {};
  size_t size_ = 0;
  size_t printed_ = 0;
  size_t depth_ = 0;
  bool has_signal_frame_ = false;
  bool is_cut_ = false;
  FixedText culprit_;
};

}  // namespace

FixedText PrintStack(std::string_view event, Registers bad_call) {
  // The line feed ends a line that the body may have left unfinished.
  FixedText().Add("\npenstock: the component ").Add(event).Add(":").PrintLine();
  StackReport report;
  if (bad_call.instruction == nullptr) {
    RunGuarded([&] { report.Walk(); });
  } else {
    // No table describes the place that was called, so the walk starts from
    // the caller, as if the call had returned.
    const uintptr_t instruction = *bad_call.instruction;
    const uintptr_t stack = *bad_call.stack;
    RunGuarded([&] {
      *bad_call.instruction = *reinterpret_cast<uintptr_t*>(stack) - 1;
      *bad_call.stack = stack + sizeof(uintptr_t);
      report.Walk();
    });
    *bad_call.instruction = instruction;
    *bad_call.stack = stack;
  }
  for (const Detail detail : {Detail::kFull, Detail::kMangledSymbol}) {
    if (!report.is_printed()) RunGuarded([&] { report.Print(detail); });
  }
  if (report.is_cut()) FixedText().Add("  and more").PrintLine();
  return report.culprit();
}

}  // namespace penstock::internal
