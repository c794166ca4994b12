// sluice why, in plain words.
#pragma once

#include <span>
#include <string>

#include "model/explanation.h"
#include "model/license.h"

namespace sluice::render {

// `licenses` may be all of the cluster's; those that the job asks for are shown.
std::string explanation_text(const Explanation& explanation, std::span<const LicenseView> licenses);

}  // namespace sluice::render
