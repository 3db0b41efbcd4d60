// This folder has what the module and Lua's headers need of the C library's, to compile without Apple's SDK.
#include <stddef.h>
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
