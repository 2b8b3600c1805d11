/* Marks the parts of a C or C++ program that profgate should judge, each as a workload of its own:
 *
 *     profgate_region_begin("parse");
 *     for (int i = 0; i < n; i++) parse(text);
 *     profgate_region_end("parse", n);
 *
 * There is no library to link. Outside profgate, each call tests one pointer and does nothing more.
 * You may copy this file into your project. SPDX-License-Identifier: MIT
 */
#ifndef PROFGATE_REGIONS_H
#define PROFGATE_REGIONS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__linux__) && defined(__GNUC__)
/* profgate finds the tag in the program's memory, and fills in the hook. */
static __inline__ void profgate_region_call(const char* name, int begins, uint64_t iterations) {
  static struct {
    char tag[16];
    void (*volatile hook)(const char*, int, uint64_t);
  } profgate_link = {"profgate.region", NULL};
  __asm__ __volatile__("" : : "r"(&profgate_link) : "memory");
  if (profgate_link.hook) {
    profgate_link.hook(name, begins, iterations);
  }
}
#define PROFGATE_REGION_FUNCTION static __inline__
#else
#define profgate_region_call(name, begins, iterations) ((void)(name), (void)(iterations))
#define PROFGATE_REGION_FUNCTION static inline
#endif

/* Regions may nest or overlap, and may be entered many times and from many threads: their costs add up. */
PROFGATE_REGION_FUNCTION void profgate_region_begin(const char* name) { profgate_region_call(name, 1, 0); }

/* Call it in the thread that began the region, with the iterations done since then. */
PROFGATE_REGION_FUNCTION void profgate_region_end(const char* name, uint64_t iterations) {
  profgate_region_call(name, 0, iterations);
}

#ifdef __cplusplus
/* A region that lasts until the end of the scope. The name must last as long. */
class ProfgateRegion {
 public:
  explicit ProfgateRegion(const char* name, uint64_t iterations = 1) : name_(name), iterations_(iterations) {
    profgate_region_begin(name_);
  }
  ~ProfgateRegion() { profgate_region_end(name_, iterations_); }

 private:
  ProfgateRegion(const ProfgateRegion&);
  ProfgateRegion& operator=(const ProfgateRegion&);

  const char* name_;
  uint64_t iterations_;
};
#endif

#endif
