//! A command's arguments: ordinary ones, and now and then an odd one, which may or may not be valid.

use cullis::*;
use glam::DVec3;

use crate::COMMAND_SIZE;
use crate::host::Memory;
use crate::support::dice::Dice;
use crate::support::solid::narrow;

pub const INF: f32 = f32::INFINITY;

/// Each also comes with its sign turned. Some have squares that overflow or vanish.
#[rustfmt::skip]
const ODD_NUMBERS: [f32; 18] = [
    f32::NAN, INF, f32::MAX, 1e20, MAX_COORDINATE.next_up(), MAX_COORDINATE, 5e11, 1e9, 16_777_216.0, 4096.0,
    std::f32::consts::PI.next_down(), 1.0, 1e-7, 1e-20, f32::MIN_POSITIVE, 1e-45, 0.0, 0.0,
];

const ODD_INTEGERS: [u32; 12] = [0, 1, 2, 3, 31, 32, 33, 65, 5000, MAX_OBJECTS + 1, 1 << 31, u32::MAX];

/// The part of the world where ordinary arguments lie. It is about `400 * scale` across.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub center: DVec3,
    pub scale: f64,
    /// Squeezes it into a plane or a line.
    shape: DVec3,
    /// How far objects lie from one of a few spots, if they gather.
    spread: Option<f64>,
    /// So small, large or remote that single precision may make an ordinary argument invalid.
    pub is_extreme: bool,
}

impl Site {
    const PLAIN: Self =
        Self { center: DVec3::ZERO, scale: 1.0, shape: DVec3::ONE, spread: None, is_extreme: false };
}

pub struct Draw {
    pub dice: Dice,
    pub site: Site,
    pub memory: Memory,
    oddness: f64,
    /// The coming call has an odd argument. Without one it must succeed.
    pub may_fail: bool,
    /// It has one that is known to be invalid.
    pub must_fail: bool,
}

impl Draw {
    pub fn new(command: &[u8; COMMAND_SIZE]) -> Self {
        let (dice, memory) = (Dice::new(0), Memory::default());
        let mut draw =
            Self { dice, site: Site::PLAIN, memory, oddness: 0.0, may_fail: false, must_fail: false };
        draw.begin(command);
        draw.change_site();
        draw
    }

    pub fn begin(&mut self, command: &[u8; COMMAND_SIZE]) {
        self.oddness = [0.0, 0.0, 0.0, 0.0, 0.02, 0.05, 0.15, 0.4][usize::from(command[1] % 8)];
        self.dice = Dice::new(u64::from_le_bytes(*command) >> 16);
        self.memory = Memory::default();
        (self.may_fail, self.must_fail) = (false, false);
    }

    pub fn change_site(&mut self) {
        let (dice, is_extreme) = (&mut self.dice, self.oddness > 0.1);
        let (scale, remoteness) = match is_extreme {
            true => {
                (dice.pick(&[1e-42, 1e-30, 1e-20, 1e-9, 1.0, 1e6, 4e9]), dice.pick(&[0.0, 0.0, 1e7, 1e11]))
            }
            false => (dice.pick(&[1.0, 1.0, 0.01, 100.0]), dice.pick(&[0.0, 0.0, 300.0, 1e5])),
        };
        self.site = Site {
            center: dice.direction() * f64::min(remoteness * scale, 9e11),
            scale,
            shape: dice.pick(&[
                DVec3::ONE,
                DVec3::ONE,
                DVec3::ONE.with_y(0.0),
                DVec3::ONE.with_z(0.0),
                DVec3::X,
            ]),
            spread: dice.pick(&[None, None, None, Some(20.0), Some(1e-3), Some(0.0)]),
            is_extreme,
        };
    }

    pub fn is_odd(&mut self) -> bool {
        let is_odd = self.oddness > 0.0 && self.dice.chance(self.oddness);
        self.may_fail |= is_odd;
        is_odd
    }

