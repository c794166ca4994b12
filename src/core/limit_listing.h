// scontrol show assoc_mgr: every limit beside what counts against it, a page at a time.
#pragma once

#include "core/privacy.h"
#include "core/state.h"
#include "model/shares.h"

namespace sluice::core {

class LimitListing {
 public:
  LimitListing(Sight sight, ListLimits request);

  // A line that begins with a blank continues its record.
  LimitPage next_page(State& state);

 private:
  enum Part : std::uint8_t { Title, Users, Associations, Qualities, End };

  // Each looks at one record, and returns false if there was none left.
  bool add_user(State& state, std::string& text);
  bool add_association(State& state, std::string& text);
  bool add_qos(State& state, std::string& text);
  void add_heading(std::string& text);

  Sight sight_;
  ListLimits request_;
  Part part_ = Title;
  bool has_heading_ = false;
  std::string last_user_;
  std::uint32_t next_ = 0;
  std::uint64_t next_tally_ = 0;  // Within a QOS, whose accounts and users may be many.
};

}  // namespace sluice::core
