#include <curl/curl.h>
#include <iconv.h>
#include <netdb.h>
#include <openssl/x509.h>

#include <cstddef>
#include <fstream>
#include <locale>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include PROBE_BODY_HEADER

const char* Greeting();

namespace {

std::string Decode(const char* encoding, std::string bytes) {
  iconv_t decoder = iconv_open("UTF-8", encoding);
  if (decoder == reinterpret_cast<iconv_t>(-1)) return "no decoder";
  char text[16] = {};
  char* in = bytes.data();
  char* out = text;
  size_t in_left = bytes.size();
  size_t out_left = sizeof text - 1;
  iconv(decoder, &in, &in_left, &out, &out_left);
  iconv_close(decoder);
  return text;
}

// Loads what each library would by default, and connects to nothing.
int Certificates(const char* file) {
  X509_STORE* store = X509_STORE_new();
  X509_STORE_load_file(store, file);
  const int count = sk_X509_OBJECT_num(X509_STORE_get0_objects(store));
  X509_STORE_free(store);
  return count;
}

int CertificatesOfCurl() {
  CURL* curl = curl_easy_init();
  char* file = nullptr;
  curl_easy_getinfo(curl, CURLINFO_CAINFO, &file);
  const int count = Certificates(file);
  curl_easy_cleanup(curl);
  return count;
}

}  // namespace

absl::Status RunSystemProbe(const SystemProbeArgs&, SystemProbeResults& out) {
  std::string note;
  std::getline(std::ifstream("/penstock/bin/probe.runfiles/penstock/tests/"
                             "conformance/image/note.txt"),
               note);
  absl::TimeZone tokyo;
  absl::LoadTimeZone("Asia/Tokyo", &tokyo);
  out.found =
      nlohmann::json{{"edition", EDITION},
                     {"library", Greeting()},
                     {"data", note},
                     {"decoded", Decode("windows-1252", "\x80") +
                                     Decode("EUC-JP", "\xa4\xa2")},
                     {"locale", std::locale("C.UTF-8").name()},
                     {"offset", tokyo.At(absl::UnixEpoch()).offset},
                     {"resolves", gethostbyname("localhost") != nullptr},
                     {"tmp", std::ofstream("/tmp/file").good()},
                     {"curl", CertificatesOfCurl()},
                     {"openssl", Certificates(X509_get_default_cert_file())}};
  return absl::OkStatus();
}
