// Completes verbs and flags in a shell, from their own definitions. The shell
// starts the program with kCompleteWord and the words so far, and reads the
// candidates from its output.

#ifndef PENSTOCK_TOOLS_CLI_COMPLETION_H_
#define PENSTOCK_TOOLS_CLI_COMPLETION_H_

#include <span>
#include <string>

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

// This is no verb, so a program that cannot complete refuses it and does
// nothing.
inline constexpr char kCompleteWord[] = "__complete";

// Prints each candidate for the last of `words` on a line, and returns the exit
// status. With no candidate, the shell offers the names of files.
int PrintCompletions(const Verb& program, std::span<const std::string> words);

// The verb that prints a shell's script for this.
Verb CompletionVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_COMPLETION_H_