    /// Only about two of the items can be odd, or no long list would be valid.
    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let oddness = self.oddness;
        let mut next = |_| {
            self.oddness = if self.dice.below(count) < 2 { oddness } else { 0.0 };
            item(self)
        };
        let items = (0..count).map(&mut next).collect();
        self.oddness = oddness;
        items
    }

    pub fn number(&mut self, usual: f32) -> f32 {
        match self.is_odd() {
            false => usual,
            true if self.dice.chance(0.2) => f32::from_bits(self.dice.bits() as u32),
            true => self.dice.pick(&ODD_NUMBERS) * self.dice.pick(&[1.0, 1.0, 1.0, -1.0]),
        }
    }

    pub fn numbers<const N: usize>(&mut self, usual: [f32; N]) -> [f32; N] {
        usual.map(|usual| self.number(usual))
    }

    pub fn number_among(&mut self, usual: &[f32]) -> f32 {
        let usual = self.dice.pick(usual);
        self.number(usual)
    }

    pub fn seconds(&mut self, usual: &[f32]) -> f64 {
        match self.is_odd() {
            true => self.dice.pick(&[f64::MAX, 5e-324, 2000.0, 32768.0, 1e6]),
            false => self.number_among(usual).into(),
        }
    }

    pub fn integer(&mut self, usual: &[u32]) -> u32 {
        let choices = if self.is_odd() { &ODD_INTEGERS } else { usual };
        self.dice.pick(choices)
    }

    pub fn layer(&mut self) -> u32 {
        self.integer(&[0, 0, 0, 0, 1, 7, 31])
    }

    pub fn layers(&mut self) -> u32 {
        self.integer(&[u32::MAX, u32::MAX, u32::MAX, 1, 0b10, 0x8000_0081, !1])
    }

    /// One of `live`, or else one that is `stale`, damaged or made up.
    pub fn id(&mut self, live: impl ExactSizeIterator<Item = u32>, stale: &[u32]) -> u32 {
        let place = self.dice.below(live.len().max(1));
        let id = live.into_iter().nth(place);
        self.may_fail |= id.is_none();
        match id {
            Some(id) if !self.is_odd() => id,
            _ if !stale.is_empty() && self.dice.chance(0.5) => self.dice.pick(stale),
            Some(id) if self.dice.chance(0.7) => id ^ 1 << self.dice.below(32),
            _ => self.dice.pick(&ODD_INTEGERS),
        }
    }

    pub fn length(&mut self, low: f64, high: f64) -> f32 {
        self.may_fail |= self.site.is_extreme;
        let usual = self.dice.magnitude(low, high) * self.site.scale;
        self.number(usual as f32)
    }

    pub fn limit(&mut self, low: f64, high: f64) -> f32 {
        if self.dice.chance(0.5) { self.number(INF) } else { self.length(low, high) }
    }

    pub fn point_at(&mut self, point: DVec3) -> [f32; 3] {
        self.may_fail |= self.site.is_extreme || point.abs().max_element() > 9e11;
        self.numbers(narrow(point))
    }

    pub fn point(&mut self) -> [f32; 3] {
        let place = match self.site.spread {
            Some(spread) => {
                Dice::new(self.dice.below(12) as u64).in_cube(150.0) + self.dice.in_cube(1.0) * spread
            }
            None => self.dice.in_cube(200.0),
        };
        self.point_at(self.site.center + place * self.site.shape * self.site.scale)
    }

    fn size(&mut self) -> f32 {
        match self.dice.below(100) {
            0..3 => 0.0,
            3 => self.length(20.0, 200.0),
            _ => self.length(0.1, 3.0),
        }
    }

    pub fn sphere(&mut self) -> Sphere {
        Sphere::new(self.point(), self.size())
    }

    pub fn cuboid(&mut self) -> OrientedBox {
        let half_extents = [(); 3].map(|()| self.size());
        self.cuboid_of(half_extents)
    }

    pub fn cuboid_of(&mut self, half_extents: [f32; 3]) -> OrientedBox {
        let turned = self.dice.rotation().as_quat().to_array();
        let rotation = self.dice.pick(&[turned, turned, [0.0, 0.0, 0.0, 1.0]]);
        OrientedBox::new(self.point(), half_extents, self.numbers(rotation))
    }
}
