# The code that all translated code shares. routines.hpp says what each routine does; routines.cpp defines the
# names in capitals.

  # The sheet is addressed relative to rip, for the reason given at Assembler::on_sheet.
  .set .Lsheet, .Lsystem_call - ROUTINES

  # `lahf` and `seto` keep the flags in ax. `pushf` would be slow, and would see the tracer's single steps.
  .macro keep_flags
    mov gs:[rip + .Lsheet + SAVED_RAX], rax
    lahf
    seto al
  .endm
  .macro restore_flags
    add al, 127
    sahf
    mov rax, gs:[rip + .Lsheet + SAVED_RAX]
  .endm
  .macro total_in_r11
    mov r11, gs:[rip + .Lsheet + TOTAL]
    add r11, gs:[rip + .Lsheet + TOTAL + 8]
  .endm
  # Ends the call in frame rcx, which has no events, and leaves its Edge in rcx.
  .macro count_call
    lea r11, [rcx - FRAME_SIZE]
    mov gs:[rip + .Lsheet + TOP], r11
    total_in_r11
    sub r11, [rcx + FRAME_TOTAL]
    mov ecx, [rcx + FRAME_EDGE]
    inc qword ptr gs:[rcx + EDGE_CALLS]
    add gs:[rcx + EDGE_INSTRUCTIONS], r11
  .endm
  .macro close_frame adds
    count_call
    mov r11, [rcx + \adds]
    add gs:[rip + .Lsheet + TOTAL], r11
  .endm
  .macro close_stray_frame
    close_frame EDGE_ADDS_ON_STRAYING
    inc qword ptr gs:[rcx + EDGE_STRAYS]
  .endm
  .macro if_events label
    mov r11, [rcx + FRAME_EVENTS]
    or r11, [rcx + FRAME_EVENTS + 16]
    jnz \label
  .endm

  .balign 4
.Lroutines:
  .irp name, system_call, stop, ask, unlinked_call, missed, leave, tail_call, unwind, allocate, product, cpuid, end
    .long .L\name - .Lsystem_call + ROUTINES
  .endr

.Lsystem_call:
  mov rax, rbx
  syscall
  mov rsi, rax
  mov rdi, rbp
  mov eax, 39
  syscall

  .macro turn_to_tracer token
    mov gs:[rip + .Lsheet + STOP_REGISTERS], rax
    mov gs:[rip + .Lsheet + STOP_REGISTERS + 8], rcx
    mov gs:[rip + .Lsheet + STOP_REGISTERS + 16], r11
    mov gs:[rip + .Lsheet + STOP_REGISTERS + 24], rdi
    mov edi, \token
    mov eax, 39
    syscall
  .endm
.Lstop:
  turn_to_tracer STOP_TOKEN
  ud2

.Lask:
  turn_to_tracer QUESTION_TOKEN
  mov gs:[rip + .Lsheet + ANSWER], rax
  mov rax, gs:[rip + .Lsheet + STOP_REGISTERS]
  mov rcx, gs:[rip + .Lsheet + STOP_REGISTERS + 8]
  mov r11, gs:[rip + .Lsheet + STOP_REGISTERS + 16]
  mov rdi, gs:[rip + .Lsheet + STOP_REGISTERS + 24]
  jmp qword ptr gs:[rip + .Lsheet + ANSWER]

.Lunlinked_call:
  mov dword ptr gs:[rip + .Lsheet + REQUEST], REQUEST_CALL
  jmp .Lask

.Lmissed:
  mov dword ptr gs:[rip + .Lsheet + REQUEST], REQUEST_LOOKUP
  jmp .Lask

  # It ends in a real `ret` to just after the real `call`, so the processor predicts it.
.Lleave:
  mov gs:[rip + .Lsheet + SAVED_RCX], rcx
  mov gs:[rip + .Lsheet + BORROWED], r11
.Lleave_top:
  mov rcx, gs:[rip + .Lsheet + TOP]
  mov r11, [rsp]
  cmp r11, [rcx]
  jne .Lleave_tail_call
.Lcontinue:
  close_frame EDGE_ADDS_ON_RETURN
  mov ecx, [rcx + EDGE_CONTINUATION]
  mov [rsp], rcx
  restore_flags
  mov rcx, gs:[rip + .Lsheet + SAVED_RCX]
  mov r11, gs:[rip + .Lsheet + BORROWED]
  ret

.Lleave_tail_call:
  cmp qword ptr [rcx], TAIL_CALL_MARK
  jne .Lleave_slowly
  cmp [rcx + FRAME_STACK], rsp
  jne .Lleave_slowly
  count_call
  jmp .Lleave_top

.Lleave_events:
  lea rsp, [rsp - 128]
  call .Lpass_events_on
  lea rsp, [rsp + 128]
.Lleave_slowly:
  cmp [rcx + FRAME_STACK], rsp
  ja .Lleave_unmatched
  if_events .Lleave_events
  mov r11d, [rcx + FRAME_EDGE]
  mov r11, [r11]
  cmp r11, [rsp]
  jne .Lleave_stray
  cmp [rcx + FRAME_STACK], rsp
  je .Lcontinue
.Lleave_stray:
  close_stray_frame
  mov rcx, gs:[rip + .Lsheet + TOP]
  jmp .Lleave_slowly
.Lleave_unmatched:
  restore_flags
  mov dword ptr gs:[rip + .Lsheet + SITE], NO_SITE
  pop rcx
  movzx r11d, cx
  jmp qword ptr [r11 * 8 + TABLE]

  # Hands the events of frame rcx to its Edge and to the frame below. Changes only r11 and the flags.
