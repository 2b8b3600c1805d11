// Gives the places in counted code their functions, files and lines in a profile.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <span>
#include <tuple>

#include "counter/profile/object_code.hpp"
#include "profgate/model/profile.hpp"

namespace profgate::counter {

struct ProfileLine {
  FunctionId function;
  StringId file;
  std::uint32_t line;
};

/// One object's names as the profile has them, which it adds as they are asked for.
class ObjectPlaces {
 public:
  using FunctionIds = boost::unordered_flat_map<std::tuple<StringId, StringId, StringId>, FunctionId>;

  /// The profile and the ids, which all objects share, must outlive this.
  ObjectPlaces(std::shared_ptr<ObjectCode> code, std::string_view path, Profile& profile, FunctionIds& ids);

  /// Every address must be noted before look_up(), and looked up before it is asked about.
  void note(std::uint64_t address) {
    if (code_->has_sources()) {
      addresses_.push_back(address);
    }
  }
  void look_up();

  [[nodiscard]] ObjectCode& code() const { return *code_; }
  [[nodiscard]] FrameId frame_at(std::uint64_t address) const {
    return code_->sources().place(address).frame;
  }
  /// The function whose symbol holds the address.
  [[nodiscard]] FunctionId holder_of(std::uint64_t address);
  /// In the innermost source function.
  [[nodiscard]] ProfileLine line_at(std::uint64_t address);
  /// The innermost function that is not inlined from a system header.
  [[nodiscard]] FunctionId asker_at(std::uint64_t address);
  /// Of an inlined frame that line_at() has met, or one of its parents.
  [[nodiscard]] FunctionId function_of(FrameId frame);
  [[nodiscard]] ProfileLine call_of(FrameId frame);

 private:
  [[nodiscard]] FunctionId find_function(const Function& function);
  [[nodiscard]] StringId source_text(StringId id);

  std::shared_ptr<ObjectCode> code_;
  Profile* profile_;
  FunctionIds* ids_;
  StringId path_;
  std::vector<std::uint64_t> addresses_;
  boost::unordered_flat_map<std::uint32_t, FunctionId> holders_;
  boost::unordered_flat_map<FrameId, FunctionId> frames_;
  boost::unordered_flat_map<StringId, StringId> texts_;
};

}  // namespace profgate::counter
