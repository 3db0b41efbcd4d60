// The floating-point mode of a host's debug build at its strictest. It needs glibc, and _GNU_SOURCE.
#ifndef TRAPS_H
#define TRAPS_H

#include <fenv.h>

#include "check.h"

static inline fenv_t begin_trapping(void) {
    fenv_t mode;
    memset(&mode, 0, sizeof mode);
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_ALL_EXCEPT);
    fegetenv(&mode);
    return mode;
}

// The library must have left the mode and the flags as they were.
static inline void end_trapping(const fenv_t *before) {
    fenv_t after;
    memset(&after, 0, sizeof after);
    fegetenv(&after);
    fesetenv(FE_DFL_ENV);
    CHECK(memcmp(before, &after, sizeof after) == 0);
}

// tools/checks/c defines each call of the header anew with this.
#define TRAPPING(name, parameters, arguments)                                                                          \
    static inline CullisStatus trapping_##name parameters {                                                            \
        fenv_t mode = begin_trapping();                                                                                \
        CullisStatus status = name arguments;                                                                          \
        end_trapping(&mode);                                                                                           \
        return status;                                                                                                 \
    }

#endif
