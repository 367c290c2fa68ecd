// Lets a command depend on whether run-time values are true, which IR cannot
// say. The command then holds the arguments of every case, and a shell in front
// of it picks those that apply. Each argument gets a pattern, with a letter for
// each switch: t for true, f for false, and ? for either. With one switch,
//
//   train, {if: {cond: {inputValue: fast}, then: --fast, else: --slow}}
//
// becomes
//
//   sh -ec SCRIPT switches VALUE_OF_FAST ?:train t:--fast f:--slow

#ifndef PENSTOCK_COMPILER_LOWERING_SWITCHES_H_
#define PENSTOCK_COMPILER_LOWERING_SWITCHES_H_

#include <string>
#include <vector>

namespace penstock::internal {

// Returns the elements up to the switches' values. `keys` names their inputs.
std::vector<std::string> SwitchShell(const std::vector<std::string>& keys);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_SWITCHES_H_
