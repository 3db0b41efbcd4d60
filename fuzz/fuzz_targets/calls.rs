//! The coverage-guided target, which `tools/fuzz` runs.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    cullis_fuzz::play(script);
});
