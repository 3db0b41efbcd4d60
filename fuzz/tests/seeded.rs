//! The quick form of the fuzzer: scripts from fixed seeds. `CULLIS_TEST_EFFORT=20` plays twenty times as
//! many, `CULLIS_TEST_SEED` picks other ones, and `CULLIS_FUZZ_SCRIPT` names a file to play instead.

use std::{env, fs, panic};

use cullis_fuzz::{COMMAND_SIZE, Tally, play};

const SCRIPTS: u64 = 600;

fn from_environment(name: &str) -> u64 {
    env::var(name).map_or(1, |value| value.parse().expect("a number"))
}

/// Cuts out each command that the failure does not need, saves the rest and plays it once more.
fn fail_with_shortest(mut script: Vec<u8>, seed: u64) -> ! {
    let report = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    for start in (COMMAND_SIZE..script.len()).step_by(COMMAND_SIZE).rev() {
        let shorter = [&script[..start], &script[start + COMMAND_SIZE..]].concat();
        if panic::catch_unwind(|| play(&shorter)).is_err() {
            script = shorter;
        }
    }
    panic::set_hook(report);
    let path = format!("{}/script-{seed}", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, &script).unwrap();
    eprintln!("to play it again: CULLIS_FUZZ_TRACE=1 CULLIS_FUZZ_SCRIPT={path} tools/test fuzz");
    play(&script);
    unreachable!("a script plays the same each time");
}

#[test]
fn scripts_get_right_answers() {
    if let Some(path) = env::var_os("CULLIS_FUZZ_SCRIPT") {
        play(&fs::read(path).unwrap());
        return;
    }
    let (mut total, first_seed) = (Tally::default(), from_environment("CULLIS_TEST_SEED") * 1_000_000);
    for seed in first_seed..first_seed + SCRIPTS * from_environment("CULLIS_TEST_EFFORT") {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut script = vec![0; COMMAND_SIZE * random.usize(10..120)];
        random.fill(&mut script);
        let tally =
            panic::catch_unwind(|| play(&script)).unwrap_or_else(|_| fail_with_shortest(script, seed));
        for (name, outcomes) in tally.calls {
            let sums = total.calls.entry(name).or_default();
            *sums = [sums[0] + outcomes[0], sums[1] + outcomes[1]];
        }
        tally.counts.into_iter().for_each(|(what, count)| *total.counts.entry(what).or_default() += count);
    }
    println!("{total:?}");
    for (name, [answers, refusals]) in total.calls {
        let cannot_fail = ["objects_clear", "set_clock", "start_recording", "stop_recording"]
            .iter()
            .any(|end| name.ends_with(end));
        assert!(
            answers > 50 && (refusals > 5 || cannot_fail),
            "{name}: {answers} answers, {refusals} refusals"
        );
    }
    assert!(total.counts.values().all(|&count| count > 1000), "scripts reach too little: {:?}", total.counts);
}
