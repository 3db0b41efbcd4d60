//! A world, its twin and the model of both.
//!
//! The world gets every call, and the twin only those that succeed. They must answer alike ever after,
//! which shows that a failed call changed nothing, not even what only a later step would reveal.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::fmt::{Arguments, Debug};
use std::mem::MaybeUninit;
use std::rc::Rc;

use cullis::ffi::status::*;
use cullis::ffi::{Handle, world::*};
use cullis::*;

use crate::draw::Draw;
use crate::host::is_unwritten;
use crate::layers::Layer;
use crate::objects::Objects;
use crate::scenery::Zone;
use crate::step::Loan;
use crate::surfaces::Surface;
use crate::views::View;
use crate::world::Clock;

/// Makes a call on the world and its twin, checks its status, and tells whether it gave an answer.
macro_rules! call {
    ($session:expr, $function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the world is live, and each pointer is null or has the memory that the call describes.
        $session.call(stringify!($function), &|world| unsafe { $function(world, $($argument),*) })
    };
}

/// Gives what a valid const call writes to its last pointer. `sized` passes that output's size as well.
macro_rules! get {
    ($session:expr, sized $function:ident($($argument:expr),*)) => {
        // SAFETY: the world is live, and the output has that size.
        $session.get(|world, output, size| unsafe { $function(world, $($argument,)* output, size) })
    };
    ($session:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: the world is live, and the output has room for its type.
        $session.get(|world, output, _| unsafe { $function(world, $($argument,)* output) })
    };
}
pub(crate) use {call, get};

/// Sums over a play, by which a test shows that scripts reach what they are meant to.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How often each function succeeded, and how often it failed.
    pub calls: BTreeMap<&'static str, [u64; 2]>,
    /// How often each thing of note happened.
    pub counts: BTreeMap<&'static str, u64>,
    /// All that was recorded.
    pub recording: Vec<u8>,
}

pub struct Session {
    pub draw: Draw,
    pub worlds: [*mut Handle; 2],
    pub clock: Rc<Clock>,
    pub config: WorldConfig,
    pub objects: Objects,
    pub views: BTreeMap<ViewId, View>,
    pub layers: BTreeMap<u32, Layer>,
    pub occluders: BTreeMap<OccluderId, OrientedBox>,
    pub surfaces: BTreeMap<OccluderId, Surface>,
    pub zones: BTreeMap<ZoneId, Zone>,
    /// Ids of every kind that were removed.
    pub stale_ids: Vec<u32>,
    pub loans: Vec<Loan>,
    /// The lengths of all shifts of the origin.
    pub shifted: f64,
    pub time: f64,
    pub steps: u64,
    pub work: usize,
    pub recording: Vec<u8>,
    tally: Cell<Tally>,
    traces: bool,
}

impl Session {
    pub fn new(mut draw: Draw) -> Self {
        let (worlds, config) = crate::world::create_twins(&mut draw);
        let mut session = Self {
            views: [(MAIN_VIEW, View::new(ViewConfig::default()))].into(),
            draw,
            worlds,
            config,
            clock: <_>::default(),
            objects: <_>::default(),
            layers: <_>::default(),
            occluders: <_>::default(),
            surfaces: <_>::default(),
            zones: <_>::default(),
            stale_ids: Vec::new(),
            loans: Vec::new(),
            shifted: 0.0,
            time: 0.0,
            steps: 0,
            work: 0,
            recording: Vec::new(),
            tally: <_>::default(),
            traces: std::env::var_os("CULLIS_FUZZ_TRACE").is_some(),
        };
        session.trace(format_args!("{:?}\n{config:?}", session.draw.site));
        session.install_clock();
        // Most scripts need a camera to get anywhere.
        if session.draw.dice.chance(0.9) {
            session.set_camera();
        }
        if session.draw.dice.chance(0.5) {
            session.send_layer_config(0, LayerConfig::default().with_history(1.0));
        }
        session
    }

    pub fn trace(&self, text: Arguments) {
        if self.traces {
            eprintln!("{text}");
        }
    }

    pub fn count(&self, what: &'static str, times: usize) {
        let mut tally = self.tally.take();
        *tally.counts.entry(what).or_default() += times as u64;
        self.tally.set(tally);
    }

    pub fn last_error(&self) -> String {
        // SAFETY: the world is live, and the text is copied at once.
        unsafe { CStr::from_ptr(cullis_world_last_error(self.worlds[0])) }.to_str().unwrap().into()
    }

    pub fn call(&mut self, name: &'static str, call: &dyn Fn(*mut Handle) -> Status) -> bool {
        let (may_fail, must_fail) =
            (std::mem::take(&mut self.draw.may_fail), std::mem::take(&mut self.draw.must_fail));
        let start = self.clock.now.get();
        let status = call(self.worlds[0]);
        let written = self.draw.memory.take_written();
        let has_answer = matches!(status, OK | ERROR_BUFFER_TOO_SMALL);
        self.tally.get_mut().calls.entry(name).or_default()[usize::from(!has_answer)] += 1;
        self.work += 2;
        self.clock.now.set(start);
        if has_answer {
            assert!(!must_fail, "{name} accepted an invalid argument");
            assert_eq!(call(self.worlds[1]), status, "{name} has another status in the twin");
            assert!(self.draw.memory.end_call() == written, "{name} has another answer in the twin");
        } else {
            self.draw.memory.end_call();
            let error = self.last_error();
            self.trace(format_args!("  {name} gave {status}; the last error is: {error}"));
            let is_fault = matches!(status, ERROR_POISONED | ERROR_INTERNAL | ERROR_OUT_OF_MEMORY);
            assert!(!is_fault && (may_fail || must_fail), "{name} gave {status}: {error}");
            assert!(is_unwritten(&written), "{name} failed, but wrote an output");
            self.compare_stats();
        }
        has_answer
    }

    #[track_caller]
    pub fn get<T: Debug + PartialEq>(&self, get: impl Fn(*const Handle, *mut T, u32) -> Status) -> T {
        let [answer, of_twin] = self.worlds.map(|world| {
            let mut output = MaybeUninit::uninit();
            assert_eq!(get(world, output.as_mut_ptr(), size_of::<T>() as u32), OK);
            // SAFETY: a call that succeeds writes its output.
            unsafe { output.assume_init() }
        });
        // NaN differs from itself, so this also shows that no answer holds one.
        assert_eq!(answer, of_twin);
        answer
    }

    pub fn compare_stats(&self) -> Stats {
        let stats: Stats = get!(self, sized cullis_world_get_stats());
        assert_eq!(stats.objects as usize, self.objects.len());
        stats
    }

    pub fn self_check(&mut self) {
        // SAFETY: the world is live.
        let status = unsafe { cullis_world_self_check(self.worlds[0]) };
        assert_eq!(status, OK, "{}", self.last_error());
        self.work += self.objects.len() / 2;
    }

    pub fn finish(mut self) -> Tally {
        self.draw.begin(&[0; _]);
        self.self_check();
        self.step();
        self.pull();
        self.pull_most_urgent();
        self.check_objects();
        self.self_check();
        self.check_recording();
        Tally { recording: std::mem::take(&mut self.recording), ..self.tally.take() }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: nothing uses the worlds, or what they lent, after this.
        self.worlds.into_iter().for_each(|world| unsafe { cullis_world_destroy(world) });
    }
}
