// usage: step TRACE PROGRAM [ARGUMENT...]
// Single-steps a program from its entry point, and writes two 64-bit words for each instruction that it runs:
// its distance from the entry point, and the stack pointer. A `rep` instruction is written once.
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned long entry_point(pid_t child) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/auxv", child);
  FILE* file = fopen(path, "r");
  unsigned long pair[2] = {0};
  while (fread(pair, sizeof pair, 1, file) == 1 && pair[0] != AT_ENTRY) {
  }
  return pair[1];
}

int main(int count, char** words) {
  if (count < 3) {
    return 2;
  }
  FILE* trace = fopen(words[1], "we");
  const pid_t child = fork();
  if (child == 0) {
    ptrace(PTRACE_TRACEME, 0, 0, 0);
    execv(words[2], words + 2);
    _exit(127);
  }
  int status;
  struct user_regs_struct registers;
  waitpid(child, &status, 0);

  const unsigned long entry = entry_point(child);
  const long first = ptrace(PTRACE_PEEKTEXT, child, entry, 0);
  ptrace(PTRACE_POKETEXT, child, entry, 0xcc);
  ptrace(PTRACE_CONT, child, 0, 0);
  waitpid(child, &status, 0);
  ptrace(PTRACE_POKETEXT, child, entry, first);
  ptrace(PTRACE_GETREGS, child, 0, &registers);
  registers.rip = entry;
  ptrace(PTRACE_SETREGS, child, 0, &registers);

  for (unsigned long last = 0; WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP; last = registers.rip) {
    ptrace(PTRACE_GETREGS, child, 0, &registers);
    if (registers.rip != last) {
      const unsigned long step[2] = {registers.rip - entry, registers.rsp};
      fwrite(step, sizeof step, 1, trace);
    }
    ptrace(PTRACE_SINGLESTEP, child, 0, 0);
    waitpid(child, &status, 0);
  }
  return fclose(trace) == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}
