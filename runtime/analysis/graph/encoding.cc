#include "penstock/runtime/analysis/graph/encoding.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/digest.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::Checksum;

// Writes as an Encoder does, but through a buffer of fixed size.
class PieceEncoder {
 public:
  explicit PieceEncoder(absl::FunctionRef<void(std::string_view)> take)
      : take_(take) {}

  template <Plain T>
  void Put(T value) {
    Append({reinterpret_cast<const char*>(&value), sizeof value});
  }
  void Put(std::string_view text) {
    Put<uint64_t>(text.size());
    Append(text);
  }
  void Append(std::string_view bytes) {
    const size_t used = used_;
    if (bytes.size() > buffer_.size() - used) [[unlikely]] {
      Flush();
      return take_(bytes);
    }
    std::ranges::copy(bytes, buffer_.data() + used);
    used_ = used + bytes.size();
  }
  void Flush() { take_({buffer_.data(), std::exchange(used_, 0)}); }

 private:
  absl::FunctionRef<void(std::string_view)> take_;
  size_t used_ = 0;
  std::array<char, 1 << 14> buffer_;
};

void PutValue(PieceEncoder& out, const Array& array, size_t index) {
  out.Put(!array.IsNull(index));
  if (array.IsNull(index)) return;
  if (array.type().kind == Kind::kNumber) {
    out.Put(array.numbers()[index]);
  } else if (array.type().kind == Kind::kText) {
    out.Put(array.Text(index));
  } else {
    out.Put(array.integers()[index]);
  }
}

void GetValue(Decoder& in, Array& array) {
  if (!in.Get<bool>()) {
    array.AddNull();
  } else if (array.type().kind == Kind::kNumber) {
    array.AddNumber(in.Get<double>());
  } else if (array.type().kind == Kind::kText) {
    array.AddText(in.GetText());
  } else {
    array.AddInteger(in.Get<int64_t>());
  }
}

}  // namespace

void Encoder::Put(Type type) {
  Put(type.kind);
  Put(type.list);
}

void Encoder::Put(const Frame& frame) {
  EncodeInPieces(frame, [this](std::string_view piece) { bytes_ += piece; });
}

void EncodeInPieces(const Frame& frame,
                    absl::FunctionRef<void(std::string_view)> take) {
  PieceEncoder out(take);
  out.Put<uint64_t>(frame.size());
  for (const Array& array : frame) {
    out.Append(Encode(array.name(), array.type(), uint64_t{array.rows()}));
    for (size_t row = 0, rows = array.rows(); row < rows; ++row) {
      if (array.type().list) {
        out.Put(!array.IsNullRow(row));
        if (array.IsNullRow(row)) continue;
        out.Put<uint64_t>(array.End(row) - array.Begin(row));
      }
      for (size_t i = array.Begin(row), end = array.End(row); i < end; ++i)
        PutValue(out, array, i);
    }
  }
  out.Flush();
}

size_t Decoder::GetCount(size_t bytes_each) {
  const auto count = Get<uint64_t>();
  if (count <= rest_.size() / bytes_each) return count;
  Fail();
  return 0;
}

Type Decoder::GetType() {
  const Type type = {Get<Kind>(), Get<bool>()};
  if (type.kind <= Kind::kTime) return type;
  Fail();
  return {};
}

Frame Decoder::GetFrame() {
  Frame frame;
  for (size_t arrays = GetCount(); arrays > 0 && ok(); --arrays) {
    const std::string_view name = GetText();
    Array& array = frame.emplace_back(std::string(name), GetType());
    for (size_t rows = GetCount(); rows > 0; --rows) {
      if (!array.type().list) {
        GetValue(*this, array);
      } else if (Get<bool>()) {
        for (size_t items = GetCount(); items > 0; --items)
          GetValue(*this, array);
        array.EndList();
      } else {
        array.AddNullList();
      }
    }
    if (array.rows() != frame[0].rows()) Fail();
  }
  return frame;
}

std::string Seal(const Format& format, std::string_view content) {
  std::string file = absl::StrCat(format.magic, Encode(format.version), content,
                                  Encode(uint64_t{0}));
  const size_t end = file.size() - sizeof(uint64_t);
  return std::move(file.replace(end, sizeof(uint64_t),
                                Encode(Checksum({file.data(), end}))));
}

uint32_t SealedVersion(const Format& format, std::string_view file) {
  return Decoder(file.substr(format.magic.size())).Get<uint32_t>();
}

absl::StatusOr<std::string_view> Unseal(const Format& format,
                                        std::string_view file) {
  if (!file.starts_with(format.magic)) {
    return absl::InvalidArgumentError(
        absl::StrCat("this is not a ", format.what));
  }
  const size_t begin = format.magic.size() + sizeof(uint32_t);
  const size_t end = file.size() - sizeof(uint64_t);
  if (file.size() < begin + sizeof(uint64_t) ||
      Decoder(file.substr(end)).Get<uint64_t>() !=
          Checksum(file.substr(0, end))) {
    return absl::DataLossError(
        absl::StrCat("the ", format.what,
                     " is damaged or cut short: its checksum is wrong"));
  }
  const uint32_t version = SealedVersion(format, file);
  if (version < format.oldest || version > format.version) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the ", format.what, " has format version ", version,
        ", and this release of Penstock reads version ", format.version));
  }
  return file.substr(begin, end - begin);
}

}  // namespace penstock::analysis::internal
