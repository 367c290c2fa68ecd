#include "penstock/runtime/runner/launching/environment.h"

#include <unistd.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/devices.h"
#include "penstock/runtime/runner/storage/orphans.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

// A name that ends with '*' stands for all that start in that way.
using NameList = std::span<const std::string_view>;

// No task or tool gets this: it is the credential for a cluster.
constexpr char kClusterToken[] = "PENSTOCK_TOKEN";

// These only describe the terminal, the shell or the login. Tasks do not get
// them, so no result can depend on them.
constexpr std::string_view kWithheld[] = {"_",
                                          "ALACRITTY_*",
                                          "ATUIN_*",
                                          "COLORFGBG",
                                          "COLORTERM",
                                          "COLUMNS",
                                          "DESKTOP_STARTUP_ID",
                                          "GNOME_TERMINAL_*",
                                          "GPG_TTY",
                                          "INVOCATION_ID",
                                          "ITERM_*",
                                          "JOURNAL_STREAM",
                                          "KITTY_*",
                                          "KONSOLE_*",
                                          "LC_TERMINAL*",
                                          "LINES",
                                          "LSCOLORS",
                                          "LS_COLORS",
                                          "MAIL",
                                          "MOTD_SHOWN",
                                          "OLDPWD",
                                          "PROMPT_COMMAND",
                                          "PS1",
                                          "PS2",
                                          "SHLVL",
                                          "SSH_CLIENT",
                                          "SSH_CONNECTION",
                                          "SSH_TTY",
                                          "STARSHIP_*",
                                          "STY",
                                          "SUDO_COMMAND",
                                          "SYSTEMD_EXEC_PID",
                                          "TERMCAP",
                                          "TERMINATOR_*",
                                          "TERM_PROGRAM*",
                                          "TERM_SESSION_ID",
                                          "TILIX_ID",
                                          "TMUX",
                                          "TMUX_PANE",
                                          "TTY",
                                          "VTE_VERSION",
                                          "WEZTERM_*",
                                          "WINDOW",
                                          "WINDOWID",
                                          "WINDOWPATH",
                                          "WT_PROFILE_ID",
                                          "WT_SESSION",
                                          "XDG_ACTIVATION_TOKEN",
                                          "XDG_SEAT*",
                                          "XDG_SESSION_*",
                                          "XDG_VTNR",
                                          "ZELLIJ*"};

// These lead to the services of a login. Tasks get them, but they are not in
// the key, since a task that uses such a service is seen to do so.
constexpr std::string_view kLoginServices[] = {
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "KRB5CCNAME",
    "SESSION_MANAGER",
    "SSH_AGENT_PID",
    "SSH_AUTH_SOCK",
    "VSCODE_*",
    "WAYLAND_DISPLAY",
    "WSL_INTEROP",
    "XAUTHORITY",
};

bool IsAmong(std::string_view name, NameList names) {
  return std::ranges::any_of(names, [name](std::string_view one) {
    return one.ends_with('*') ? name.starts_with(one.substr(0, one.size() - 1))
                              : name == one;
  });
}

std::vector<std::string> Assignments(const Variables& inherited,
                                     const Variables& own) {
  std::vector<std::string> assignments;
  assignments.reserve(inherited.size() + own.size());
  for (const auto& [name, value] : own)
    assignments.push_back(absl::StrCat(name, "=", value));
  for (const auto& [name, value] : inherited) {
    if (!own.contains(name))
      assignments.push_back(absl::StrCat(name, "=", value));
  }
  return assignments;
}

}  // namespace

VariableDigests::VariableDigests(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    absl::StrAppend(&packed, name, "=", penstock::internal::Digest(value));
    packed += '\0';
  }
  digest = penstock::internal::Digest(packed);
}

Environment::Environment(const std::optional<std::vector<std::string>>& only,
                         const std::string& working_directory,
                         const Variables& masks) {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    const size_t equals = text.find('=');
    if (equals == text.npos) continue;
    const std::string name(text.substr(0, equals));
    const std::string_view value = text.substr(equals + 1);
    if (name != kClusterToken) for_tools_.emplace(name, value);

    if (only) {
      if (std::ranges::count(*only, name) == 0) continue;
      for_tasks_.emplace(name, value);
      in_key_.emplace(name, value);
    } else if (name == "PWD") {
      for_tasks_.emplace(name, working_directory);
    } else if (name == "TERM") {
      for_tasks_.emplace(name, "dumb");
    } else if (name != kClusterToken && name != kTagVariable &&
               !IsAmong(name, kWithheld)) {
      for_tasks_.emplace(name, value);
      if (!IsAmong(name, kLoginServices)) in_key_.emplace(name, value);
    }
  }
  // Each task gets a list of its own in the place of this one.
  in_key_.erase(kVisibleDevices);
  for (const auto& [name, mask] : masks) {
    if (in_key_.contains(name)) in_key_[name] = mask;
  }
  // Tasks inherit the umask too, which only this file tells without changing
  // it.
  const std::string status =
      penstock::internal::ReadFile("/proc/self/status").value_or("");
  if (const size_t at = status.find("Umask:"); at != status.npos) {
    in_key_["(umask)"] = status.substr(at, status.find('\n', at) - at);
  }
  digests_ = std::make_shared<VariableDigests>(in_key_);
}

std::vector<std::string> Environment::ForTask(const Variables& own) const {
  return Assignments(for_tasks_, own);
}

std::vector<std::string> Environment::ForTool(const Variables& own) const {
  return Assignments(for_tools_, own);
}

std::shared_ptr<const VariableDigests> Environment::Digests(
    const Variables& own) const {
  if (own.empty()) return digests_;
  Variables all = own;
  all.insert(in_key_.begin(), in_key_.end());
  return std::make_shared<VariableDigests>(all);
}

}  // namespace penstock::runner::internal
