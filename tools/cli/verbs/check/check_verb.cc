#include "penstock/tools/cli/verbs/check/check_verb.h"

#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "penstock/compiler/compiler.h"
#include "penstock/tools/cli/file_source.h"

namespace penstock::cli {

Verb CheckVerb() {
  struct Flags {
    std::vector<std::string> files;
    LoadOptions load;
    CompileOptions options;
  };
  const auto flags = std::make_shared<Flags>();
  Verb verb = {"check",
               "Print every diagnostic of components or IR",
               {{"FILE", "", "Components or IR", &flags->files, true}}};
  AddLoadFlags(flags->load, verb.flags);
  verb.flags.push_back(KfpFlag(flags->options.kfp));
  verb.run = [flags] {
    bool failed = false;
    for (const std::string& file : flags->files) {
      Diagnostics diagnostics;
      const auto component =
          ReadSpecOrIr(file, flags->load, diagnostics, flags->options.kfp)
              .component;
      // `check` reports all that `compile` would, so it compiles too.
      if (component)
        CompileComponent(component, file, diagnostics, flags->options);
      std::cerr << diagnostics.ToString();
      failed |= diagnostics.has_errors();
    }
    return failed ? kExitFailure : 0;
  };
  return verb;
}

}  // namespace penstock::cli
