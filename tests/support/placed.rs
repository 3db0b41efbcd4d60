//! Local bounds under a matrix in double precision, and what must hold for the box that they are given.

use cullis::Shape;
use glam::{DMat4, DVec3, Mat4};

use super::dice::Dice;
use super::solid::{Solid, wide};

#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub bounds: [f32; 6],
    pub matrix: [f32; 16],
}

impl Placed {
    /// About `size` across, and near `place`. It may be mirrored, flat, unturned or scaled to nothing.
    pub fn any(dice: &mut Dice, place: DVec3, size: f64, is_sheared: bool) -> Self {
        let mut factors = |zeros: f64| {
            DVec3::from_array(
                [(); 3].map(|()| if dice.chance(zeros) { 0.0 } else { dice.magnitude(0.01, 2.0) }),
            )
        };
        let (half, scale) = (factors(0.15), factors(0.1) * dice.in_cube(1.0).signum() * size);
        let middle = dice.in_cube(2.0) * dice.pick(&[0.0, 1.0]);
        let turned = dice.rotation();
        let rotation = dice.pick(&[turned, turned, glam::DQuat::IDENTITY]);
        let mut matrix = DMat4::from_scale_rotation_translation(scale, rotation, place);
        if is_sheared {
            // As for a turned child of a stretched parent.
            matrix *= DMat4::from_quat(dice.rotation());
        }
        let (min, max) = ((middle - half).as_vec3(), (middle + half).as_vec3());
        Self { bounds: [min.x, min.y, min.z, max.x, max.y, max.z], matrix: matrix.as_mat4().to_cols_array() }
    }

    pub fn corners(&self) -> [DVec3; 8] {
        let matrix = Mat4::from_cols_array(&self.matrix).as_dmat4();
        std::array::from_fn(|corner| {
            let local = wide([0, 1, 2].map(|axis| self.bounds[axis + 3 * (corner >> axis & 1)]));
            (matrix * local.extend(1.0)).truncate()
        })
    }

    /// How large the numbers are that add up to a corner.
    fn magnitude(&self) -> f64 {
        let matrix = Mat4::from_cols_array(&self.matrix).as_dmat4();
        let reach = |axis: usize| f64::from(self.bounds[axis].abs().max(self.bounds[axis + 3].abs()));
        (0..3).map(|axis| matrix.col(axis).length() * reach(axis)).sum::<f64>()
            + matrix.w_axis.truncate().length()
    }

    /// It leaves room for double precision alone, so rounding to single precision must go outwards.
    #[track_caller]
    pub fn assert_covered_by(&self, shape: Shape) {
        assert!(matches!(shape, Shape::Box(_)));
        let height = self
            .corners()
            .map(|corner| Solid::from(shape).height(corner))
            .into_iter()
            .fold(f64::MIN, f64::max);
        assert!(height <= 1e-13 * self.magnitude(), "{self:?} sticks out of {shape:?} by {height}");
    }

    /// Without shear, each corner of the box is one of the bounds', but for rounding.
    #[track_caller]
    pub fn assert_fitted_by(&self, shape: Shape) {
        for corner in Solid::from(shape).corners(0.0) {
            let gap = self.corners().map(|own| own.distance(corner)).into_iter().fold(f64::MAX, f64::min);
            assert!(gap <= 1e-6 * self.magnitude(), "{shape:?} is larger than {self:?} by {gap}");
        }
    }
}
