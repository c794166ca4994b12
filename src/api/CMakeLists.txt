sluice_library(api USES net render LIBRARIES libboost_json.a jwt)
