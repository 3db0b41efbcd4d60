// Checks the library against a brute-force oracle, and prints digests that are equal on every platform.
#include "conformance.h"

int main(void) {
    CHECK(cullis_library_version() == CULLIS_VERSION);
    check_visibility();
    check_occluders();
    check_queries();
    check_schedule();
    check_sharing();
    check_rendering();
    check_rewinding();
    check_recording();
    return 0;
}
