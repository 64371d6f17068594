rt_library(rt_math LINKS m)
