// usage: behaviours NAME
// Each behaviour checks that it works as it does natively, and calls probe() 1000 times in all.
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), _exit(1)))
#define APART __attribute__((noinline, noipa))

extern "C" APART void probe() { asm volatile(""); }
extern "C" APART void probes(int times) {
  for (int i = 0; i < times; ++i) probe();
}

namespace {

char* self;
char** further;
sigjmp_buf back;

pthread_t start(void* (*function)(void*)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, nullptr, function, nullptr) == 0);
  return thread;
}

int status_of(pid_t child, int options = 0) {
  int status = -1;
  CHECK(waitpid(child, &status, options) == child);
  return status;
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags = 0) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | flags;
  sigaction(signal, &action, nullptr);
}

greg_t* registers_in(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

unsigned char* map(int protection) {
  return static_cast<unsigned char*>(mmap(nullptr, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void hundred() { probes(100); }

// Each waits for all the others without a system call, which needs them to run side by side.
void threads() {
  static int arrived;
  for (int round = 0; round < 2; ++round) {
    pthread_t all[5];
    arrived = 0;
    for (pthread_t& thread : all) {
      thread = start([](void*) -> void* {
        __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
        while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 5) __builtin_ia32_pause();
        return probes(100), nullptr;
      });
    }
    for (pthread_t thread : all) pthread_join(thread, nullptr);
  }
}

void threads_left_running() {
  static volatile int ready;
  start([](void*) -> void* {
    for (probes(500), ready = ready + 1;;) free(strdup(self));
  });
  while (ready == 0) usleep(100);
  start([](void*) -> void* {
    for (probes(500), ready = 2;;) pause();
  });
  while (ready == 1) usleep(100);
}

void cancelled_thread() {
  const pthread_t thread = start([](void*) -> void* {
    struct Last {
      ~Last() { probes(1000); }
    } last;
    for (;;) pause();
  });
  usleep(20000);
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
}

void main_thread_ends_first() {
  start([](void*) -> void* { return usleep(20000), probes(1000), nullptr; });
  pthread_exit(nullptr);
}

void children() {
  char* words[] = {self, const_cast<char*>("hundred"), nullptr};
  probes(200);
  pid_t child = fork();
  if (child == 0) {
    if (fork() == 0) probes(100), _exit(0);
    wait(nullptr), probes(200), exit(7);
  }
  CHECK(WEXITSTATUS(status_of(child)) == 7);
  if ((child = vfork()) == 0) probes(100), execv("/missing", words), execv(self, words), _exit(1);
  CHECK(status_of(child) == 0);
  CHECK(posix_spawn(&child, self, nullptr, nullptr, words, environ) == 0 && status_of(child) == 0);
  char command[5000];
  snprintf(command, sizeof command, "'%s' hundred | cat", self);
  CHECK(system(command) == 0);
  probes(100);
}

void exec_from_thread() {
  probes(800);
  pthread_join(start([](void*) -> void* { return probes(100), execl(self, self, "hundred", nullptr), nullptr; }),
               nullptr);
}

void killed_children() {
  for (const int signal : (int[]){SIGTERM, SIGKILL, SIGABRT, SIGSEGV}) {
    const pid_t child = fork();
    if (child == 0) {
      for (probes(250), raise(SIGSTOP);;) pause();
    }
    CHECK(WIFSTOPPED(status_of(child, WUNTRACED)));
    kill(child, SIGCONT), kill(child, signal);
    CHECK(WTERMSIG(status_of(child)) == signal);
  }
}

void closed_descriptors() {
  CHECK(fcntl(open("/dev/null", O_RDONLY) + 1, F_GETFD) == -1);
  probes(400), closefrom(0), probes(300);
  pthread_join(start([](void*) -> void* { return probes(300), nullptr; }), nullptr);
  _exit(0);
}

void interrupted_calls() {
  static int ends[2];
  const itimerval soon = {{0, 0}, {0, 20000}};
  const itimerval often = {{0, 5000}, {0, 5000}};
  char byte;
  CHECK(pipe(ends) == 0);
  handle(SIGALRM, [](int, siginfo_t*, void*) { probes(1000), (void)!write(ends[1], "x", 1); }, SA_RESTART);
  setitimer(ITIMER_REAL, &soon, nullptr);
  CHECK(read(ends[0], &byte, 1) == 1);
  if (fork() == 0) usleep(10000), _exit(0);
  epoll_event event;
  CHECK(epoll_wait(epoll_create1(0), &event, 1, 60) == 0);  // SIGCHLD is ignored.
  handle(SIGALRM, [](int, siginfo_t*, void*) {});
  setitimer(ITIMER_REAL, &often, nullptr);
  CHECK(read(ends[0], &byte, 1) == -1);
}

extern "C" char faulting_load[], faulting_ud2[];
alignas(4096) long guarded[512] asm("guarded") __attribute__((used));

APART void faults() {
  mprotect(guarded, sizeof guarded, PROT_NONE);
  handle(SIGSEGV, [](int, siginfo_t* info, void* context) {
    const greg_t* registers = registers_in(context);
    CHECK(info->si_addr == guarded && registers[REG_RIP] == (greg_t)faulting_load && registers[REG_RDI] == 42);
    mprotect(guarded, sizeof guarded, PROT_READ | PROT_WRITE), probes(300);
  });
  asm volatile("faulting_load: addq $1, guarded(%%rip)" : : "D"(42L) : "memory");
  CHECK(guarded[0] == 1);

  handle(SIGILL, [](int, siginfo_t* info, void* context) {
    CHECK(info->si_addr == faulting_ud2);
    registers_in(context)[REG_RIP] += 2, probes(300);
  });
  handle(SIGTRAP, [](int, siginfo_t*, void*) { probes(200); });
  asm volatile("faulting_ud2: ud2; int3");

  handle(SIGSEGV, [](int, siginfo_t*, void* context) { siglongjmp(back, registers_in(context)[REG_RIP] == 0 ? 1 : 2); });
  void (*volatile nothing)() = nullptr;
  const int result = sigsetjmp(back, 1);
  if (result == 0) nothing();
  CHECK(result == 1);
  probes(200);
}

APART int descend(volatile int* above) {
  volatile int here[20] = {*above};
  return *above < 0 ? 0 : descend(here) + here[1];
}

void stack_overflow() {
  static char spare[1 << 16];
  const stack_t stack = {spare, 0, sizeof spare};
  sigaltstack(&stack, nullptr);
  handle(SIGSEGV, [](int, siginfo_t*, void*) { probes(500), siglongjmp(back, 1); }, SA_ONSTACK);
  volatile int first = 0;
  if (sigsetjmp(back, 1) == 0) descend(&first);
  probes(500);
}

APART void throw_from(int depth) {
  struct Cleanup {
    ~Cleanup() { probe(); }
  } cleanup;
  depth == 1 ? throw depth : throw_from(depth - 1);
}

void exceptions() {
  for (int i = 0; i < 100; ++i) {
    try {
      throw_from(9);
    } catch (int) {
      probe();
    }
  }
}

void backtraces() {
  static void* caller = __builtin_return_address(0);
  handle(SIGUSR1, [](int, siginfo_t*, void*) {
    void* frames[32];
    for (int i = backtrace(frames, 32); i-- > 0;) probes(frames[i] == caller ? 1000 : 0);
  });
  raise(SIGUSR1);
  asm volatile("");
}

void switched_stacks() {
  static ucontext_t outer, inner;
  char above[1 << 16];
  for (char* stack : (char*[]){above, static_cast<char*>(malloc(sizeof above))}) {
    getcontext(&inner);
    inner.uc_stack = {stack, 0, sizeof above};
    inner.uc_link = &outer;
    makecontext(&inner, [] { for (int i = 1; i < 250; ++i) probe(), swapcontext(&inner, &outer); probe(); }, 0);
    for (int i = 0; i < 250; ++i) probe(), swapcontext(&outer, &inner);
  }
}

// The two libraries land at the same address.
void libraries() {
  for (int i = 0; i < 4; ++i) {
    char path[5000];
    snprintf(path, sizeof path, "%s.%d.so", self, i % 2);
    void* library = dlopen(path, RTLD_LAZY);
    CHECK(library && reinterpret_cast<int (*)()>(dlsym(library, "answer"))() == i % 2);
    dlclose(library), probes(250);
  }
}

APART int patched() { return 1; }

void rewritten_code() {
  unsigned char* open = map(PROT_READ | PROT_WRITE | PROT_EXEC);
  unsigned char* locked = map(PROT_NONE);
  for (unsigned char i = 0; i < 10; ++i) {
    const unsigned char returns[] = {0xb8, i, 0, 0, 0, 0xc3};
    // mov byte [rip + 1], dil; mov eax, 0; ret
    const unsigned char changes_itself[] = {0x40, 0x88, 0x3d, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
    memcpy(open, returns, sizeof returns), memcpy(open + 64, changes_itself, sizeof changes_itself);
    mprotect(locked, 4096, PROT_READ | PROT_WRITE), memcpy(locked, returns, sizeof returns);
    mprotect(locked, 4096, PROT_READ | PROT_EXEC);
    CHECK(((int (*)())open)() == i && ((int (*)())locked)() == i && ((int (*)(int))(open + 64))(i) == i);

    void* page = (void*)((long)patched & -4096);
    mprotect(page, 8192, PROT_READ | PROT_WRITE | PROT_EXEC), memcpy((void*)patched, returns, sizeof returns);
    mprotect(page, 8192, PROT_READ | PROT_EXEC);
    CHECK(patched() == i);
    probes(100);
  }
}

// The program is told of no AVX-512, but may use it all the same.
void wide_vectors() {
  static const long numbers[8] = {1, 2, 3, 4, 5, 6, 7, 1000};
  long copy[8];
  asm volatile("vpxord %%zmm20, %%zmm20, %%zmm20; vpaddq %1, %%zmm20, %%zmm20; vmovdqu64 %%zmm20, %0" : "=m"(copy) : "m"(numbers));
  probes(copy[7]);
}

void sees_itself() {
  char path[5000] = "";
  CHECK(readlink("/proc/self/exe", path, sizeof path) > 0 && strcmp(path, self) == 0);
  CHECK(!getenv("LD_BIND_NOW"));
  probes(1000);
}

void uses_gs() { asm volatile("mov $158, %%eax; syscall" : : "D"(0x1001), "S"(guarded) : "rax", "rcx", "r11"); }

// Takes the one seccomp listener that a process can have, as some containers do, and runs any further words.
void listens() {
  sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
  const sock_fprog filter{1, &allow};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  CHECK(dup(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter)) >= 0);
  CHECK(!*further || execv(*further, further) == 0);
}

}  // namespace

int main(int, char** words) {
  self = words[0], further = words + 2;
#define BEHAVIOUR(name) \
  if (strcmp(words[1], #name) == 0) return name(), 0;
  BEHAVIOUR(hundred) BEHAVIOUR(threads) BEHAVIOUR(threads_left_running) BEHAVIOUR(cancelled_thread)
  BEHAVIOUR(main_thread_ends_first) BEHAVIOUR(children) BEHAVIOUR(exec_from_thread) BEHAVIOUR(killed_children)
  BEHAVIOUR(closed_descriptors) BEHAVIOUR(interrupted_calls) BEHAVIOUR(faults) BEHAVIOUR(stack_overflow)
  BEHAVIOUR(exceptions) BEHAVIOUR(backtraces) BEHAVIOUR(switched_stacks) BEHAVIOUR(libraries)
  BEHAVIOUR(rewritten_code) BEHAVIOUR(wide_vectors) BEHAVIOUR(sees_itself) BEHAVIOUR(uses_gs)
  BEHAVIOUR(listens)
  return 2;
}
