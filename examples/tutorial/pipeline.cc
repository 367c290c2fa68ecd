#include "penstock/sdk/pipeline.h"

#include <string>

#include "announce.h"
#include "count_words.h"
#include "split_sentences.h"

void WordCount(penstock::Pipeline& p) {
  auto text = p.Input<std::string>("text", "water finds its level");
  auto split = p.Add(SplitSentences{.text = text});
  p.Output("sentences", split.sentences());

  auto counts = p.ParallelFor(split.sentences(), [&](auto sentence) {
    auto words = p.Add(CountWords{.text = sentence}).Retry(1);
    p.If(words.count() > 3, [&] { p.Add(Announce{.count = words.count()}); });
    return words.count();
  });
  p.Output("words", counts);
}
PENSTOCK_PIPELINE("word-count", WordCount);
