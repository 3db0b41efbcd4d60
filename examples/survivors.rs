//! 2,048 enemies chase a player and push each other apart, among 500 pickups, under a 2D camera.

mod common;

use common::{Picture, Stopwatch, row};
use cullis::{Error, Hit, Id, LineFlags, MAIN_VIEW, ObjectOptions, Pair, Ray, Sphere, World, WorldConfig};
use fastrand::Rng;
use glam::{Vec2, Vec3};

const FRAMES: usize = 900;
const DT: f32 = 1.0 / 60.0;
const HALF_SCREEN: Vec2 = Vec2::new(640.0, 360.0);

const ENEMIES: u32 = 0;
const PICKUPS: u32 = 1;
const ENEMY_RADIUS: f32 = 9.0;
const PICKUP_RADIUS: f32 = 5.0;
const MAGNET_RADIUS: f32 = 60.0;
const BEAM_LENGTH: f32 = 260.0;

struct Game {
    world: World,
    rng: Rng,
    player: Vec2,
    aim: Vec2,
    enemies: Vec<Id>,
    /// By an enemy's id's index, like any component array.
    positions: Vec<Vec2>,
    centers: Vec<Vec3>,
    pairs: Vec<Pair>,
    kills: usize,
    collected: usize,
}

fn flat(point: Vec2) -> Vec3 {
    point.extend(0.0)
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut game = Self {
            world: World::new(&WorldConfig::new())?,
            rng: Rng::with_seed(1),
            player: Vec2::ZERO,
            aim: Vec2::X,
            enemies: Vec::new(),
            positions: vec![Vec2::ZERO],
            centers: Vec::new(),
            pairs: Vec::new(),
            kills: 0,
            collected: 0,
        };
        for _ in 0..2048 {
            let (id, position) = game.spawn(ENEMIES, ENEMY_RADIUS, 400.0)?;
            game.enemies.push(id);
            game.positions.resize(game.positions.len().max(id.index() + 1), Vec2::ZERO);
            game.positions[id.index()] = position;
        }
        (0..500).try_for_each(|_| game.spawn(PICKUPS, PICKUP_RADIUS, 0.0).map(drop))?;
        Ok(game)
    }

    fn somewhere(&mut self, least_distance: f32) -> Vec2 {
        let distance = least_distance + 1100.0 * self.rng.f32().sqrt();
        self.player + Vec2::from_angle(self.rng.f32() * std::f32::consts::TAU) * distance
    }

    fn spawn(&mut self, layer: u32, radius: f32, least_distance: f32) -> Result<(Id, Vec2), Error> {
        let (position, options) = (self.somewhere(least_distance), ObjectOptions::new().with_layer(layer));
        Ok((self.world.add_sphere(Sphere::at(flat(position), radius), &options)?, position))
    }

    fn chase(&mut self) {
        for (number, id) in self.enemies.iter().enumerate() {
            let (position, speed) = (&mut self.positions[id.index()], 25.0 + (number % 50) as f32);
            *position = position.move_towards(self.player, speed * DT);
        }
        self.centers.clear();
        self.centers.extend(self.enemies.iter().map(|id| flat(self.positions[id.index()])));
    }

    fn find_overlaps(&mut self) -> Result<usize, Error> {
        loop {
            let count = self.world.query_pairs(1 << ENEMIES, 1 << ENEMIES, 0.0, &mut self.pairs)?;
            if count <= self.pairs.len() {
                return Ok(count);
            }
            self.pairs.resize(2 * count, Pair::default());
        }
    }

    fn push_apart(&mut self, overlaps: usize) {
        for pair in &self.pairs[..overlaps] {
            let (a, b) = (pair.first.index(), pair.second.index());
            let (way, distance) = (self.positions[b] - self.positions[a]).normalize_and_length();
            let push = way * (ENEMY_RADIUS - distance / 2.0).max(0.0);
            self.positions[a] -= push;
            self.positions[b] += push;
        }
    }

    /// Collects what is in the magnet's reach, and fires a piercing beam at the nearest enemy.
    fn act(&mut self, fires: bool) -> Result<(), Error> {
        let (mut pickups, mut hits) = ([Id::default(); 16], [Hit::default(); 6]);
        let count = self.world.query_sphere(
            Sphere::at(flat(self.player), MAGNET_RADIUS),
            1 << PICKUPS,
            &mut pickups,
        )?;
        for &pickup in pickups.iter().take(count) {
            self.world.remove_object(pickup)?;
            self.spawn(PICKUPS, PICKUP_RADIUS, 200.0)?;
            self.collected += 1;
        }
        if self.world.query_nearest_to(flat(self.player), BEAM_LENGTH, 1 << ENEMIES, &mut hits[..1])? == 1 {
            self.aim = (self.positions[hits[0].id.index()] - self.player).normalize_or(Vec2::X);
            let beam = Ray::between(flat(self.player), flat(self.player + self.aim * BEAM_LENGTH));
            let count = if fires { self.world.query_ray_all(beam, 1 << ENEMIES, &mut hits)? } else { 0 };
            for hit in hits.iter().take(count) {
                self.positions[hit.id.index()] = self.somewhere(750.0);
                self.kills += 1;
            }
        }
        Ok(())
    }

    fn draw(&self) -> Result<(), Box<dyn std::error::Error>> {
        const LEGEND: [(&str, u32); 5] = [
            ("player, magnet and beam", 0x58d6ffff),
            ("enemy on screen", 0xf2545bff),
            ("enemy off screen", 0x6b3a42ff),
            ("pickup on screen", 0xffd75eff),
            ("pickup off screen", 0x6e6236ff),
        ];
        let mut picture = Picture::new(self.player - HALF_SCREEN * 1.5, self.player + HALF_SCREEN * 1.5);
        for (layer, colors) in [(PICKUPS, &LEGEND[3..]), (ENEMIES, &LEGEND[1..])] {
            for id in self.world.list_objects(1 << layer) {
                let Sphere { center: [x, y, _], radius } = self.world.shape(id)?.bounding_sphere();
                picture.dot(
                    Vec2::new(x, y),
                    radius,
                    colors[usize::from(!self.world.is_visible(MAIN_VIEW, id)?)].1,
                );
            }
        }
        picture.outline(&self.world, LineFlags::FRUSTUM, 1.0, 2, 1.0)?;
        picture.dot(self.player, MAGNET_RADIUS, 0x58d6ff40);
        picture.line(self.player, self.player + self.aim * BEAM_LENGTH, 2.5, LEGEND[0].1);
        picture.dot(self.player, 14.0, LEGEND[0].1);
        Ok(picture.save("survivors", "2,048 enemies keep apart while they chase the player", &LEGEND)?)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Game::new()?;
    let [mut moving, mut pairing, mut acting, mut culling] = <[Stopwatch; 4]>::default();
    let mut all_overlaps = 0;
    for frame in 0..FRAMES {
        game.player += Vec2::from_angle(0.25 * frame as f32 * DT) * 90.0 * DT;
        game.chase();
        moving.time(|| game.world.move_objects_to(&game.enemies, &game.centers))?;
        let overlaps = pairing.time(|| game.find_overlaps())?;
        game.push_apart(overlaps);
        acting.time(|| game.act(frame % 4 == 0))?;
        culling.time(|| {
            let (min, max) = (game.player - HALF_SCREEN, game.player + HALF_SCREEN);
            game.world.set_camera_2d_between(MAIN_VIEW, min, max)?;
            game.world.step(DT.into())
        })?;
        all_overlaps += overlaps;
    }
    println!("2048 enemies and 500 pickups, {FRAMES} frames");
    moving.print("Moving every enemy");
    pairing.print("Finding all that overlap");
    acting.print("Magnet, auto-aim and beam");
    culling.print("Culling, with events");
    row("Overlapping pairs a frame", all_overlaps / FRAMES);
    row("On screen in the last frame", game.world.visible(MAIN_VIEW)?.len());
    row("Enemies hit", game.kills);
    row("Pickups collected", game.collected);
    game.draw()
}
