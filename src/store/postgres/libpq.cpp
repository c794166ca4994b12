#include "store/postgres/libpq.h"

#include "base/text.h"

namespace sluice::store::postgres {
namespace {

constexpr const char* kLibrary = "libpq.so.5";

SLUICE_LIBRARY_LOADER(find_functions, Libpq, SLUICE_LIBPQ_FUNCTIONS)

Result<Libpq> load() {
  Libpq functions;
  if (!find_functions(functions, kLibrary)) return fail(format("PostgreSQL needs libpq 14 or later: {}", ::dlerror()));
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
