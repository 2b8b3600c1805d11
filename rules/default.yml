# The rules that apply when a project has none, and that every rules file extends. See docs/rules.md.
version: 1

hot: 95%
total: {warn: +1%, fail: +2%}
total_time: {warn: +2%, fail: +5%}
elapsed_time: {warn: +5%, fail: +10%}
peak_memory: {warn: +10%, fail: +50% and +4MiB}
functions: {fail: +5%, min_impact: 2%}

trend:
  step: {warn: +1%, fail: +2%}
  creep: {warn: +3%, fail: +5%}
  recent_runs: 7

policy: {inconclusive: warn, unmatched_rule: warn, different_run_counts: fail, confidence: 99%}

# Each is matched from the start of the name, so Pool::free is not among them.
charge_to_caller: [
  # The C++ library
  "std::*", "__gnu_cxx::*", "__cxxabiv1::*", "__cxa_*", __dynamic_cast,
  operator new, "operator new[]", operator delete, "operator delete[]",
  # The allocator
  malloc, calloc, realloc, reallocarray, free, cfree, aligned_alloc, memalign, posix_memalign,
  _int_malloc, _int_realloc, _int_memalign, "_int_free*", _mid_memalign, malloc_consolidate,
  sysmalloc, systrim, unlink_chunk, alloc_perturb, tcache_get, tcache_put, checked_request2size,
  __libc_malloc, __libc_calloc, __libc_realloc, __libc_free, __libc_memalign, "__GI_*",
  # Memory and strings, and glibc's versions for each processor, such as __memcpy_avx_unaligned_erms
  bcmp, bzero, memchr, memcmp, memcpy, memmem, memmove, mempcpy, memrchr, memset, stpcpy, strcasecmp,
  strcat, strchr, strchrnul, strcmp, strcpy, strcspn, strdup, strlen, strncasecmp, strncat, strncmp,
  strncpy, strndup, strnlen, strpbrk, strrchr, strspn, strstr,
  "__memc*", "__memmove*", "__mempcpy*", "__memrchr*", "__memset*", "__rawmemchr*", "__stpcpy*",
  "__strc*", "__strdup*", "__strlen*", "__strn*", "__strpbrk*", "__strrchr*", "__strspn*", "__strstr*",
]
