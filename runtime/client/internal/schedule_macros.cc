#include "penstock/runtime/client/internal/schedule_macros.h"

#include <algorithm>
#include <cstddef>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

// These are expressions for seconds since 1970. Argo splits a label's name at
// its dots.
constexpr std::string_view kScheduledSeconds =
    "workflow.labels.scheduledworkflows.kubeflow['org/workflowEpoch']";
constexpr std::string_view kCreatedSeconds = "workflow.creationTimestamp.s";

// The text of a format passes through an expression and through JSON.
bool IsPlainInFormat(char c) {
  return absl::ascii_isprint(c) &&
         std::string_view(R"("'\<>&{})").find(c) == std::string_view::npos;
}

absl::Status CheckFormat(std::string_view format) {
  if (std::ranges::all_of(format, IsPlainInFormat)) return absl::OkStatus();
  return penstock::internal::Invalid(
      "the time format ", Quoted(format),
      " must be ASCII with no quote, backslash, brace, '<', '>' or '&'; put "
      "such text outside the macro");
}

// `layout` is in Go's form, such as 2006-01-02.
std::string TimeInLayout(std::string_view seconds, std::string_view layout) {
  return absl::StrCat("{{=sprig.dateInZone('", layout, "', asInt(", seconds,
                      "), 'UTC')}}");
}

absl::StatusOr<std::string> TimeInStrftime(std::string_view seconds,
                                           std::string_view format) {
  const std::map<char, std::string_view> layouts = {
      {'Y', "2006"}, {'y', "06"},         {'m', "01"},       {'d', "02"},
      {'H', "15"},   {'I', "03"},         {'M', "04"},       {'S', "05"},
      {'j', "002"},  {'b', "Jan"},        {'B', "January"},  {'a', "Mon"},
      {'p', "PM"},   {'F', "2006-01-02"}, {'T', "15:04:05"}, {'A', "Monday"},
      {'Z', "MST"},  {'z', "-0700"}};
  std::string result;
  for (std::size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') {
      result += format[i];
      continue;
    }
    const char letter = ++i < format.size() ? format[i] : '\0';
    if (letter == '%') {
      result += '%';
    } else if (letter == 's') {
      absl::StrAppend(&result, "{{=", seconds, "}}");
    } else if (layouts.contains(letter)) {
      result += TimeInLayout(seconds, layouts.at(letter));
    } else {
      return penstock::internal::Invalid(
          "the time format ", Quoted(format), " has ",
          Quoted(format.substr(i - 1, 2)), ", which a schedule cannot fill in");
    }
  }
  return result;
}

// Returns `macro` itself if the server would not know it either.
absl::StatusOr<std::string> ForArgo(std::string_view macro) {
  if (macro == "[[RunUUID]]") return "{{workflow.uid}}";
  if (macro == "[[Index]]") {
    return "{{workflow.labels.scheduledworkflows.kubeflow.org/workflowIndex}}";
  }
  static const LazyRE2 kLayout = {R"(\[\[(Scheduled|Current)Time(\..*)?\]\])"};
  static const LazyRE2 kStrftime = {
      R"(\{\{\$\.(scheduled|current)Time\.strftime\('(.*)'\)\}\})"};
  std::string_view which;
  std::string_view format;
  if (RE2::FullMatch(macro, *kLayout, &which, &format)) {
    if (!absl::ConsumePrefix(&format, ".")) format = "20060102150405";
    PENSTOCK_RETURN_IF_ERROR(CheckFormat(format));
    return TimeInLayout(
        which == "Scheduled" ? kScheduledSeconds : kCreatedSeconds, format);
  }
  if (RE2::FullMatch(macro, *kStrftime, &which, &format)) {
    return TimeInStrftime(
        which == "scheduled" ? kScheduledSeconds : kCreatedSeconds, format);
  }
  return std::string(macro);
}

}  // namespace

absl::StatusOr<std::string> WithMacrosForArgo(std::string_view text) {
  static const LazyRE2 kNext = {R"(((?s:.)*?)(\[\[.*?\]\]|\{\{\$\..*?\}\}))"};
  std::string result;
  std::string_view before;
  std::string_view macro;
  while (RE2::Consume(&text, *kNext, &before, &macro)) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string replacement, ForArgo(macro));
    absl::StrAppend(&result, before, replacement);
  }
  return absl::StrCat(result, text);
}

}  // namespace penstock::client::internal
