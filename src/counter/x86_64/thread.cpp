// Starts and ends a thread, and serves the requests with which its translated code stops.
#include "counter/x86_64/thread.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>

#include "counter/x86_64/draft.hpp"

namespace profgate::counter {

Thread::Thread(Tracee tracee, Stops& stops, std::shared_ptr<Image> image, Part::Kind first_part)
    : tracee_(tracee), stops_(&stops), parts_(tracee, stops, std::move(image), first_part) {}

void Thread::start_program(Registers registers) {
  registers.rax = 0;
  registers.rip = way_to(registers.rip);
  go_on_with(registers);
}

void Thread::start_child(Registers registers, Thread* parent) {
  if (parent) {
    parts_.sheet().inherit_calls(parent->parts_.sheet().frames(), translation());
  }
  registers.rip = way_to(program_address(translation().locate(registers.rip).value()));
  go_on_with(registers);
}

void Thread::end(const std::optional<Registers>& last) {
  if (parts_.is_binding() && last && (last->orig_rax == SYS_exit_group || last->orig_rax == SYS_exit)) {
    throw Unsupported("its dynamic loader did not finish binding a symbol");
  }
  if (const auto position = last && !interrupted_at_ ? translation().locate(last->rip) : interrupted_at_) {
    parts_.depart(*position);
  }
  parts_.end();
}

std::uint64_t Thread::way_to(std::uint64_t address) {
  return cache().is_executable(tracee_, address) ? cache().entry(tracee_, address) : address;
}

std::uint64_t Thread::program_address(const Position& position) const {
  return translation().address_in(translation().blocks[position.block], position.done);
}

void Thread::go_on_with(Registers registers) {
  registers.orig_rax = no_system_call;
  registers.gs_base = parts_.sheet().address();
  tracee_.set_registers(registers);
}

std::uint64_t Thread::answer() {
  const ThreadState& state = parts_.sheet().state();
  const Request kind = kind_of_request(state.request);
  if (kind == Request::lookup) {
    const std::uint64_t address = state.stop_rcx - salt_of(state.site);
    return is_bound(address) && !ends_start_up(address) ? cache().landing(tracee_, address, state.site)
                                                        : routines().stop;
  }
  if (kind == Request::call) {
    const std::uint32_t edge = translation().edge_at(state.stop_r11);
    const std::uint64_t target = translation().edges[edge].target;
    return cache().is_executable(tracee_, target) && !is_start_up_call(edge)
               ? cache().entry(tracee_, target, true)
               : routines().stop;
  }
  const std::uint64_t target = translation().links.at(index_of_request(state.request)).target;
  return cache().is_executable(tracee_, target) ? cache().entry(tracee_, target) : routines().stop;
}

bool Thread::is_bound(std::uint64_t address) const {
  return cache().is_executable(tracee_, address) && !cache().is_unbound_stub(tracee_, address);
}

bool Thread::ends_start_up(std::uint64_t address) const {
  return parts_.is_starting_up() && address == image()->space->program_entry();
}

/// glibc's loader does all its own work in its first call.
bool Thread::is_start_up_call(std::uint32_t edge) const { return parts_.is_starting_up() && edge == 1; }

void Thread::serve_request(Registers registers) {
  ThreadState& state = parts_.sheet().state();
  registers.rax = state.stop_rax;
  registers.rcx = state.stop_rcx;
  registers.r11 = state.stop_r11;
  registers.rdi = state.stop_rdi;
  const std::uint32_t index = index_of_request(state.request);
  switch (kind_of_request(state.request)) {
    case Request::link:
      registers.rip = way_to(translation().links.at(index).target);
      break;
    case Request::call:
      serve_call(registers);
      break;
    case Request::lookup:
      serve_lookup(registers, registers.rcx - salt_of(state.site));
      break;
    case Request::bound:
      state.site = no_site;
      if (parts_.is_binding()) {
        parts_.end_binding();
      }
      serve_lookup(registers, registers.rcx);
      break;
    case Request::changed:
      cache().drop_unit(translation().blocks.at(index).unit);
      parts_.depart({.block = index});
      registers.rip = way_to(translation().blocks[index].address);
      break;
    case Request::marker:
      serve_marker(registers, translation().blocks.at(index));
      break;
    case Request::returned:
      serve_return(registers, index);
      break;
    case Request::unsupported: {
      const Block& block = translation().blocks.at(index);
      const std::string& path = translation().mapping_of(block).object.path;
      CodeReader code(tracee_);
      throw Unsupported(
          fmt::format("it runs the instruction '{}' in {}",
                      describe_instruction(code.at(translation().address_in(block, block.steps - 1U))),
                      path.empty() ? "generated code" : path));
    }
  }
  go_on_with(registers);
}

void Thread::serve_call(Registers& registers) {
  const std::uint32_t edge = translation().edge_at(registers.r11);
  const std::uint64_t target = translation().edges[edge].target;
  if (!cache().is_executable(tracee_, target)) {
    call_nothing(registers, edge);
    return;
  }
  if (is_start_up_call(edge)) {
    registers.r11 = Translation::address_of_edge(cache().watched_edge(edge));
  }
  registers.rip = cache().entry(tracee_, target, true);
}

void Thread::serve_lookup(Registers& registers, std::uint64_t address) {
  if (ends_start_up(address)) {
    parts_.catch_up();
  }
  const ThreadState state = parts_.sheet().state();
  if (is_bound(address)) {
    registers.rcx = address + salt_of(state.site);
    registers.rip = cache().landing(tracee_, address, state.site);
    return;
  }
  registers.rcx = state.rcx;
  registers.r11 = state.borrowed;
  registers.rip = way_to(address);
  const std::uint32_t block = state.site & no_site;
  if (cache().is_executable(tracee_, address)) {
    parts_.begin_binding();
  } else if (block != no_site && translation().blocks.at(block).calls()) {
    call_nothing(registers, translation().add_edge(block, address));
  }
}

/// Completes a call to where there is no code, so that the thread faults there as it would natively.
void Thread::call_nothing(Registers& registers, std::uint32_t edge) {
  tracee_.write_word(registers.rsp, translation().edge(edge).return_address);
  parts_.sheet().open_call(edge, registers.rsp, translation());
  registers.r11 = parts_.sheet().state().borrowed;
  registers.rip = translation().edges[edge].target;
}

void Thread::serve_marker(Registers& registers, const Block& block) {
  const Marker::Action action = translation().mapping_of(block).hook_at(block.address)->action;
  registers.rip = block.code + Assembler::stop_size;
  if (action == Marker::Action::end || action == Marker::Action::pause) {
    parts_.apply(action);
    return;
  }
  // The frames of tail calls lie above that of the call which will return.
  Frame* call = nullptr;
  const std::span<Frame> frames = parts_.sheet().frames();
  for (auto frame = frames.rbegin(); frame != frames.rend() && frame->stack_pointer == registers.rsp;
       ++frame) {
    call = &*frame;
  }
  if (!call) {
    throw Unsupported("it reaches a function that marks a benchmark by no call");
  }
  call->edge = Translation::address_of_edge(cache().watched_edge(translation().edge_at(call->edge)));
  // A signal here makes the thread ask again.
  if (const AwaitedReturn awaited{registers.rsp, action}; awaited_.empty() || awaited_.back() != awaited) {
    awaited_.push_back(awaited);
  }
}

void Thread::serve_return(Registers& registers, std::uint32_t edge) {
  if (parts_.is_starting_up()) {
    parts_.catch_up();
  }
  for (; !awaited_.empty() && awaited_.back().stack_pointer < registers.rsp; awaited_.pop_back()) {
    if (awaited_.back().stack_pointer + sizeof(std::uint64_t) == registers.rsp) {
      parts_.apply(awaited_.back().action);
    }
  }
  registers.rip = way_to(translation().edge(edge).return_address);
}

}  // namespace profgate::counter
