//! Cameras of every kind, as the matrices that a host would pass.

use cullis::{DEPTH_MINUS_ONE_TO_ONE, DEPTH_REVERSED, DEPTH_ZERO_TO_ONE};
use glam::{DMat4, DQuat, DVec3};

use super::dice::Dice;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: DVec3,
    pub rotation: DQuat,
    pub orthographic: bool,
    /// Half the width and height: tangents in perspective, otherwise lengths.
    pub half: [f64; 2],
    /// How far the centre is off the axis, in halves.
    pub skew: [f64; 2],
    pub near: f64,
    pub far: f64,
    pub depth_range: u32,
    /// Scales view space: -1 in x is a mirror, in y Vulkan's way up, and in z a left-handed engine.
    pub flip: DVec3,
    /// Scales view space, and the projection undoes it.
    pub unit: f64,
    /// Slants a perspective near plane, as renderers do to cut a reflection at its mirror.
    pub slant: [f64; 2],
    /// How far a perspective lens is blended towards an orthographic one, which is as wide as it is at a tenth of `far`.
    pub blend: f64,
}

impl Camera {
    pub const PLAIN: Self = Self {
        eye: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        orthographic: false,
        half: [1.0; 2],
        skew: [0.0; 2],
        near: 0.1,
        far: 1000.0,
        depth_range: DEPTH_ZERO_TO_ONE,
        flip: DVec3::ONE,
        unit: 1.0,
        slant: [0.0; 2],
        blend: 0.0,
    };

    /// A new lens for a world about `400 * scale` across.
    pub fn with_any_lens(self, dice: &mut Dice, scale: f64) -> Self {
        let orthographic = dice.chance(0.3);
        let height = if orthographic { dice.between(20.0, 150.0) * scale } else { dice.magnitude(0.15, 2.0) };
        let skewed = dice.chance(0.3);
        Self {
            orthographic,
            half: [height * dice.between(0.6, 2.0), height],
            skew: [(); 2].map(|()| if skewed { dice.between(-1.2, 1.2) } else { 0.0 }),
            near: dice.magnitude(0.05, 20.0)
                * scale
                * if orthographic { dice.pick(&[1.0, -5.0]) } else { 1.0 },
            far: if orthographic || dice.chance(0.7) {
                dice.between(80.0, 500.0) * scale
            } else {
                f64::INFINITY
            },
            depth_range: dice.pick(&[DEPTH_MINUS_ONE_TO_ONE, DEPTH_ZERO_TO_ONE])
                | dice.pick(&[0, DEPTH_REVERSED]),
            flip: DVec3::from_array([(); 3].map(|()| dice.pick(&[1.0, 1.0, -1.0]))),
            unit: dice.pick(&[1.0, 1.0, 1.0, 0.03, 7.0]),
            slant: [(); 2].map(|()| if dice.chance(0.1) { dice.between(-0.4, 0.4) } else { 0.0 }),
            ..self
        }
    }

    pub fn view_matrix(&self) -> [f32; 16] {
        let world_to_eye = DMat4::from_quat(self.rotation.conjugate()) * DMat4::from_translation(-self.eye);
        single(DMat4::from_scale(self.flip * self.unit) * world_to_eye)
    }

    pub fn projection(&self) -> [f32; 16] {
        if self.blend == 0.0 {
            return single(self.lens());
        }
        let target = Self { orthographic: true, half: self.half.map(|half| half * self.far / 10.0), ..*self };
        single(self.lens() * (1.0 - self.blend) + target.lens() * self.blend)
    }

    fn lens(&self) -> DMat4 {
        let low = if self.depth_range & DEPTH_ZERO_TO_ONE == 0 { -1.0 } else { 0.0 };
        let (at_near, at_far) = if self.depth_range & DEPTH_REVERSED == 0 { (low, 1.0) } else { (1.0, low) };
        let ([width, height], [x, y]) = (self.half, self.skew);
        let rows = if self.orthographic {
            let slope = (at_far - at_near) / (self.far - self.near);
            let depth = [0.0, 0.0, -slope, at_near - slope * self.near];
            [[1.0 / width, 0.0, 0.0, -x], [0.0, 1.0 / height, 0.0, -y], depth, [0.0, 0.0, 0.0, 1.0]]
        } else {
            let slope = (at_near - at_far) / (1.0 / self.near - 1.0 / self.far);
            let [dx, dy] = self.slant.map(|slant| slant * slope / self.near);
            let depth = [dx, dy, slope / self.far - at_far, slope];
            [[1.0 / width, 0.0, x, 0.0], [0.0, 1.0 / height, y, 0.0], depth, [0.0, 0.0, -1.0, 0.0]]
        };
        DMat4::from_cols_array_2d(&rows).transpose()
            * DMat4::from_scale(DVec3::new(1.0, 1.0, self.flip.z) / self.unit)
    }
}

fn single(matrix: DMat4) -> [f32; 16] {
    matrix.to_cols_array().map(|value| value as f32)
}
