// The command of CMake's penstock_image. Its arguments are KEY=VALUE, as
// PenstockImage.cmake gives them. The key of a component's program is "bin/"
// and the component's name.

#include <openssl/x509.h>

#include <cstddef>
#include <iostream>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "penstock/tools/image/machine_image.h"

int main(int argc, char** argv) {
  std::map<std::string, std::string> values;
  std::map<std::string, std::string> programs;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const size_t sign = word.find('=');
    const std::string key = word.substr(0, sign);
    std::string& value =
        key.starts_with("bin/") ? programs[key.substr(4)] : values[key];
    value = word.substr(sign + 1);
  }
  if (programs.empty() || values["out"].empty()) {
    std::cerr << "This program serves penstock_image.\n";
    return 2;
  }
  const absl::Status status = penstock::image::WriteMachineImage(
      {.programs = programs,
       .repository = values["repository"],
       .base = values["base"],
       .build_folder = values["build"],
       .out = values["out"]},
      // This program loads the same OpenSSL as components do.
      {.prefix = values["prefix"],
       .patchelf = values["patchelf"],
       .openssl_folder = X509_get_default_cert_area()});
  if (status.ok()) return 0;
  std::cerr << "error: " << status.message() << '\n';
  return 1;
}
