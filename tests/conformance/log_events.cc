// Logs what test_tensorboard.py expects TensorBoard to serve.

#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/writer.h"

namespace {

namespace tb = penstock::tensorboard;

absl::Status Scalars(const std::string& folder) {
  tb::Writer writer(folder + "/writer");
  for (int step = 0; step < 10000; ++step) {
    writer.Scalar("train/loss", step, step / 4.0);
  }
  int step = 0;
  for (const double value : {0.0, std::nan(""), HUGE_VAL, -1e300}) {
    writer.Scalar("odd values", step++, value);
  }
  writer.Scalar("損失 \"a\" & b", int64_t{1} << 40, 1);
  writer.Scalar(std::string(300, 'x'), -1, 2);
  writer.Layout(
      {{.title = "Training",
        .charts = {{.title = "All", .lines = {"train/.*", "acc"}},
                   {.title = "Band", .bands = {{"mean", "low", "high"}}}}}});
  for (step = 0; step < 3; ++step) {
    writer.Scalar("low", step, step - 1);
    writer.Scalar("mean", step, step);
    writer.Scalar("high", step, step + 1);
  }
  absl::Status status = writer.Flush();
  for (step = 0; step < 3; ++step) {
    status.Update(tb::LogScalar(folder + "/one-call", "accuracy", step, step));
  }
  return status;
}

void Histograms(tb::Writer& writer) {
  writer.Histogram("empty", 0, std::vector<double>());
  writer.Histogram("nan", 0, {std::nan("")});
  writer.Histogram("infinite", 0, {1, HUGE_VAL});
  writer.Histogram("huge", 0, {1e30});
  writer.Histogram("equal", 0, {5, 5});
  tb::Distribution many;
  const std::vector<float> chunk(1 << 12, 1);
  for (int i = 0; i < 1 << 12; ++i) many.Add(chunk);
  many.Add(1);
  writer.Histogram("many", 0, many);
  for (int step = 0; step < 5; ++step) {
    tb::Distribution cubes;
    for (int i = -500; i <= 500; ++i) cubes.Add(i * i * i * (step + 1));
    writer.Histogram("cubes", step, cubes);
  }
}

void Media(tb::Writer& writer, const std::string& photo) {
  for (int channels = 1; channels <= 4; ++channels) {
    std::vector<uint8_t> bytes(32 * 20 * channels);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 256;
    writer.Image(
        "pixels", channels,
        {.width = 32, .height = 20, .channels = channels, .bytes = bytes});
  }
  writer.EncodedImage("photo", 1, photo);
  const float samples[] = {0, 1, -1, 0.25, 7, std::nanf("")};
  writer.Audio("clip", 2,
               {.frames_per_second = 8000, .channels = 2, .samples = samples});
  writer.Text("plain", 3, "__init__ </pre> é &amp;\n```\n  # <b>x</b>");
  writer.Markdown("rich", 4, "**bold**");

  tb::Predictions predictions;
  for (int i = 0; i <= 64; ++i) predictions.Add(i % 3 == 0 || i > 50, i / 64.f);
  writer.PrCurve("spam", 5, predictions);
}

void Embeddings(tb::Writer& writer) {
  const float coordinates[] = {0.1, 2, 3, -4, 5e-9, 6, 7, 8, -9};
  const uint8_t shades[] = {10, 20, 30, 40, 50, 60};
  tb::Points points = {.dimensions = 3, .coordinates = coordinates};
  writer.Embedding("one", 1, points);  // Replaced by the next.
  points.columns.push_back({"word", {"a\tb", "", "é\n"}});
  writer.Embedding("one", 1, points);
  points.columns.push_back({"kind", {"x", "y", "z"}});
  for (int i = 0; i < 3; ++i) {
    points.thumbnails.push_back(
        {.width = 2, .height = 1, .channels = 1, .bytes = {shades + 2 * i, 2}});
  }
  writer.Embedding("two/\"é\"", 2, points);
}

absl::Status Trials(const std::string& folder) {
  tb::Writer a(folder + "/a");
  a.Hyperparameters(
      {{"height", 1.5}, {"loss", "l2"}, {"bias", false}, {"seed", UINT64_MAX}});
  a.Scalar("score", 1, 0.25);
  a.Scalar("score", 2, 0.5);
  a.EndSession();
  tb::Writer b(folder + "/b");
  b.Hyperparameters({{"weight", 0}, {"clip", HUGE_VAL}}, "repeats");
  b.Scalar("score", 1, 0.75);
  b.EndSession(tb::Outcome::kFailure);
  absl::Status status = a.Flush();
  status.Update(b.Flush());
  return status;
}

absl::Status Everything(const std::string& folder, const std::string& photo) {
  std::ostringstream bytes;
  bytes << std::ifstream(photo).rdbuf();
  tb::Writer writer(folder + "/kinds");
  Histograms(writer);
  Media(writer, bytes.str());
  Embeddings(writer);
  absl::Status status = writer.Flush();
  status.Update(Scalars(folder));
  status.Update(Trials(folder));
  return status;
}

// Logs `value` at every tenth step.
absl::Status Curve(const std::string& folder, const std::string& tag, int first,
                   int last, int value, bool resumes) {
  tb::WriterOptions options;
  if (resumes) options.resume_at_step = first;
  tb::Writer writer(folder, options);
  for (int step = first; step <= last; step += 10)
    writer.Scalar(tag, step, value);
  return writer.Flush();
}

// Logs the next step in both ways whenever a line comes on standard input.
absl::Status BothWays(const std::string& folder) {
  tb::Writer writer(folder);
  absl::Status status;
  std::string line;
  for (int step = 0; std::getline(std::cin, line); ++step) {
    writer.Scalar("writer", step, 1);
    status.Update(writer.Flush());
    status.Update(tb::LogScalar(folder, "call", step, 1));
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  absl::Status status = absl::InvalidArgumentError(
      "usage: log_events DIR [PHOTO] | start|resume DIR TAG FIRST LAST VALUE");
  if (words.size() == 1) {
    status = BothWays(words[0]);
  } else if (words.size() == 2) {
    status = Everything(words[0], words[1]);
  } else if (words.size() == 6) {
    status = Curve(words[1], words[2], std::stoi(words[3]), std::stoi(words[4]),
                   std::stoi(words[5]), words[0] == "resume");
  }
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
