#include "counter/profile/places.hpp"

#include <algorithm>

namespace profgate::counter {

ObjectPlaces::ObjectPlaces(std::shared_ptr<ObjectCode> code, std::string_view path, Profile& profile,
                           FunctionIds& ids)
    : code_(std::move(code)), profile_(&profile), ids_(&ids), path_(profile.strings.intern(path)) {}

void ObjectPlaces::look_up() {
  std::ranges::stable_sort(addresses_);  // It is the quicker on long stretches that are in order.
  code_->look_up(addresses_);
  addresses_ = {};
}

FunctionId ObjectPlaces::find_function(const Function& function) {
  const auto [entry, is_new] = ids_->try_emplace({function.symbol, function.file, function.object});
  return is_new ? entry->second = profile_->add_function(function) : entry->second;
}

StringId ObjectPlaces::source_text(StringId id) {
  const auto [entry, is_new] = texts_.try_emplace(id);
  return is_new ? entry->second = profile_->strings.intern(code_->sources().strings().text(id))
                : entry->second;
}

FunctionId ObjectPlaces::holder_of(std::uint64_t address) {
  const std::uint32_t index = code_->place(address).function;
  const auto [entry, is_new] = holders_.try_emplace(index);
  if (is_new) {
    const auto own = [&](StringId id) { return profile_->strings.intern(code_->strings().text(id)); };
    const SourceFunction& held = code_->functions()[index];
    const SourceLine start =
        held.frame == no_frame ? SourceLine{} : code_->sources().function(held.frame).start;
    entry->second = find_function({own(held.symbol),
                                   start.file == StringId::empty ? own(held.file) : source_text(start.file),
                                   path_, start.line});
    for (const StringId alias : held.aliases) {
      profile_->aliases.push_back({entry->second, own(alias)});
    }
  }
  return entry->second;
}

FunctionId ObjectPlaces::function_of(FrameId frame) {
  const auto [entry, is_new] = frames_.try_emplace(frame);
  if (is_new) {
    const DeclaredFunction& declared = code_->sources().function(frame);
    entry->second = find_function(
        {source_text(declared.symbol), source_text(declared.start.file), path_, declared.start.line});
  }
  return entry->second;
}

ProfileLine ObjectPlaces::line_at(std::uint64_t address) {
  const SourceMap& sources = code_->sources();
  const auto [source, frame] = sources.place(address);
  const FunctionId holder = holder_of(address);
  frames_.try_emplace(sources.outermost(frame), holder);
  return {sources.is_inlined(frame) ? function_of(frame) : holder, source_text(source.file), source.line};
}

FunctionId ObjectPlaces::asker_at(std::uint64_t address) {
  const SourceMap& sources = code_->sources();
  const FrameId frame = frame_at(address);
  const FunctionId innermost = line_at(address).function;
  return sources.is_inlined(frame) && sources.function(frame).is_system ? call_of(frame).function : innermost;
}

ProfileLine ObjectPlaces::call_of(FrameId frame) {
  const Frame& inlined = code_->sources().frame(frame);
  return {function_of(inlined.parent), source_text(inlined.call.file), inlined.call.line};
}

}  // namespace profgate::counter
