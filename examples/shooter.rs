//! A server judges the shots of players who see each other late, with and without rewinding.

mod common;

use common::{Picture, Stopwatch, row};
use cullis::*;
use glam::{BVec3, Quat, Vec2, Vec3};

const TICKS: usize = 3840;
const TICK: f32 = 1.0 / 64.0;
const PLAYERS: usize = 16;
const HITBOXES: u32 = 0;

/// The round trip: a snapshot takes half of it to reach a client, and the shot the rest to come back.
const LATENCY: f32 = 0.12;
/// A client draws the others this far behind its newest snapshot, so that it has two to blend.
const INTERPOLATION_DELAY: f32 = 0.1;
const SECONDS_AGO: f32 = LATENCY + INTERPOLATION_DELAY;

const TOP_SPEED: f32 = 5.0;
const ACCELERATION: f32 = 40.0;

/// The centre and half extents of the head, the torso, the arms and the legs.
const BODY: [(Vec3, Vec3); 6] = [
    (Vec3::new(0.0, 1.68, 0.0), Vec3::new(0.11, 0.13, 0.11)),
    (Vec3::new(0.0, 1.2, 0.0), Vec3::new(0.21, 0.33, 0.13)),
    (Vec3::new(-0.29, 1.18, 0.0), Vec3::new(0.07, 0.32, 0.07)),
    (Vec3::new(0.29, 1.18, 0.0), Vec3::new(0.07, 0.32, 0.07)),
    (Vec3::new(-0.11, 0.43, 0.0), Vec3::new(0.09, 0.43, 0.09)),
    (Vec3::new(0.11, 0.43, 0.0), Vec3::new(0.09, 0.43, 0.09)),
];

const SHOOTER: (&str, u32) = ("the shooter", 0x8b98adff);
const NOW: (&str, u32) = ("the target now", 0xe5534bff);
const SEEN: (&str, u32) = ("where the shooter saw it", 0x3f72e8ff);
const REWOUND: (&str, u32) = ("rewound by the server", 0x6cf08aff);
const SHOT: (&str, u32) = ("the shot", 0xf0c030ff);

#[derive(Clone, Copy)]
struct Player {
    feet: Vec3,
    speed: f32,
}

impl Player {
    /// Two teams face each other. Players with neighbouring numbers are opponents.
    fn spawn(number: usize) -> Self {
        Self { feet: Vec3::new((number / 2) as f32 * 6.0, 0.0, (number % 2) as f32 * -15.0), speed: 0.0 }
    }

    fn strafe(&mut self, wanted_speed: f32) {
        self.speed += (wanted_speed - self.speed).clamp(-ACCELERATION * TICK, ACCELERATION * TICK);
        self.feet.x += self.speed * TICK;
    }

    fn blend(self, next: Self, share: f32) -> Self {
        Self { feet: self.feet.lerp(next.feet, share), speed: self.speed + share * (next.speed - self.speed) }
    }

    /// A player leans into its run.
    fn hitboxes(self) -> [OrientedBox; BODY.len()] {
        let lean = Quat::from_rotation_z(-0.03 * self.speed);
        BODY.map(|(center, half)| OrientedBox::at(self.feet + lean * center, half).with_rotation(lean))
    }
}

type Snapshot = [Player; PLAYERS];

/// Every player's hitboxes, each with its player's number as its user data.
struct Arena {
    world: World,
    ids: Vec<Id>,
}

impl Arena {
    fn new(config: LayerConfig) -> Result<Self, Error> {
        let (mut world, mut ids) = (World::new(&WorldConfig::new())?, Vec::new());
        world.set_layer_config(HITBOXES, &config)?;
        for number in 0..PLAYERS {
            let options = ObjectOptions::new().with_layer(HITBOXES).with_user_data(number as u64);
            for hitbox in Player::spawn(number).hitboxes() {
                ids.push(world.add_box(hitbox, &options)?);
            }
        }
        Ok(Self { world, ids })
    }

