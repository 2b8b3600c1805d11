// The whole result as JSON, from which `profgate report` can render any other format.
#include <ranges>

#include "report/common/json_writer.hpp"
#include "report/result/fields.hpp"
#include "report/result/renderers.hpp"

namespace profgate::report {
namespace {

// NOLINTBEGIN(misc-no-recursion): a finding lists findings, no deeper than the JSON parser allows
struct FieldWriter {
  JsonWriter& json;

  void operator()(std::string_view name, const auto& field) const {
    json.key(name);
    write(field);
  }
  template <class Field>
  void operator()(std::string_view name, const Field& field, const std::type_identity_t<Field>& null) const {
    field == null ? absent(name) : (*this)(name, field);
  }
  void added(std::string_view name, const std::string& text) const { json.known(name, text); }
  template <class Field>
  void if_any(std::string_view name, const Field& field) const {
    bool is_set = false;
    if constexpr (std::ranges::range<Field>) {
      is_set = !field.empty();
    } else {
      is_set = static_cast<bool>(field);
    }
    if (is_set) {
      (*this)(name, field);
    }
  }
  void absent(std::string_view name) const { json.member(name, nullptr); }

  template <class Field>
  void write(const Field& field) const {
    if constexpr (std::is_arithmetic_v<Field> || Is<Field, std::string>) {
      json.value(field);
    } else if constexpr (std::is_enum_v<Field>) {
      json.value(name_of(field));
    } else if constexpr (Optional<Field>) {
      field ? write(*field) : json.value(nullptr);
    } else if constexpr (std::ranges::range<Field>) {
      json.array([&] {
        for (const auto& item : field) {
          write(item);
        }
      });
    } else if constexpr (Is<Field, Finding> || Is<Field, WorkloadResult> || Is<Field, Breakdown>) {
      json.object([&] { visit_fields(*this, field); });
    } else {
      json.flat_object([&] { visit_fields(*this, field); });
    }
  }
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string result_json(const Result& result, const RenderOptions& /*options*/) {
  JsonWriter json;
  const FieldWriter writer{json};
  json.object([&] {
    json.member("schema", result_schema);
    visit_fields(writer, result);
  });
  return std::move(json).finish();
}

}  // namespace profgate::report
