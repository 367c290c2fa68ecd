#include "penstock/tools/image/base.h"

#include <string>
#include <vector>

namespace penstock::image {

Tree BaseTree(const Environment& environment,
              const std::vector<std::string>& libraries) {
  using enum Entry::Kind;
  const std::string& prefix = environment.prefix;
  const std::string sysroot = environment.sysroot();
  const std::string certificates = "/etc/ssl/certs/ca-certificates.crt";
  Tree tree = {
      // The image gets all of glibc, since that loads some of its parts only
      // when they are called for.
      {"lib64", {kLink, "usr/lib64"}},
      {"usr/lib64", {kCopy, sysroot + "/lib64"}},
      {"usr/lib64/gconv", {kCopy, sysroot + "/usr/lib64/gconv"}},
      {"usr/lib/locale/C.utf8", {kCopy, sysroot + "/usr/lib64/locale/C.utf8"}},
      {"usr/share/zoneinfo", {kCopy, prefix + "/share/zoneinfo"}},

      {certificates.substr(1), {kCopy, prefix + "/ssl/cacert.pem"}},
      // These two paths are compiled into libcurl and OpenSSL.
      {prefix.substr(1) + "/ssl/cacert.pem", {kLink, certificates}},
      {prefix.substr(1) + "/ssl/cert.pem", {kLink, certificates}},

      {"etc/nsswitch.conf",
       {kText, "passwd: files\ngroup: files\nhosts: files dns\n"}},
      {"etc/passwd",
       {kText, "root:x:0:0::/tmp:\nnobody:x:65534:65534::/tmp:\n"}},
      {"etc/group", {kText, "root:x:0:\nnobody:x:65534:\n"}},

      {"tmp", {kSharedFolder}},
      // A cluster's launcher puts artifacts in these folders, and it may run as
      // any user.
      {"gcs", {kSharedFolder}},
      {"minio", {kSharedFolder}},
      {"s3", {kSharedFolder}},
  };
  for (const std::string& name : libraries) {
    tree["usr/lib64/" + name] = {kCopy, environment.libraries() + "/" + name};
  }
  return tree;
}

}  // namespace penstock::image
