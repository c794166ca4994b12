#pragma once

#include <pmix.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"

namespace sluice::pmix {

// An array of PMIx attributes, which owns copies of their values.
class InfoList {
 public:
  InfoList() = default;
  InfoList(const InfoList&) = delete;
  InfoList& operator=(const InfoList&) = delete;
  ~InfoList() {
    for (auto& entry : entries_) PMIx_Value_destruct(&entry.value);
  }

  void add(const char* key, const void* value, pmix_data_type_t type) {
    PMIx_Info_load(&entries_.emplace_back(), key, value, type);
  }
  void add_text(const char* key, const std::string& text) { add(key, text.c_str(), PMIX_STRING); }
  void add_flag(const char* key, bool flag) { add(key, &flag, PMIX_BOOL); }
  void add_number(const char* key, std::uint32_t number) { add(key, &number, PMIX_UINT32); }
  void add_short(const char* key, std::uint16_t number) { add(key, &number, PMIX_UINT16); }
  void add_rank(const char* key, pmix_rank_t rank) { add(key, &rank, PMIX_PROC_RANK); }
  void add_list(const char* key, InfoList& list) {
    const pmix_data_array_t array{.type = PMIX_INFO, .size = list.size(), .array = list.data()};
    add(key, &array, PMIX_DATA_ARRAY);
  }

  pmix_info_t* data() { return entries_.data(); }
  std::size_t size() const { return entries_.size(); }

 private:
  std::vector<pmix_info_t> entries_;
};

inline Result<> check(pmix_status_t status, const std::string& call) {
  if (status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED) return {};
  return fail(call + ": " + PMIx_Error_string(status));
}

}  // namespace sluice::pmix
