// Turns the records of a request's body into one change to the accounts, which is made whole or not at all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/call.h"
#include "documents/record_form.h"

namespace sluice::api {

// The settings that `record` has of a form's fields. `where` names it in errors.
Result<std::vector<Term>> read_terms(const documents::Writables& fields, const boost::json::value& record,
                                     std::string_view where);

// Puts all the lists of records that the body has, each after those that it may refer to.
Result<> put_records(Call& call);

// Its warnings become the call's. An error in a change with a line names `labels[line - 1]`.
Result<AccountsChanged> change_accounts(Call& call, ChangeAccounts request,
                                        const std::vector<std::string>& labels = {});

}  // namespace sluice::api
