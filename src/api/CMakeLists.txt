sluice_library(api USES net documents LIBRARIES libboost_json.a jwt)
