/* The changes that run_accuracy.py injects. Each program says INJECT() once, in a function named `guilty`. */
#pragma once

#ifndef EXTRA_WORK
#define EXTRA_WORK 0
#endif
#ifndef STALL
#define STALL 0
#endif

/* A chain of multiplications that takes time, yet is one line to gcov however long it runs. */
#if defined(__x86_64__)
#define STALL_LOOP "1: imul %1, %1; dec %0; jnz 1b"
#elif defined(__aarch64__)
#define STALL_LOOP "1: mul %1, %1, %1; subs %0, %0, 1; b.ne 1b"
#endif

/* Volatile, so that every variant compiles to the same code. */
static volatile long extra_work = EXTRA_WORK;
static volatile long stall = STALL;

#define INJECT()                                                      \
  for (long left = extra_work; left > 0; left--) __asm__ volatile(""); \
  long turns = stall + 1, product = 3;                                \
  __asm__ volatile(STALL_LOOP : "+r"(turns), "+r"(product) : : "cc")
