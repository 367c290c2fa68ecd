#include "penstock/compiler/ir/document.h"

#include "google/protobuf/util/message_differencer.h"

namespace penstock::ir {

bool Document::operator==(const Document& other) const {
  using google::protobuf::util::MessageDifferencer;
  return MessageDifferencer::Equals(spec, other.spec) &&
         MessageDifferencer::Equals(deployment, other.deployment) &&
         MessageDifferencer::Equals(platform, other.platform);
}

}  // namespace penstock::ir
