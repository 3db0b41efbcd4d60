//! The quick form of the reader's fuzzer: recordings with a few numbers changed, from fixed seeds. `CULLIS_TEST_EFFORT`
//! and `CULLIS_TEST_SEED` work as in `seeded.rs`, and `CULLIS_FUZZ_RECORDING` names a file to read instead.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, panic};

use cullis_fuzz::{COMMAND_SIZE, play, read_damaged};
use fastrand::Rng;

const ORIGINALS: u64 = 12;
const COPIES_OF_EACH: usize = 250;
/// A world takes some memory however empty it is, and each of its 48 views may have a depth buffer.
const BYTES_FOR_ANY_FILE: usize = 32 << 20;
const BYTES_A_BYTE: usize = 100;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

// SAFETY: it only counts what the system's allocator does.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

fn damage(file: &mut [u8], random: &mut Rng) {
    let extreme =
        [0.0, -1.0, 1e-40, 1e-300, 9e11, 1e30, 3e38, 1e300, f64::INFINITY, f64::NAN][random.usize(..10)];
    let (place, from) = (random.usize(..file.len() - 8), random.usize(..file.len() - 8));
    let bytes = match random.u8(..6) {
        0 => vec![file[place] ^ 1 << random.u8(..8)],
        1 => vec![random.u8(..50)],
        2 => [0, 1, 4_190_000, u32::MAX][random.usize(..4)].to_le_bytes().into(),
        3 => (extreme as f32).to_le_bytes().into(),
        4 => extreme.to_le_bytes().into(),
        _ => file[from..from + 4].into(),
    };
    file[place..][..bytes.len()].copy_from_slice(&bytes);
}

/// The stored file, or that of a script of calls.
fn original(random: &mut Rng) -> Vec<u8> {
    loop {
        if random.u8(..4) == 0 {
            return include_bytes!("../../tests/recordings/version-1.cullis").into();
        }
        let mut script = vec![0; COMMAND_SIZE * 80];
        random.fill(&mut script);
        let recording = play(&script).recording;
        if (1000..30_000).contains(&recording.len()) && read_damaged(&recording) {
            return recording;
        }
    }
}

fn read_within_memory(file: &[u8]) -> bool {
    let before = HELD.load(Relaxed);
    PEAK.store(before, Relaxed);
    let was_read = read_damaged(file);
    let taken = PEAK.load(Relaxed) - before;
    assert!(taken < BYTES_FOR_ANY_FILE + BYTES_A_BYTE * file.len(), "{} bytes took {taken}", file.len());
    was_read
}

#[test]
fn no_damage_makes_the_reader_panic_or_take_much_memory() {
    if let Some(path) = env::var_os("CULLIS_FUZZ_RECORDING") {
        read_within_memory(&fs::read(path).unwrap());
        return;
    }
    let setting = |name| env::var(name).map_or(1, |value| value.parse::<u64>().expect("a number"));
    let (first_seed, mut outcomes) = (setting("CULLIS_TEST_SEED") * 1_000_000, [0; 2]);
    for seed in first_seed..first_seed + ORIGINALS * setting("CULLIS_TEST_EFFORT") {
        let mut random = Rng::with_seed(seed);
        let original = original(&mut random);
        for _ in 0..COPIES_OF_EACH {
            let mut file = original.clone();
            (0..random.usize(1..4)).for_each(|_| damage(&mut file, &mut random));
            let was_read = panic::catch_unwind(|| read_within_memory(&file)).unwrap_or_else(|_| {
                let path = format!("{}/recording-{seed}", env!("CARGO_TARGET_TMPDIR"));
                fs::write(&path, &file).unwrap();
                panic!("to read it again: CULLIS_FUZZ_RECORDING={path} tools/test fuzz")
            });
            outcomes[usize::from(was_read)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 400), "refused, and read: {outcomes:?}");
}
