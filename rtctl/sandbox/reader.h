/* rtctl/sandbox/reader.h: rtctl as the master's reader of uploads. proto/messages/upload.h has the arguments. */
#pragma once

/* The arguments follow the command's name. */
_Noreturn void reader_main(int argc, char **argv);
