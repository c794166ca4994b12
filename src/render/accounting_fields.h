// The fields of sacct.
#pragma once

#include "render/accounting_row.h"
#include "render/field.h"

namespace sluice::render {

Catalogue accounting_fields();  // Over AccountingRow.

}  // namespace sluice::render
