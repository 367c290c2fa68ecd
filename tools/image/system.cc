#include "penstock/tools/image/system.h"

#include <string>
#include <vector>

namespace penstock::image {

Tree SystemFiles(const Environment& environment) {
  using enum Entry::Kind;
  const std::string& prefix = environment.prefix;
  const std::string certificates = std::string("/") + kCertificates;
  return {
      {"usr/lib/locale/C.utf8",
       {kCopy, environment.sysroot() + "/usr/lib64/locale/C.utf8"}},
      {"usr/share/zoneinfo", {kCopy, prefix + "/share/zoneinfo"}},

      {kCertificates, {kCopy, prefix + "/ssl/cacert.pem"}},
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
}

Tree SystemTree(const Environment& environment,
                const std::vector<std::string>& libraries) {
  using enum Entry::Kind;
  const std::string folder = kSystemLibraries;
  Tree tree = SystemFiles(environment);
  // The image gets all of glibc, since that loads some of its parts only when
  // they are called for.
  tree["lib64"] = {kLink, folder};
  tree[folder] = {kCopy, environment.sysroot() + "/lib64"};
  tree[folder + "/gconv"] = {kCopy, environment.sysroot() + "/usr/lib64/gconv"};
  for (const std::string& name : libraries) {
    tree[folder + "/" + name] = {kCopy, environment.libraries() + "/" + name};
  }
  return tree;
}

}  // namespace penstock::image
