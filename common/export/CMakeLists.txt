rt_library(rt_export LINKS rt_import rt_film)