    fn tick(&mut self, players: &Snapshot) -> Result<(), Error> {
        self.world.set_boxes(&self.ids, players.map(Player::hitboxes).as_flattened())?;
        self.world.step(TICK.into())
    }

    /// The first player in the ray's way, other than the shooter.
    fn victim(&self, shooter: usize, ray: Ray, seconds_ago: f32) -> Result<Option<usize>, Error> {
        // Even if all of the shooter's own boxes come first, the next hit fits.
        let mut hits = [Hit::default(); BODY.len() + 1];
        let count = self.world.query_ray_all_at(ray, 1 << HITBOXES, seconds_ago.into(), &mut hits)?;
        for hit in hits.iter().take(count) {
            let owner = self.world.object_options(hit.id)?.user_data as usize;
            if owner != shooter {
                return Ok(Some(owner));
            }
        }
        Ok(None)
    }
}

/// What the clients showed when they fired the shots that arrive now.
fn on_screen(snapshots: &[Snapshot]) -> Option<Snapshot> {
    let ticks_ago = SECONDS_AGO / TICK;
    let later = snapshots.len().checked_sub(ticks_ago as usize + 2)? + 1;
    Some(std::array::from_fn(|i| snapshots[later][i].blend(snapshots[later - 1][i], ticks_ago.fract())))
}

/// From the shooter's head to the target's torso, by a hand that is not quite steady.
fn aim(shooter: Player, target: Player, rng: &mut fastrand::Rng) -> Ray {
    let eye = Vec3::from(shooter.hitboxes()[0].center);
    let shake = Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, 0.0);
    Ray::along(eye, Vec3::from(target.hitboxes()[1].center) + shake - eye)
}

/// One way of judging shots, and its record.
struct Server {
    name: &'static str,
    arena: Arena,
    seconds_ago: f32,
    fair_hits_given: u32,
    misses_given: u32,
}

impl Server {
    fn new(name: &'static str, config: LayerConfig, seconds_ago: f32) -> Result<Self, Error> {
        Ok(Self { name, arena: Arena::new(config)?, seconds_ago, fair_hits_given: 0, misses_given: 0 })
    }

    fn judge(&mut self, shooter: usize, ray: Ray, seen_victim: Option<usize>) -> Result<(), Error> {
        let victim = self.arena.victim(shooter, ray, self.seconds_ago)?;
        self.fair_hits_given += u32::from(victim.is_some() && victim == seen_victim);
        self.misses_given += u32::from(victim.is_some() && seen_victim.is_none());
        Ok(())
    }
}

/// From behind the shooter, above it and to its right.
fn project(point: Vec3) -> Vec2 {
    Vec2::new(point.x - 0.3 * point.z, 0.05 * point.z - point.y)
}

fn draw_box(picture: &mut Picture, hitbox: OrientedBox, width: f32, color: u32) {
    let corner = |bits: usize| {
        let half = Vec3::from(hitbox.half_extents);
        let offset = Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), half, -half);
        project(Vec3::from(hitbox.center) + Quat::from_array(hitbox.rotation) * offset)
    };
    for from in 0..8 {
        for axis in [1, 2, 4].into_iter().filter(|axis| from & axis == 0) {
            picture.line(corner(from), corner(from | axis), width, color);
        }
    }
}

/// Player 0's shot at player 1.
fn draw_shot(server: &Arena, now: &Snapshot, seen: &Snapshot, ray: Ray) -> Result<Picture, Error> {
    let corner = project(now[0].feet) + Vec2::new(-1.0, -3.0);
    let mut picture = Picture::new(corner, corner + Vec2::new(8.0, 3.3));
    for (player, width, color) in [(now[0], 1.2, SHOOTER.1), (now[1], 1.5, NOW.1), (seen[1], 4.5, SEEN.1)] {
        player.hitboxes().into_iter().for_each(|hitbox| draw_box(&mut picture, hitbox, width, color));
    }
    for &id in &server.ids[BODY.len()..2 * BODY.len()] {
        if let Shape::Box(hitbox) = server.world.shape_at(id, SECONDS_AGO.into())? {
            draw_box(&mut picture, hitbox, 1.2, REWOUND.1);
        }
    }
    let (eye, aimed_at) = (Vec3::from(ray.origin), Vec3::from(ray.origin) + Vec3::from(ray.direction));
    picture.line(project(eye), project(aimed_at), 2.0, SHOT.1);
    picture.dot(project(aimed_at), 0.045, SHOT.1);
    Ok(picture)
}

