// Each region makes a different number of allocations.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART void mark_begin(void) { asm volatile("nop"); }
APART void mark_end(void) { asm volatile("nop; nop"); }
APART void mark_pause(void) { asm volatile("nop; nop; nop"); }
APART void mark_resume(void) { asm volatile("nop; nop; nop; nop"); }
APART void begin_by_tail_call(void) { mark_begin(); }

APART void steps(int count) {
  while (count-- > 0) {
    void* volatile block = malloc(1);
    free(block);
  }
}

static sem_t asked, done;

static void* serve(void* unused) {
  for (;; sem_post(&done)) {
    sem_wait(&asked);
    steps(1000);
  }
  return unused;
}

static void ask(void) { sem_post(&asked), sem_wait(&done); }

int main(void) {
  mark_pause(), mark_resume(), mark_end();
  mark_begin(), mark_end();
  mark_begin(), steps(10), mark_pause(), steps(500), mark_resume(), steps(20), mark_pause(), mark_end();
  begin_by_tail_call(), steps(7), mark_begin(), steps(8), mark_end();

  pthread_t helper;
  pthread_create(&helper, 0, serve, 0);
  ask();
  mark_begin(), ask(), mark_pause(), ask(), mark_resume(), ask(), mark_end();
  ask();
  mark_begin(), steps(3);
  return 0;
}
