#include "penstock/sdk/pipeline.h"

#include <string>

#include "announce.h"
#include "count_words.h"

void WordCount(penstock::Pipeline& p) {
  auto text = p.Input<std::string>("text", "water finds its level");
  auto words = p.Add(CountWords{.text = text});
  p.If(words.count() > 0, [&] { p.Add(Announce{.count = words.count()}); });
  p.Output("words", words.count());
}
PENSTOCK_PIPELINE("word-count", WordCount);