/// The target is in full run, and across from the shooter.
fn is_worth_drawing(now: &Snapshot, seen: &Snapshot) -> bool {
    now[1].feet.x - seen[1].feet.x > 1.0 && (seen[1].feet.x - now[0].feet.x).abs() < 0.5
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let history = LayerConfig::new().with_history(0.5);
    let mut servers = [
        Server::new("Without rewinding", LayerConfig::new(), 0.0)?,
        Server::new("Rewinding, with 20 samples a second", history, SECONDS_AGO)?,
        Server::new("Rewinding, with every tick", history.with_history_rate(1.0 / TICK), SECONDS_AGO)?,
    ];
    // It keeps no history, so what the clients saw is worked out apart from what is judged.
    let mut screen = Arena::new(LayerConfig::new())?;
    let (mut players, mut wanted_speeds): (Snapshot, _) =
        (std::array::from_fn(Player::spawn), [0.0; PLAYERS]);
    let (mut rng, mut ticking) = (fastrand::Rng::with_seed(7), Stopwatch::default());
    let (mut snapshots, mut shots, mut fair_hits, mut picture) = (Vec::new(), 0, 0, None);

    for tick in 0..TICKS {
        for (number, (player, wanted)) in players.iter_mut().zip(&mut wanted_speeds).enumerate() {
            if rng.f32() < 2.0 * TICK {
                let goal = Player::spawn(number).feet.x + 4.0 * rng.f32() - 2.0;
                *wanted = TOP_SPEED.copysign(goal - player.feet.x);
            }
            player.strafe(*wanted);
        }
        snapshots.push(players);
        let [plain, usual, finest] = &mut servers;
        plain.arena.tick(&players)?;
        ticking.time(|| usual.arena.tick(&players))?;
        finest.arena.tick(&players)?;

        let Some(seen) = on_screen(&snapshots) else { continue };
        screen.tick(&seen)?;
        // A client predicts its own player, so the shot starts where the server has that player now.
        let shooter = tick % PLAYERS;
        let ray = aim(players[shooter], seen[shooter ^ 1], &mut rng);
        let seen_victim = screen.victim(shooter, ray, 0.0)?;
        shots += 1;
        fair_hits += u32::from(seen_victim.is_some());
        if picture.is_none() && (shooter, seen_victim) == (0, Some(1)) && is_worth_drawing(&players, &seen) {
            picture = Some(draw_shot(&usual.arena, &players, &seen, ray)?);
        }
        servers.iter_mut().try_for_each(|server| server.judge(shooter, ray, seen_victim))?;
    }

    let (latency, delay) = (1e3 * LATENCY, 1e3 * INTERPOLATION_DELAY);
    println!("{PLAYERS} strafing players, at {latency:.0} ms of latency and {delay:.0} ms of interpolation");
    ticking.print("A tick's moves and step, with history");
    row("Shots", shots);
    row("Fair hits: those that hit on the screen", fair_hits);
    let percent = |part: u32, whole: u32| format!("{:.1}%", 100.0 * part as f32 / whole as f32);
    for server in &servers {
        println!("{}", server.name);
        row("Fair hits that count", percent(server.fair_hits_given, fair_hits));
        row("Misses that count as hits", percent(server.misses_given, shots - fair_hits));
    }
    let title = format!("One shot, at a target that the shooter saw as it was {:.0} ms ago", latency + delay);
    let picture = picture.ok_or("no shot was worth drawing")?;
    Ok(picture.save("shooter", &title, &[SHOOTER, SHOT, SEEN, REWOUND, NOW])?)
}
