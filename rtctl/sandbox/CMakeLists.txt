rt_library(rt_sandbox LINKS rt_ctl)
rt_module(seccomp SOURCES modules/seccomp.c ../../common/base/error.c PACKAGES libseccomp)
rt_module(zip SOURCES modules/zip.c ../../common/base/error.c PACKAGES libzip)
