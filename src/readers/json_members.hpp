#pragma once

#include <boost/json/value.hpp>

#include <optional>
#include <string_view>

namespace profgate::readers {

/// The members of a JSON object; any other value has none. A member of another type counts as absent.
class JsonMembers {
 public:
  explicit JsonMembers(const boost::json::value& value) : object_(value.if_object()) {}

  [[nodiscard]] JsonMembers object(std::string_view key) const { return JsonMembers(find(key)); }
  /// Null if absent.
  [[nodiscard]] const boost::json::array* array(std::string_view key) const { return find(key).if_array(); }
  /// Empty if absent.
  [[nodiscard]] std::string_view text(std::string_view key) const {
    const boost::json::string* found = find(key).if_string();
    return found ? std::string_view(*found) : std::string_view();
  }
  [[nodiscard]] std::optional<double> number(std::string_view key) const {
    const boost::json::value& found = find(key);
    return found.is_number() ? std::optional(found.to_number<double>()) : std::nullopt;
  }
  [[nodiscard]] bool is_true(std::string_view key) const {
    const bool* found = find(key).if_bool();
    return found != nullptr && *found;
  }

 private:
  [[nodiscard]] const boost::json::value& find(std::string_view key) const {
    static const boost::json::value absent;
    const boost::json::value* found = object_ ? object_->if_contains(key) : nullptr;
    return found ? *found : absent;
  }

  const boost::json::object* object_;
};

}  // namespace profgate::readers
