typedef struct __sFILE FILE;
#define BUFSIZ 1024
