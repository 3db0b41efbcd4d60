//! The library's version.

/// The version of this header. The major number is that of the shared library's soname.
pub const VERSION_MAJOR: u32 = 0;
/// Rises when something is added.
pub const VERSION_MINOR: u32 = 1;
/// Rises with a release that only mends.
pub const VERSION_PATCH: u32 = 0;
/// The three as one number: major * 1000000 + minor * 1000 + patch.
pub const VERSION: u32 = 1000;

/// The `VERSION` of the library that is running. It serves a program whose header has the same major
/// number and a minor number that is no higher.
#[unsafe(no_mangle)]
pub extern "C" fn cullis_library_version() -> u32 {
    VERSION
}

#[cfg(test)]
mod tests {
    use super::*;

    // The constants are literals so that a binding's generator can read them from the header.
    #[test]
    fn the_version_is_the_crates() {
        assert_eq!(
            std::format!("{VERSION_MAJOR}.{VERSION_MINOR}.{VERSION_PATCH}"),
            env!("CARGO_PKG_VERSION")
        );
        assert_eq!(
            cullis_library_version(),
            VERSION_MAJOR * 1_000_000 + VERSION_MINOR * 1000 + VERSION_PATCH
        );
    }
}
