//! Rewound rays beside blending and testing every box, and a server's frame with history beside one without.

use std::collections::VecDeque;

use cullis::{Id, LayerConfig, ObjectOptions, OrientedBox, Ray, RestartFlags, World, WorldConfig};
use fastrand::Rng;
use glam::{Quat, Vec3, Vec3A};

use crate::common::scenes::within;
use crate::harness::{Contender, Races, Rules, Side, side, timed};

const DT: f64 = 1.0 / 60.0;
const STEPS_A_SAMPLE: usize = 3;
const SHOTS_A_FRAME: usize = 8;

/// Bodies that run about a field at up to 7 units a second, each made of boxes.
struct Arena {
    half: Vec3,
    /// A place and a velocity.
    bodies: Vec<(Vec3, Vec3)>,
    /// From a body's place to each of its boxes. With more than one, they swing and turn.
    limbs: Vec<Vec3>,
    boxes: Vec<OrientedBox>,
    centers: Vec<[f32; 3]>,
    steps: usize,
    rng: Rng,
}

impl Arena {
    fn players() -> Self {
        Self::new(64, 16, 50.0)
    }

    fn movers() -> Self {
        Self::new(10_000, 1, 500.0)
    }

    fn many_movers() -> Self {
        Self::new(100_000, 1, 1600.0)
    }

    fn new(bodies: usize, limbs: usize, half_width: f32) -> Self {
        let (mut rng, half) = (Rng::with_seed(1), Vec3::new(half_width, 2.0, half_width));
        let extents = Vec3::splat(if limbs > 1 { 0.15 } else { 0.6 });
        let mut arena = Self {
            half,
            boxes: (0..bodies * limbs)
                .map(|_| OrientedBox::at(Vec3::ZERO, extents).with_rotation(Quat::from_rotation_y(rng.f32())))
                .collect(),
            bodies: (0..bodies)
                .map(|_| (within(&mut rng, half), within(&mut rng, Vec3::new(5.0, 0.0, 5.0))))
                .collect(),
            limbs: (0..limbs).map(|_| within(&mut rng, Vec3::new(0.4, 0.9, 0.2))).collect(),
            centers: Vec::new(),
            steps: 0,
            rng,
        };
        arena.advance();
        arena
    }

    fn advance(&mut self) {
        self.steps += 1;
        let time = (self.steps as f64 * DT) as f32;
        for ((place, velocity), boxes) in self.bodies.iter_mut().zip(self.boxes.chunks_mut(self.limbs.len()))
        {
            *velocity = Vec3::select(place.abs().cmpgt(self.half), velocity.copysign(-*place), *velocity);
            *place += *velocity * DT as f32;
            for (shape, &limb) in boxes.iter_mut().zip(&self.limbs) {
                if self.limbs.len() > 1 {
                    let swing = Quat::from_rotation_x(0.5 * (6.0 * time + 4.0 * limb.y).sin());
                    shape.rotation = (Quat::from_rotation_y(time * velocity.x / 5.0) * swing).into();
                }
                shape.center = (*place + Quat::from_array(shape.rotation) * limb).into();
            }
        }
        self.centers.clear();
        self.centers.extend(self.boxes.iter().map(|shape| shape.center));
    }

    /// From anywhere towards where a body was, and how long ago that was.
    fn shot(&mut self) -> (Ray, f64) {
        let seconds_ago = 0.05 + 0.25 * self.rng.f64();
        let (place, velocity) = self.bodies[self.rng.usize(..self.bodies.len())];
        let target = place - velocity * seconds_ago as f32 + within(&mut self.rng, Vec3::splat(0.6));
        let origin = within(&mut self.rng, self.half);
        (Ray::along(origin, (target - origin).normalize()), seconds_ago)
    }
}

struct Server {
    arena: Arena,
    world: World,
    ids: Vec<Id>,
}

impl Contender for Server {
    fn world(&self) -> Option<&World> {
        Some(&self.world)
    }
}

impl Server {
    fn new(arena: Arena, history: f32) -> Self {
        let (mut world, mut ids) =
            (World::new(&WorldConfig::default()).unwrap(), vec![Id::default(); arena.boxes.len()]);
        world.set_layer_config(0, &LayerConfig::new().with_history(history)).unwrap();
        world.add_boxes(&arena.boxes, None, &ObjectOptions::new(), &mut ids).unwrap();
        let mut server = Self { arena, world, ids };
        for _ in 0..90 {
            server.arena.advance();
            server.step();
        }
        server
    }

