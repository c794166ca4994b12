// libpq brings GSSAPI, LDAP and GnuTLS with it, so only a controller that uses PostgreSQL loads it.
#pragma once

#include <libpq-fe.h>

#include "base/error.h"
#include "base/shared_library.h"

namespace sluice::store::postgres {

// clang-format off
#define SLUICE_LIBPQ_FUNCTIONS(each) \
  each(PQclear) each(PQconnectdbParams) each(PQconsumeInput) each(PQenterPipelineMode) each(PQerrorMessage) \
  each(PQfinish) each(PQflush) each(PQftype) each(PQgetisnull) each(PQgetlength) each(PQgetResult) each(PQgetvalue) \
  each(PQisBusy) each(PQnfields) each(PQntuples) each(PQpipelineSync) each(PQresultErrorField) \
  each(PQresultErrorMessage) each(PQresultMemorySize) each(PQresultStatus) each(PQsendPrepare) \
  each(PQsendQueryParams) each(PQsendQueryPrepared) each(PQsetnonblocking) each(PQsetNoticeReceiver) each(PQsocket) \
  each(PQstatus)
// clang-format on

struct Libpq {
  SLUICE_LIBPQ_FUNCTIONS(SLUICE_FUNCTION_MEMBER)
};

Result<> load_libpq();
// Only once that has succeeded.
const Libpq& pq();

}  // namespace sluice::store::postgres
