sluice_library(cloud USES net render LIBRARIES libboost_json.a jwt)