.Lpass_events_on:
  push rdx
  mov edx, [rcx + FRAME_EDGE]
  mov qword ptr [rcx - FRAME_SIZE], NO_ADDRESS
  .irp field, 0, 8, 16
    mov r11, [rcx + FRAME_EVENTS + \field]
    add gs:[rdx + EDGE_EVENTS + \field], r11
    add [rcx - FRAME_SIZE + FRAME_EVENTS + \field], r11
  .endr
  cmp byte ptr [rdx + EDGE_IS_USERS], 0
  je .Lpass_uncharged
  .irp field, 0, 8, 16
    mov r11, [rcx + FRAME_UNCHARGED + \field]
    add gs:[rdx + EDGE_CHARGED + \field], r11
  .endr
  jmp .Lclear_events
.Lpass_uncharged:
  .irp field, 0, 8, 16
    mov r11, [rcx + FRAME_UNCHARGED + \field]
    add [rcx - FRAME_SIZE + FRAME_UNCHARGED + \field], r11
  .endr
.Lclear_events:
  pop rdx
  xor r11d, r11d
  .irp field, 0, 8, 16, 24, 32, 40
    mov [rcx + FRAME_EVENTS + \field], r11
  .endr
  cmp rcx, gs:[rip + .Lsheet + ALLOCATING]
  jne .Lpassed
  mov gs:[rip + .Lsheet + ALLOCATING], r11
.Lpassed:
  ret

  # Ends the call in frame rcx, which will not return.
.Lclose_events:
  call .Lpass_events_on
.Lclose:
  if_events .Lclose_events
  close_stray_frame
  ret

  # A loop of tail calls would pile up frames without end, so from the eighth on each replaces the last.
.Ltail_call:
  keep_flags
  mov gs:[rip + .Lsheet + SAVED_RCX], rcx
  mov gs:[rip + .Lsheet + SAVED_RDX], rdx
.Ltail_next:
  mov rcx, gs:[rip + .Lsheet + TOP]
  lea rdx, [rsp + 136]
  cmp rdx, [rcx + FRAME_STACK]
  je .Ltail_bare
  cmp byte ptr [r11 + EDGE_IS_SURELY_CALL], 0
  je .Lreturn
  cmp rdx, [rcx + FRAME_STACK]
  jb .Ltail_open
  jmp .Ltail_close
.Ltail_bare:
  cmp rdx, [rcx - 8 * FRAME_SIZE + FRAME_STACK]
  jne .Ltail_open
.Ltail_close:
  push r11
  call .Lclose
  pop r11
  jmp .Ltail_next
.Ltail_open:
  add rcx, FRAME_SIZE
  mov qword ptr [rcx], TAIL_CALL_MARK
  mov [rcx + FRAME_EDGE], r11
  mov [rcx + FRAME_STACK], rdx
  total_in_r11
  mov [rcx + FRAME_TOTAL], r11
  mov gs:[rip + .Lsheet + TOP], rcx
.Lreturn:
  restore_flags
  mov rdx, gs:[rip + .Lsheet + SAVED_RDX]
  mov rcx, gs:[rip + .Lsheet + SAVED_RCX]
  mov r11, gs:[rip + .Lsheet + BORROWED]
  ret 128

.Lunwind:
  keep_flags
  mov gs:[rip + .Lsheet + SAVED_RCX], rcx
  mov gs:[rip + .Lsheet + SAVED_RDX], rdx
.Lunwind_next:
  mov rcx, gs:[rip + .Lsheet + TOP]
  lea rdx, [rsp + 136]
  cmp [rcx + FRAME_STACK], rdx
  jae .Lreturn
  call .Lclose
  jmp .Lunwind_next

.Lproduct:
  keep_flags
  imul r11, rsi
  jmp .Lallocation
.Lallocate:
  keep_flags
.Lallocation:
  mov gs:[rip + .Lsheet + SAVED_RCX], rcx
  mov gs:[rip + .Lsheet + SAVED_RDX], rdx
  cmp qword ptr gs:[rip + .Lsheet + ALLOCATING], 0
  jne .Lreturn
  mov rcx, gs:[rip + .Lsheet + TOP]
  mov qword ptr [rcx], NO_ADDRESS
  .irp field, 0, 24
    inc qword ptr [rcx + FRAME_EVENTS + \field]
    add [rcx + FRAME_EVENTS + \field + 8], r11
  .endr
  lea rdx, [rsp + 136]
  cmp rdx, [rcx + FRAME_STACK]
  jne .Lreturn
  mov gs:[rip + .Lsheet + ALLOCATING], rcx
  jmp .Lreturn

.Lcpuid:
  mov gs:[rip + .Lsheet + BORROWED], r11
  mov ebx, eax
  keep_flags
  mov r11d, CPUID_ANSWERS - 32
.Lcpuid_next:
  add r11d, 32
  mov edx, ebx
  and edx, [r11]
  cmp edx, [r11 + 4]
  jne .Lcpuid_next
  mov edx, ecx
  and edx, [r11 + 8]
  cmp edx, [r11 + 12]
  jne .Lcpuid_next
  restore_flags
  mov eax, [r11 + 16]
  mov ebx, [r11 + 20]
  mov ecx, [r11 + 24]
  mov edx, [r11 + 28]
  mov r11, gs:[rip + .Lsheet + BORROWED]
  ret 128
.Lend:
