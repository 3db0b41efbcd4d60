//! The kernels of an update queue, with every object in view. The steps are not timed.
//!
//! A step's first pull scores the whole queue, and orders as much as the host used in the steps before. So
//! ordering has no call to itself: its cost is that of `score_and_order` less that of `score`.

use criterion::Criterion;
use cullis::{Update, World};

use crate::common::cases::{Cases, time};
use crate::common::worlds::Shorthand;
use crate::scenes::{OBJECTS, cloud, in_full_view};

/// Steps in which a queue learns how much of itself to put in order.
const LESSONS: usize = 100;
const BATCH: usize = 256;

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "queue");
    cases.part("score", OBJECTS, || {
        let mut host = Host::new();
        host.get_used_to(Host::pull_few);
        assert!(!host.orders_all(), "the first pull must order only the front");
        host.get_used_to(Host::pull_few);
        move || {
            host.world.advance();
            time(|| host.pull_few())
        }
    });
    cases.part("score_and_order", OBJECTS, || {
        let mut host = Host::greedy();
        move || {
            host.world.advance();
            let elapsed = time(|| host.pull_few());
            host.pull_rest();
            elapsed
        }
    });
    cases.part("hand_out", OBJECTS - Host::FEW, || {
        let mut host = Host::greedy();
        move || {
            host.world.advance();
            host.pull_few();
            time(|| host.pull_rest())
        }
    });
}

struct Host {
    world: World,
    batch: [Update; BATCH],
}

impl Host {
    const FEW: usize = 64;

    fn new() -> Self {
        let (mut world, _) = in_full_view(&cloud());
        world.edit_layer(|layer| layer.max_updates = u32::MAX);
        Self { world, batch: [Update::default(); _] }
    }

    /// One that takes every object in every step.
    fn greedy() -> Self {
        let mut host = Self::new();
        host.get_used_to(Self::pull_rest);
        assert!(host.orders_all(), "the first pull must order the whole queue");
        host
    }

    fn pull_few(&mut self) -> usize {
        self.world.next_updates(0, &mut self.batch[..Self::FEW]).unwrap().len()
    }

    fn pull_rest(&mut self) -> usize {
        self.world.drain(&mut self.batch)
    }

    fn get_used_to(&mut self, pull: fn(&mut Self) -> usize) {
        for _ in 0..LESSONS {
            self.world.advance();
            pull(self);
        }
    }

    /// Whether the rest of a step's queue is handed out with no more scoring after the first pull.
    fn orders_all(&mut self) -> bool {
        self.world.advance();
        assert_eq!(self.pull_few(), Self::FEW);
        let first = self.world.layer_stats(0).unwrap();
        assert_eq!([first.queued, first.coarse], [OBJECTS as u32, 0]);
        assert_eq!(self.pull_rest(), OBJECTS - Self::FEW);
        self.world.layer_stats(0).unwrap().ingest_time == first.ingest_time
    }
}
