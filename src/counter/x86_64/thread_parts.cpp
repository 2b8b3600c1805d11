#include "counter/x86_64/thread_parts.hpp"

namespace profgate::counter {

ThreadParts::ThreadParts(Tracee thread, Stops& stops, std::shared_ptr<Image> image, Part::Kind first)
    : thread_(thread), stops_(&stops), image_(std::move(image)), own_(open(first)) {
  ++image_->threads;
}

ThreadParts::OpenPart& ThreadParts::current() {
  if (is_binding()) {
    return *binding_;
  }
  return in_region_ ? *region_ : own_;
}

ThreadParts::OpenPart ThreadParts::open(Part::Kind kind) {
  return {.sheet = image_->space->take_sheet(thread_, *stops_), .tally = &image_->part(kind)};
}

void ThreadParts::close(OpenPart& part) {
  part.sheet.empty_into(*part.tally, image_->space->translation());
  image_->space->give_back(std::move(part.sheet));
}

void ThreadParts::depart(const Position& position) {
  sheet().depart(position, image_->space->translation(), *current().tally);
}

Tally& ThreadParts::part_to_follow() const {
  return image_->leading_region_runs && !has_reached_marker_ ? *image_->leading_region
                                                             : image_->part(Part::Kind::main);
}

void ThreadParts::catch_up() {
  const Translation& translation = image_->space->translation();
  const ThreadState state = own_.sheet.state();
  const std::vector<Frame> calls = own_.sheet.close_calls(translation);
  own_.sheet.empty_into(*own_.tally, translation);
  own_.tally = &part_to_follow();
  own_.sheet.inherit_calls(calls, translation);
  own_.sheet.state().take_lookup_from(state);
}

void ThreadParts::set_in_region(bool in_region) {
  if (region_ && in_region != in_region_) {
    const std::vector<Frame> calls = sheet().close_calls(image_->space->translation());
    in_region_ = in_region;
    sheet().inherit_calls(calls, image_->space->translation());
    if (image_->leading_region == region_->tally) {
      image_->leading_region_runs = in_region;
      ++image_->switches;
    }
  }
}

void ThreadParts::end_region() {
  if (!region_) {
    return;
  }
  if (image_->leading_region == region_->tally) {
    image_->leading_region = nullptr;
    image_->leading_region_runs = false;
  }
  close(*region_);
  region_.reset();
}

void ThreadParts::apply(Marker::Action action) {
  using Action = Marker::Action;
  has_reached_marker_ = true;
  if (is_behind()) {
    catch_up();
  }
  if (action == Action::begin || action == Action::end) {
    set_in_region(false);
    end_region();
  }
  if (action == Action::begin) {
    region_ = open(Part::Kind::region);
    image_->leading_region = image_->leading_region ? image_->leading_region : region_->tally;
  }
  set_in_region(action == Action::begin || action == Action::resume);
}

void ThreadParts::begin_binding() {
  if (!binding_) {
    binding_ = open(Part::Kind::startup);
  }
  binding_sites_.push_back(sheet().state().site);
}

void ThreadParts::end_binding() {
  ThreadState state = sheet().state();
  state.site = binding_sites_.back();
  binding_sites_.pop_back();
  sheet().state().take_lookup_from(state);
}

void ThreadParts::end() {
  close(own_);
  end_region();
  if (binding_) {
    close(*binding_);
  }
  ++image_->ended_threads;
}

}  // namespace profgate::counter
