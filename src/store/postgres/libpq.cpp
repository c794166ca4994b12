#include "store/postgres/libpq.h"

#include <dlfcn.h>

#include "base/text.h"

namespace sluice::store::postgres {
namespace {

constexpr const char* kLibrary = "libpq.so.5";

Result<Libpq> load() {
  const auto lacking = [] { return fail(format("PostgreSQL needs libpq 14 or later: {}", ::dlerror())); };
  void* library = ::dlopen(kLibrary, RTLD_NOW);
  if (library == nullptr) return lacking();
  Libpq functions;
#define SLUICE_FIND(name)                                                               \
  functions.name = reinterpret_cast<decltype(functions.name)>(::dlsym(library, #name)); \
  if (functions.name == nullptr) return lacking();
  SLUICE_LIBPQ_FUNCTIONS(SLUICE_FIND)
#undef SLUICE_FIND
  return functions;
}

const Result<Libpq>& loaded() {
  static const auto functions = load();
  return functions;
}

}  // namespace

Result<> load_libpq() { return loaded() ? Result<>() : fail(loaded().error()); }
const Libpq& pq() { return *loaded(); }

}  // namespace sluice::store::postgres
