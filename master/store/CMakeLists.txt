rt_library(rt_store LINKS rt_proto PACKAGES sqlite3 libcjson libdeflate)
