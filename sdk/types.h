// The types of a pipeline's values: as C++ types, and as data.
//
// A parameter is a std::string, int64_t, double, bool, Dict, Json, a struct or
// an enum that a spec declares, or a std::vector of parameters. An artifact is
// one of the types below, and a list of artifacts is a std::vector of one.

#ifndef PENSTOCK_SDK_TYPES_H_
#define PENSTOCK_SDK_TYPES_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "penstock/sdk/json.h"

namespace penstock {

// A string literal as a template argument.
template <size_t N>
struct SchemaTitle {
  constexpr SchemaTitle(const char (&literal)[N]) {
    for (size_t i = 0; i < N; ++i) text[i] = literal[i];
  }
  char text[N] = {};
};

// An artifact type by its schema, such as CustomArtifact<"google.VertexModel">.
template <SchemaTitle Title>
struct CustomArtifact {
  static constexpr std::string_view kSchemaTitle = Title.text;
};

// Artifact converts to and from every other artifact type.
struct Artifact : CustomArtifact<"system.Artifact"> {};
struct Dataset : CustomArtifact<"system.Dataset"> {};
struct Model : CustomArtifact<"system.Model"> {};
struct Metrics : CustomArtifact<"system.Metrics"> {};
struct ClassificationMetrics : CustomArtifact<"system.ClassificationMetrics"> {
};
struct SlicedClassificationMetrics
    : CustomArtifact<"system.SlicedClassificationMetrics"> {};
struct Html : CustomArtifact<"system.HTML"> {};
struct Markdown : CustomArtifact<"system.Markdown"> {};

// The type of a port that has none that Kubeflow knows. Such an input takes any
// value or file, and such an output becomes what its consumers need.
struct Open {};

// The type of FinalStatus().
struct TaskFinalStatus {};

// See declared_type.h.
struct DeclaredType;

// A type as data.
struct Type {
  enum class Kind {
    kJson,  // A parameter of unknown type.
    kString,
    kInteger,
    kDouble,
    kBoolean,
    kList,
    kDict,
    kOpen,
    kArtifact,
    kArtifactList,
    kFinalStatus,
    kTaskConfig,  // An input that the cluster fills.
  };

  Kind kind = Kind::kJson;
  // The kind of a kList's items.
  Kind item = Kind::kJson;
  // The schema title of artifacts. For an open type, or a list of them, the
  // name that the spec gave it, such as "GCSPath", if any.
  std::string name;
  // The schema version of artifacts; empty means 0.0.1.
  std::string version;
  // The struct that a kDict is, the enum that a kString is, or either of them
  // for the items of a kList. It is null for any other type.
  std::shared_ptr<const DeclaredType> declared = nullptr;

  bool is_artifact() const {
    return kind == Kind::kArtifact || kind == Kind::kArtifactList;
  }
  // Whether it is one of the kinds from kJson to kDict.
  bool is_parameter() const { return kind <= Kind::kDict; }

  // In the words of a component spec, such as "List[Float]" or "Dataset".
  std::string ToString() const;
  bool operator==(const Type& other) const;
};

namespace internal {

Type TypeOfConstant(const Json& constant);
Type ItemType(const Type& list);
// A list of artifact lists is one flat list.
Type ListType(const Type& item);

// The rule of kConverts below, for types that only the compiler knows. It also
// lets a dict be a struct and a string an enum, since C++ cannot name the types
// of a component that is loaded at run time.
bool Assignable(const Type& from, const Type& to);
// Whether a parameter of `type` can have the value `constant`.
bool Holds(const Type& type, const Json& constant);

// Generated code specializes this for each struct and enum, with a Get() that
// returns the type as data. A struct also has Record(), for its expression.
template <typename T>
struct Declared {};

template <typename T>
concept DeclaredInSpec = requires { Declared<T>::Get(); };
template <typename T>
concept SpecEnum = std::is_enum_v<T> && DeclaredInSpec<T>;
template <typename T>
concept SpecStruct = std::is_class_v<T> && DeclaredInSpec<T>;

template <typename T>
concept ArtifactType = requires { T::kSchemaTitle; };

template <typename T>
inline constexpr bool kIsList = false;
template <typename T>
inline constexpr bool kIsList<std::vector<T>> = true;

template <typename T>
concept ArtifactList = kIsList<T> && ArtifactType<typename T::value_type>;

template <typename T>
concept Number = std::same_as<T, int64_t> || std::same_as<T, double>;

template <typename T>
concept Scalar =
    Number<T> || std::same_as<T, std::string> || std::same_as<T, bool>;

template <typename T>
concept Unknown = std::same_as<T, Json> || std::same_as<T, Open>;

template <typename T>
inline constexpr bool kIsParameter = Scalar<T> || std::same_as<T, Dict> ||
                                     std::same_as<T, Json> || DeclaredInSpec<T>;
template <typename T>
inline constexpr bool kIsParameter<std::vector<T>> =
    kIsParameter<T> || std::same_as<T, Open>;

template <typename T>
concept ValueType = kIsParameter<T> || ArtifactType<T> || ArtifactList<T> ||
                    std::same_as<T, Open> || std::same_as<T, TaskFinalStatus>;

// Whether a Value<From> is also a Value<To>.
template <typename From, typename To>
inline constexpr bool kConverts =
    std::same_as<From, To> ||
    (std::same_as<From, int64_t> && std::same_as<To, double>) ||
    (std::same_as<To, std::string> && SpecEnum<From>) ||
    (std::same_as<To, Dict> && SpecStruct<From>) ||
    (std::same_as<From, Json> && kIsParameter<To>) ||
    (std::same_as<To, Json> && kIsParameter<From>) ||
    (std::same_as<From, Open> && (kIsParameter<To> || ArtifactType<To>)) ||
    (std::same_as<To, Open> && (kIsParameter<From> || ArtifactType<From>)) ||
    (std::same_as<From, Artifact> && ArtifactType<To>) ||
    (std::same_as<To, Artifact> && ArtifactType<From>);
template <typename From, typename To>
inline constexpr bool kConverts<std::vector<From>, std::vector<To>> =
    kConverts<From, To>;

template <typename T>
Type TypeOf() {
  using Kind = Type::Kind;
  if constexpr (ArtifactType<T>) {
    return {.kind = Kind::kArtifact, .name = std::string(T::kSchemaTitle)};
  } else if constexpr (DeclaredInSpec<T>) {
    return Declared<T>::Get();
  } else if constexpr (kIsList<T>) {
    return ListType(TypeOf<typename T::value_type>());
  } else {
    return {.kind = std::same_as<T, std::string>       ? Kind::kString
                    : std::same_as<T, int64_t>         ? Kind::kInteger
                    : std::same_as<T, double>          ? Kind::kDouble
                    : std::same_as<T, bool>            ? Kind::kBoolean
                    : std::same_as<T, Dict>            ? Kind::kDict
                    : std::same_as<T, Open>            ? Kind::kOpen
                    : std::same_as<T, TaskFinalStatus> ? Kind::kFinalStatus
                                                       : Kind::kJson};
  }
}

}  // namespace internal
}  // namespace penstock

#endif  // PENSTOCK_SDK_TYPES_H_
