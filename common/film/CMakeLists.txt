rt_library(rt_film LINKS rt_codecs PACKAGES libcjson)
