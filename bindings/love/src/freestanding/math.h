#define NAN __builtin_nanf("")