    /// Boxes that do not turn are moved, which is the cheapest edit.
    fn step(&mut self) -> usize {
        match self.arena.limbs.len() {
            1 => self.world.move_objects(&self.ids, &self.arena.centers).unwrap(),
            _ => self.world.set_boxes(&self.ids, &self.arena.boxes).unwrap(),
        }
        self.world.step(DT).unwrap();
        self.ids.len()
    }
}

/// A second of every box at 20 Hz, the latest first.
struct Snapshots {
    arena: Arena,
    samples: VecDeque<Vec<OrientedBox>>,
    steps_since_sample: usize,
}

impl Contender for Snapshots {}

impl Snapshots {
    fn new(arena: Arena) -> Self {
        let mut snapshots = Self { arena, samples: VecDeque::new(), steps_since_sample: STEPS_A_SAMPLE - 1 };
        (0..90).for_each(|_| snapshots.advance());
        snapshots
    }

    fn advance(&mut self) {
        self.arena.advance();
        self.steps_since_sample = (self.steps_since_sample + 1) % STEPS_A_SAMPLE;
        if self.steps_since_sample == 0 {
            self.samples.truncate(20);
            self.samples.push_front(self.arena.boxes.clone());
        }
    }

    fn first_hit(&self, ray: Ray, seconds_ago: f64) -> Option<f32> {
        let age = (seconds_ago / DT - self.steps_since_sample as f64) / STEPS_A_SAMPLE as f64;
        let (share, mut nearest) = (age.fract() as f32, f32::INFINITY);
        for (later, earlier) in self.samples[age as usize].iter().zip(&self.samples[age as usize + 1]) {
            let center = Vec3A::from(later.center).lerp(earlier.center.into(), share);
            let half = Vec3A::from(later.half_extents).lerp(earlier.half_extents.into(), share);
            let to_local =
                Quat::from_array(later.rotation).lerp(Quat::from_array(earlier.rotation), share).inverse();
            let start = to_local * (Vec3A::from(ray.origin) - center);
            let inverse = (to_local * Vec3A::from(ray.direction)).recip();
            let (low, high) = ((-half - start) * inverse, (half - start) * inverse);
            let enter = low.min(high).max_element().max(0.0);
            if enter <= low.max(high).min_element() && enter < nearest {
                nearest = enter;
            }
        }
        nearest.is_finite().then_some(nearest)
    }
}

/// In each frame, `respawns` objects lose their past.
fn shooting(arena: fn() -> Arena, respawns: usize) -> [Side; 2] {
    let theirs = side(Snapshots::new(arena()), |rival, _| {
        rival.advance();
        let shots = [(); SHOTS_A_FRAME].map(|()| rival.arena.shot());
        timed(|| {
            shots.iter().filter_map(|&(ray, ago)| std::hint::black_box(rival.first_hit(ray, ago))).count()
        })
    });
    let ours = side(Server::new(arena(), 1.0), move |server, frame| {
        server.arena.advance();
        for turn in frame * respawns..(frame + 1) * respawns {
            let id = server.ids[turn * 7919 % server.ids.len()];
            server.world.restart_object(id, RestartFlags::HISTORY).unwrap();
        }
        server.step();
        let shots = [(); SHOTS_A_FRAME].map(|()| server.arena.shot());
        timed(|| {
            shots.iter().filter_map(|&(ray, ago)| server.world.query_ray_at(ray, 1, ago).unwrap()).count()
        })
    });
    [theirs, ours]
}

fn keeping(arena: Arena, history: f32) -> Side {
    side(Server::new(arena, history), |server, _| {
        server.arena.advance();
        timed(|| server.step())
    })
}

pub fn all(races: &mut Races) {
    let rows = [
        ("players", Arena::players as fn() -> Arena),
        ("movers", Arena::movers),
        ("movers-100k", Arena::many_movers),
    ];
    for (row, arena) in rows {
        races.race(&format!("rewind/rays-{row}"), Rules::against("every box"), || shooting(arena, 0));
        races.race(&format!("rewind/keep-{row}"), Rules::against("no history"), || {
            [0.0, 1.0].map(|history| keeping(arena(), history))
        });
    }
    let rules = Rules::against("every box").with_other_answers();
    races.race("rewind/rays-respawning", rules, || shooting(Arena::movers, 100));
}
