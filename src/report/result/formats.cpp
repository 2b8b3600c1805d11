#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"
#include "report/common/format_table.hpp"
#include "report/result/fields.hpp"
#include "report/result/renderers.hpp"

namespace profgate {
namespace {

struct ResultFormat {
  std::string_view name;
  report::ResultRenderer* render;
  bool full_detail = false;
};

constexpr std::array result_formats{
    ResultFormat{"text", report::result_text},
    ResultFormat{"markdown", report::result_markdown},
    ResultFormat{"junit", report::result_junit},
    ResultFormat{"json", report::result_json, true},
    ResultFormat{"html", report::result_html, true},
    ResultFormat{"sarif", report::result_sarif},
    ResultFormat{"github", report::result_github},
    ResultFormat{"gitlab", report::result_gitlab},
    ResultFormat{"bencher", report::result_bencher},
    ResultFormat{"benchmark-action", report::result_benchmark_action},
};

// NOLINTBEGIN(misc-no-recursion): a finding lists findings, no deeper than the JSON parser allows
struct TextCleaner {
  template <class Field>
  void operator()(std::string_view name, Field& field) const {
    if constexpr (std::same_as<Field, std::string>) {
      if (std::ranges::any_of(field, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
        field = valid_utf8(field);
      }
    } else if constexpr (std::ranges::range<Field>) {
      for (auto& item : field) {
        (*this)(name, item);
      }
    } else if constexpr (report::Optional<Field>) {
      if (field) {
        (*this)(name, *field);
      }
    } else if constexpr (std::is_class_v<Field>) {
      report::visit_fields(*this, field);
    }
  }
  template <class Field>
  void operator()(std::string_view name, Field& field, const std::type_identity_t<Field>& /*null*/) const {
    (*this)(name, field);
  }
  void added(std::string_view name, auto& text) const { (*this)(name, text); }
  void if_any(std::string_view name, auto& field) const { (*this)(name, field); }
  void absent(std::string_view /*name*/) const {}
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<std::string_view> result_format_names() { return report::format_names(result_formats); }

bool shows_full_detail(std::string_view format) {
  return report::find_format(result_formats, format).full_detail;
}

void drop_invalid_text(Result& result) { TextCleaner()("", result); }

std::string render_result(const Result& result, std::string_view format, const RenderOptions& options) {
  return report::find_format(result_formats, format).render(result, options);
}

}  // namespace profgate
