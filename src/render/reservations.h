#pragma once

#include <span>
#include <string>

#include "model/reservation.h"
#include "render/details.h"

namespace sluice::render {

std::string reserved_tres(const ReservationView& view);  // "cpu=4,gres/gpu=1"
std::string reservation_details(const ReservationView& view, DetailStyle style);
std::string license_details(const LicenseView& license, DetailStyle style);
// sinfo -T
std::string reservation_table(std::span<const ReservationView> views, bool with_header);

}  // namespace sluice::render
