#include "penstock/compiler/lowering/switches.h"

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace penstock::internal {
namespace {

// It takes the same words for true and false as TruthOf does. Its variables
// have a prefix, so that they replace none that the command inherits.
constexpr char kSwitchScript[] = R"(penstock_state=
for penstock_input in $0; do
  case $$1 in
    [Yy] | [Yy][Ee][Ss] | [Tt] | [Tt][Rr][Uu][Ee] | [Oo][Nn] | 1) penstock_state=$${penstock_state}t ;;
    [Nn] | [Nn][Oo] | [Ff] | [Ff][Aa][Ll][Ss][Ee] | [Oo][Ff][Ff] | 0 | '') penstock_state=$${penstock_state}f ;;
    *) printf "error: input '%s' must be true or false, not '%s'\n" "$$penstock_input" "$$1" >&2; exit 1 ;;
  esac
  shift
done
for penstock_word do
  shift
  case $$penstock_state in
    $${penstock_word%%:*}) set -- "$$@" "$${penstock_word#*:}" ;;
  esac
done
exec "$$@"
)";

}  // namespace

std::vector<std::string> SwitchShell(const std::vector<std::string>& keys) {
  // A key has only letters, digits and '_', so it needs no quotes.
  return {"sh", "-ec",
          absl::Substitute(kSwitchScript, absl::StrJoin(keys, " ")),
          "switches"};
}

}  // namespace penstock::internal
