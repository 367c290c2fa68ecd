// The actions of penstock_image. The arguments are the name of one and the JSON
// file that //codegen:image.bzl writes for it.

#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/json.h"
#include "penstock/tools/image/base.h"
#include "penstock/tools/image/layout.h"
#include "penstock/tools/image/libraries.h"
#include "penstock/tools/image/oci.h"
#include "penstock/tools/image/records.h"
#include "penstock/tools/image/system.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {
namespace {

std::vector<std::string> Strings(const Json& list) {
  std::vector<std::string> strings;
  for (const Json& item : list.list()) strings.push_back(item.string());
  return strings;
}

absl::StatusOr<Environment> EnvironmentOf(const Dict& request) {
  PENSTOCK_ASSIGN_OR_RETURN(const Dict fields,
                            ReadObject(request.at("environment").string()));
  return Environment{fields.at("prefix").string()};
}

absl::Status ListLibraries(const Dict& request) {
  PENSTOCK_ASSIGN_OR_RETURN(const Environment environment,
                            EnvironmentOf(request));
  const std::string& out = request.at("out").string();
  std::set<std::string> all;
  for (const std::string& program : Strings(request.at("programs"))) {
    PENSTOCK_ASSIGN_OR_RETURN(
        std::set<std::string> names,
        LibrariesOf(program, environment, Strings(request.at("shipped"))));
    all.merge(names);
  }
  return WriteObject(out, {{"names", List(all.begin(), all.end())}});
}

absl::Status WriteSurvey(const Dict& request) {
  PENSTOCK_ASSIGN_OR_RETURN(const Environment environment,
                            EnvironmentOf(request));
  PENSTOCK_ASSIGN_OR_RETURN(const StoredImage base,
                            ReadImage(request.at("base").string()));
  PENSTOCK_ASSIGN_OR_RETURN(const Survey survey, SurveyBase(base, environment));
  return SaveSurvey(survey, request.at("out").string());
}

absl::Status AdaptProgram(const Dict& request) {
  PENSTOCK_ASSIGN_OR_RETURN(const Environment environment,
                            EnvironmentOf(request));
  PENSTOCK_ASSIGN_OR_RETURN(const Survey survey,
                            LoadSurvey(request.at("survey").string()));
  return AdaptToBase(survey, environment, request.at("program").string(),
                     request.at("out").string());
}

absl::Status Pack(const Tree& tree, const Dict& request) {
  PENSTOCK_ASSIGN_OR_RETURN(const Layer layer,
                            WriteLayer(tree, request.at("layer").string()));
  return SaveDigests(layer, request.at("digests").string());
}

absl::Status PackLibraries(const Dict& request) {
  PENSTOCK_ASSIGN_OR_RETURN(const Environment environment,
                            EnvironmentOf(request));
  PENSTOCK_ASSIGN_OR_RETURN(const Dict list,
                            ReadObject(request.at("list").string()));
  const std::vector<std::string> names = Strings(list.at("names"));
  if (!request.contains("survey")) {
    return Pack(SystemTree(environment, names), request);
  }
  PENSTOCK_ASSIGN_OR_RETURN(const Survey survey,
                            LoadSurvey(request.at("survey").string()));
  return Pack(TreeOnBase(survey, environment, names), request);
}

absl::Status PackFiles(const Dict& request) {
  Tree tree;
  for (const auto& [path, source] : request.at("files").dict()) {
    tree[path] = {Entry::Kind::kCopy, source.string()};
  }
  return Pack(tree, request);
}

absl::Status Assemble(const Dict& request) {
  std::vector<Layer> layers;
  for (const Json& files : request.at("layers").list()) {
    PENSTOCK_ASSIGN_OR_RETURN(const Layer layer,
                              LoadLayer(files.dict().at("layer").string(),
                                        files.dict().at("digests").string()));
    layers.push_back(layer);
  }
  std::optional<StoredImage> base;
  if (request.contains("base")) {
    PENSTOCK_ASSIGN_OR_RETURN(base, ReadImage(request.at("base").string()));
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string reference,
      WriteImage(request.at("repository").string(), layers,
                 request.at("archive").string(), base ? &*base : nullptr));
  return internal::ReplaceFile(request.at("reference").string(),
                               reference + "\n");
}

}  // namespace
}  // namespace penstock::image

int main(int argc, char** argv) {
  namespace image = penstock::image;
  const std::map<std::string, absl::Status (*)(const penstock::Dict&)> actions =
      {{"list", image::ListLibraries}, {"survey", image::WriteSurvey},
       {"adapt", image::AdaptProgram}, {"libraries", image::PackLibraries},
       {"programs", image::PackFiles}, {"archive", image::Assemble}};
  if (argc != 3 || !actions.contains(argv[1])) {
    std::cerr << "This program serves penstock_image.\n";
    return 2;
  }
  const absl::StatusOr<penstock::Dict> request = image::ReadObject(argv[2]);
  const absl::Status status =
      request.ok() ? actions.at(argv[1])(*request) : request.status();
  if (status.ok()) return 0;
  std::cerr << "error: " << status.message() << '\n';
  return 1;
}
