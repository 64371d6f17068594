/* common/base/scratch.h: files with no name, which go when their last descriptor or mapping does. Any thread. */
#pragma once

/* $TMPDIR, or /var/tmp, which unlike /tmp is seldom kept in memory. */
const char *rt_scratch_folder(void);
/* An empty file there, or -1 with errno set. */
int rt_scratch_open(void);
