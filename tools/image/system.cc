#include "penstock/tools/image/system.h"

#include <string>
#include <vector>

namespace penstock::image {

Tree SystemFiles(const Environment& environment) {
  using enum Entry::Kind;
  const std::string& prefix = environment.prefix;
  const std::string certificates = std::string("/") + kCertificates;
  const std::string openssl = environment.openssl_folder.substr(1);
  Tree tree = {
      {"usr/share/zoneinfo", {kCopy, prefix + "/share/zoneinfo"}},

      {kCertificates, {kCopy, prefix + "/ssl/cacert.pem"}},
      // These two paths are compiled into libcurl and OpenSSL.
      {openssl + "/cacert.pem", {kLink, certificates}},
      {openssl + "/cert.pem", {kLink, certificates}},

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
  if (!environment.glibc.locale.empty()) {
    tree["usr/lib/locale/C.utf8"] = {kCopy, environment.glibc.locale};
  }
  return tree;
}

Tree GlibcTree(const Glibc& glibc, const std::string& folder) {
  using enum Entry::Kind;
  Tree tree;
  if (glibc.files.empty()) tree[folder] = {kCopy, glibc.folder};
  for (const std::string& name : glibc.files) {
    tree[folder + "/" + name] = {kCopy, glibc.folder + "/" + name};
  }
  if (!glibc.encodings.empty()) {
    tree[glibc.encodings_in_image] = {kCopy, glibc.encodings};
  }
  return tree;
}

Tree SystemTree(const Environment& environment,
                const std::vector<std::string>& libraries) {
  using enum Entry::Kind;
  const std::string folder = kSystemLibraries;
  Tree tree = SystemFiles(environment);
  tree["lib64"] = {kLink, folder};
  tree.merge(GlibcTree(environment.glibc, folder));
  for (const std::string& name : libraries) {
    tree[folder + "/" + name] = {kCopy, environment.libraries() + "/" + name};
  }
  return tree;
}

}  // namespace penstock::image
