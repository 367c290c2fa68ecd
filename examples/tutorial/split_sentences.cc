#include <sstream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "split_sentences.body.h"

absl::Status RunSplitSentences(const SplitSentencesArgs& in,
                               SplitSentencesResults& out) {
  std::istringstream text(in.text);
  std::vector<std::string> sentences;
  for (std::string sentence; std::getline(text >> std::ws, sentence, '.');) {
    sentences.push_back(sentence);
  }
  out.sentences = sentences;
  return absl::OkStatus();
}
