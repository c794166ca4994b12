// Big libraries are loaded by the call that needs them, so that no other pays for them in start time or memory.
#pragma once

#include <dlfcn.h>

// FUNCTIONS(each) names a library's functions, as each(name). These make a member for each, and fill them in.
#define SLUICE_FUNCTION_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
#define SLUICE_FIND_FUNCTION(name) &&(functions.name = reinterpret_cast<decltype(&::name)>(::dlsym(library, #name)))

// Defines `bool LOADER(TABLE&, const char* file)`. Where it fails, dlerror() has the cause.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLUICE_LIBRARY_LOADER(LOADER, TABLE, FUNCTIONS)        \
  bool LOADER(TABLE& functions, const char* file) {            \
    void* library = ::dlopen(file, RTLD_NOW);                  \
    return library != nullptr FUNCTIONS(SLUICE_FIND_FUNCTION); \
  }
// NOLINTEND(bugprone-macro-parentheses)
