//! Runs two contenders in turns under criterion, and keeps the time of every frame for the table.
//!
//! Taking turns makes both feel the same machine, so their ratio holds from run to run where the times
//! do not. Criterion picks the rows, paces them, and keeps baselines of the second contender's time a frame.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use cullis::{MAIN_VIEW, World};

/// One frame's work: how long it took, and how many objects it found.
pub struct Lap {
    time: Duration,
    found: usize,
}

pub fn timed(work: impl FnOnce() -> usize) -> Lap {
    let start = Instant::now();
    let found = std::hint::black_box(work());
    Lap { time: start.elapsed(), found }
}

pub trait Contender {
    /// The world whose proofs and memory the table reports.
    fn world(&self) -> Option<&World> {
        None
    }
}

trait Runner {
    fn run(&mut self, frame: usize) -> Lap;
    fn world(&self) -> Option<&World>;
}

impl<C: Contender, F: FnMut(&mut C, usize) -> Lap> Runner for (C, F) {
    fn run(&mut self, frame: usize) -> Lap {
        (self.1)(&mut self.0, frame)
    }

    fn world(&self) -> Option<&World> {
        self.0.world()
    }
}

/// A contender, what it does in each frame, and its record so far.
pub struct Side {
    runner: Box<dyn Runner>,
    microseconds: Vec<f64>,
    found: usize,
    proven: u64,
    tested: u64,
    note: Option<String>,
}

pub fn side<C: Contender + 'static>(contender: C, lap: impl FnMut(&mut C, usize) -> Lap + 'static) -> Side {
    Side {
        runner: Box::new((contender, lap)),
        microseconds: Vec::new(),
        found: 0,
        proven: 0,
        tested: 0,
        note: None,
    }
}

impl Side {
    /// Gives the table a line to print below the row.
    pub fn with_note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }

    /// The first turn only warms up, so it is dropped from the table.
    fn take_turn(&mut self, frames: usize) -> Duration {
        let mut total = Duration::ZERO;
        for _ in 0..frames {
            let Lap { time, found } = self.runner.run(self.microseconds.len());
            self.microseconds.push(time.as_secs_f64() * 1e6);
            (total, self.found) = (total + time, self.found + found);
            if let Some(stats) = self.runner.world().and_then(|world| world.view_stats(MAIN_VIEW).ok()) {
                self.proven += u64::from(stats.regions_proven);
                self.tested += u64::from(stats.regions_tested);
            }
        }
        total / frames as u32
    }

    fn summary(&self, warm_up: usize) -> Summary {
        let mut times = self.microseconds[warm_up.min(self.microseconds.len() - 1)..].to_vec();
        times.sort_by(f64::total_cmp);
        let stats = self.runner.world().map(World::stats);
        Summary {
            median: times[times.len() / 2],
            mean: times.iter().sum::<f64>() / times.len() as f64,
            slow: times[times.len() * 95 / 100],
            tail: (times.len() >= 2000).then(|| times[times.len() * 999 / 1000]),
            worst: times[times.len() - 1],
            bytes: stats.map(|stats| stats.bytes_held as f64 / f64::from(stats.objects)),
        }
    }
}

struct Summary {
    median: f64,
    mean: f64,
    /// The 95th percentile.
    slow: f64,
    /// The 99.9th percentile, if there were frames enough to tell.
    tail: Option<f64>,
    worst: f64,
    /// For each object.
    bytes: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub rival: &'static str,
    pub frames_a_turn: usize,
    /// Whether both must find as many objects, rounding aside.
    pub same_answers: bool,
}

impl Rules {
    pub const fn against(rival: &'static str) -> Self {
        Self { rival, frames_a_turn: 20, same_answers: true }
    }

    pub const fn with_other_answers(self) -> Self {
        Self { same_answers: false, ..self }
    }
}

pub struct Races {
    criterion: Criterion,
    rows: Vec<String>,
}

impl Races {
    pub fn from_arguments() -> Self {
        let criterion = Criterion::default()
            .sample_size(10)
            .nresamples(2000)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_millis(1200))
            .configure_from_args()
            // The table is the report, and a plot would show only one contender.
            .without_plots();
        Self { criterion, rows: Vec::new() }
    }

    /// `name` is "group/row". `set_up` gives the rival and then Cullis, and runs only if the row does.
    pub fn race(&mut self, name: &str, rules: Rules, set_up: impl Fn() -> [Side; 2]) {
        let (group, row) = name.split_once('/').expect("a name has a group");
        let mut sides = None;
        let mut group = self.criterion.benchmark_group(group);
        group.sampling_mode(SamplingMode::Flat).bench_function(row, |bencher| {
            let [rival, ours] = sides.get_or_insert_with(&set_up);
            bencher.iter_custom(|turns| {
                let turn = |_| {
                    rival.take_turn(rules.frames_a_turn);
                    ours.take_turn(rules.frames_a_turn)
                };
                (0..turns).map(turn).sum()
            });
        });
        group.finish();
        self.rows.extend(sides.map(|sides| describe(name, rules, &sides)));
    }

    pub fn print_table(&self) {
        println!("\nTimes are microseconds a frame. A ratio is the rival's time over that of Cullis.\n");
        println!(
            "{:<26} {:<14} {:>9} {:>9} {:>8} {:>8} {:>8} {:>8} {:>8} {:>6} {:>6}",
            "",
            "rival",
            "its median",
            "our median",
            "ratio",
            "of means",
            "of 95%",
            "99.9%",
            "worst",
            "proven",
            "B/obj",
        );
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}

fn describe(name: &str, rules: Rules, sides: &[Side; 2]) -> String {
    let [rival, ours] = sides.each_ref().map(|side| side.summary(rules.frames_a_turn));
    let Side { found, proven, tested, .. } = sides[1];
    let share_found = found as f64 / sides[0].found as f64;
    assert!(
        !rules.same_answers || (share_found - 1.0).abs() < 0.002,
        "{name}: the rival found {} objects, and Cullis {found}",
        sides[0].found
    );
    let ratio = |theirs: f64, ours: f64| match theirs / ours {
        ratio @ 0.2.. => format!("{ratio:.2}x"),
        ratio => format!("1/{:.1}", 1.0 / ratio),
    };
    let rounded =
        |figure: Option<f64>, unit| figure.map_or("-".into(), |figure| format!("{figure:.0}{unit}"));
    let mut row = format!(
        "{name:<26} {:<14} {:>10.1} {:>10.1} {:>8} {:>8} {:>8} {:>8} {:>8.0} {:>6} {:>6}",
        rules.rival,
        rival.median,
        ours.median,
        ratio(rival.median, ours.median),
        ratio(rival.mean, ours.mean),
        ratio(rival.slow, ours.slow),
        rounded(ours.tail, ""),
        ours.worst,
        rounded((tested > 0).then(|| 100.0 * proven as f64 / (proven + tested) as f64), "%"),
        rounded(ours.bytes, ""),
    );
    if let Some(bytes) = rival.bytes {
        row += &format!("  rival: {bytes:.0} B/obj");
    }
    if !rules.same_answers {
        row += &format!("  finds {:.0}% of the rival's", 100.0 * share_found);
    }
    for note in sides.iter().filter_map(|side| side.note.as_ref()) {
        row += &format!("\n    {note}");
    }
    row
}
