#include "penstock/compiler/plan/kubernetes_forms.h"

#include <iterator>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace penstock::internal {
namespace {

// A text must match all of `wanted`, and not all of `refused`.
struct Rule {
  LazyRE2 wanted;
  LazyRE2 refused;
  const char* advice;
};

#define PENSTOCK_DNS_LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
#define PENSTOCK_DNS_NAME PENSTOCK_DNS_LABEL "(\\." PENSTOCK_DNS_LABEL ")*"
#define PENSTOCK_WORD "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?"
#define PENSTOCK_KEY "(" PENSTOCK_DNS_NAME "/)?" PENSTOCK_WORD
#define PENSTOCK_NUMBER "(\\d+\\.?\\d*|\\.\\d+)"

constexpr char kNothing[] = "[^\\s\\S]";

// The rules are in the order of the enum Form.
const Rule kRules[] = {
    {{"ReadWriteOnce|ReadOnlyMany|ReadWriteMany|ReadWriteOncePod"},
     {kNothing},
     "the modes are ReadWriteOnce, ReadOnlyMany, ReadWriteMany and "
     "ReadWriteOncePod"},
    {{PENSTOCK_DNS_LABEL},
     {".{64,}|kfp-launcher|main"},
     "it has up to 63 lower-case letters, digits and inner dashes; "
     "'kfp-launcher' and 'main' are taken"},
    {{"[-\\w.]+"},
     {".{254,}|\\.|\\.\\..*"},
     "it has up to 253 letters, digits, '-', '_' and '.'"},
    {{"metadata\\.(name|namespace|uid|(labels|annotations)\\['" PENSTOCK_KEY
      "'\\])|spec\\.(nodeName|serviceAccountName)|status\\.(host|pod)IPs?"},
     {kNothing},
     "the fields are metadata.name, .namespace, .uid, .labels['KEY'] and "
     ".annotations['KEY'], spec.nodeName and .serviceAccountName, and "
     "status.hostIP, .hostIPs, .podIP and .podIPs"},
    {{"\\S+"}, {kNothing}, "it is not empty, and has no spaces"},
    {{"-?\\d{1,18}"}, {kNothing}, "Gt and Lt compare integers"},
    {{PENSTOCK_KEY},
     {".{254,}/.*"},
     "it has up to 63 letters, digits and inner '-', '_' and '.', and may "
     "follow a prefix such as 'example.com/'"},
    {{"(" PENSTOCK_WORD ")?"},
     {kNothing},
     "it has up to 63 letters, digits and inner '-', '_' and '.'"},
    {{"Memory|HugePages(-\\w+)?"},
     {kNothing},
     "it is 'Memory' or 'HugePages', or empty for the node's disk"},
    {{"/[^:]*"}, {"[/.]*"}, "it is an absolute path below '/', and has no ':'"},
    // A cluster puts a UUID before the suffix, and uses that as a volume's
    // name.
    {{"[-a-z0-9]{0,26}[a-z0-9]"},
     {kNothing},
     "it has up to 27 lower-case letters, digits and dashes, and does not end "
     "in a dash"},
    {{PENSTOCK_DNS_NAME},
     {".{254,}"},
     "it has up to 253 lower-case letters, digits and inner '-' and '.'"},
    {{PENSTOCK_NUMBER "([KMGTPE]i|[mkMGTPE]|[eE][-+]?\\d+)?"},
     {kNothing},
     "it is a quantity, such as '2', '500m' or '1.5Gi'"},
    {{PENSTOCK_NUMBER "([KMGTPE]i|[kMGTPE]|[eE]\\+?\\d+)?"},
     {"[0.]+([^0-9.].*)?"},
     "it is a number of bytes above 0, such as '500M' or '1.5Gi'"},
    {{"[^/].*"},
     {"(.*/)?\\.\\.(/.*)?"},
     "it is a relative path, and has no '..'"},
    {{"[-._a-zA-Z][-\\w.]*"},
     {kNothing},
     "it has letters, digits, '-', '_' and '.', and no digit first"},
    {{PENSTOCK_DNS_LABEL},
     {".{64,}"},
     "it names a volume of the pod, so it has up to 63 lower-case letters, "
     "digits and inner dashes"},
};
static_assert(std::size(kRules) == static_cast<int>(Form::kVolumeName) + 1);

}  // namespace

void CheckForm(const PipelinePlan& plan, Form form, std::string_view what,
               std::string_view text, Site site) {
  const Rule& rule = kRules[static_cast<int>(form)];
  if (RE2::FullMatch(text, *rule.wanted) &&
      !RE2::FullMatch(text, *rule.refused)) {
    return;
  }
  plan.Error(site, absl::StrCat("bad ", what, " ", Quoted(text)))
      .AddNote(rule.advice);
}

}  // namespace penstock::internal
