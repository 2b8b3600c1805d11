// The static libraries of elfutils 0.192 call these, but the archive that defines them is never installed.
// They are <search.h> on a tree that starts with its root. Like elfutils by default, they take no lock.
#include <elfutils/version.h>
#include <search.h>

#if _ELFUTILS_VERSION == 192
extern "C" {

using CompareKeys = int (*)(const void*, const void*);
using FreeKey = void (*)(void*);

void eu_search_tree_init(void** tree) { *tree = nullptr; }
void* eu_tsearch(const void* key, void** tree, CompareKeys compare) { return tsearch(key, tree, compare); }
void* eu_tfind(const void* key, void** tree, CompareKeys compare) { return tfind(key, tree, compare); }
void* eu_tdelete(const void* key, void** tree, CompareKeys compare) { return tdelete(key, tree, compare); }

void eu_tdestroy(void** tree, FreeKey free_key) {
  tdestroy(*tree, free_key);
  *tree = nullptr;
}

void eu_search_tree_fini(void** tree, FreeKey free_key) { eu_tdestroy(tree, free_key); }
}
#endif
