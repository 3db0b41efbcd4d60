//! The rival for occlusion: a software depth buffer of Cullis's size, which samples the centres of its pixels.
//!
//! It draws front faces from near to far, and skips nodes that are outside the frustum or already hidden. Then it tests
//! a rectangle around each object that the flat sweep finds.

use cullis::{DEPTH_BUFFER_HEIGHT, DEPTH_BUFFER_WIDTH, Sphere};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::levels::Level;
use super::triangles::{Triangle, TriangleTree};
use crate::common::scenes::Camera;
use crate::harness::Contender;
use crate::sweep::Sweep;

const WIDTH: usize = DEPTH_BUFFER_WIDTH as usize;
const SIZE: Vec2 = Vec2::new(WIDTH as f32, DEPTH_BUFFER_HEIGHT as f32);

pub struct Raster {
    tree: TriangleTree,
    sweep: Sweep,
    spheres: Vec<Sphere>,
    /// One over the depth, which is linear on the screen.
    nearness: Vec<f32>,
    kept: Vec<u32>,
}

impl Contender for Raster {}

impl Raster {
    pub fn new(level: &Level) -> Self {
        Self {
            tree: TriangleTree::new(level.triangles()),
            sweep: Sweep::new(&level.scene),
            spheres: level.scene.spheres().collect(),
            nearness: vec![0.0; SIZE.element_product() as usize],
            kept: Vec::new(),
        }
    }

    /// The numbers of the objects that it does not hide, rising.
    pub fn cull(&mut self, camera: &Camera) -> &[u32] {
        let mut screen = Screen::cleared(camera, &mut self.nearness);
        screen.draw_tree(&self.tree);
        self.kept.clear();
        self.kept.extend(self.sweep.visible(camera).iter().filter(|&&object| {
            let Sphere { center, radius } = self.spheres[object as usize];
            !screen.hides(screen.to_view.transform_point3a(center.into()), Vec3A::splat(radius))
        }));
        &self.kept
    }
}

struct Screen<'a> {
    camera: &'a Camera,
    /// Depth is +Z.
    to_view: Affine3A,
    /// The pixels that a unit takes at a depth of 1.
    scale: Vec2,
    nearness: &'a mut [f32],
}

impl<'a> Screen<'a> {
    fn cleared(camera: &'a Camera, nearness: &'a mut [f32]) -> Self {
        let pose = &camera.pose;
        let to_world =
            Affine3A::from_rotation_translation(Quat::from_array(pose.rotation), pose.position.into());
        let to_view = Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0)) * to_world.inverse();
        let scale = SIZE / 2.0 / (Vec2::new(pose.aspect, 1.0) * (pose.vertical_fov / 2.0).tan());
        nearness.fill(0.0);
        Self { camera, to_view, scale, nearness }
    }

    /// The pixel's x and y, and the nearness.
    fn project(&self, point: Vec3A) -> Vec3 {
        let nearness = point.z.recip();
        (point.xy() * nearness * self.scale + SIZE / 2.0).extend(nearness)
    }

    /// For a box along the view's axes.
    fn hides(&self, center: Vec3A, half: Vec3A) -> bool {
        let (low, high) = (center - half, center + half);
        if low.z < self.camera.pose.near_distance {
            return false;
        }
        let first = self.project(low).min(self.project(low.with_z(high.z))).xy().clamp(Vec2::ZERO, SIZE);
        let end = (self.project(high).max(self.project(high.with_z(low.z))).xy() + 1.0).clamp(first, SIZE);
        let nearest = low.z.recip();
        (first.y as usize..end.y as usize).all(|y| {
            let row = &self.nearness[y * WIDTH..][first.x as usize..end.x as usize];
            row.iter().fold(true, |hides, &drawn| hides & (drawn > nearest))
        })
    }

    fn draw_tree(&mut self, node: &TriangleTree) {
        let (center, half) = (node.low.midpoint(node.high), (node.high - node.low) / 2.0);
        let is_outside = self
            .camera
            .planes
            .iter()
            .any(|plane| plane.dot(center.extend(1.0)) > plane.truncate().abs().dot(half));
        let turned_half = self.to_view.matrix3.abs() * Vec3A::from(half);
        if is_outside || self.hides(self.to_view.transform_point3a(center.into()), turned_half) {
            return;
        }
        let eye = Vec3::from(self.camera.pose.position);
        if let [a, b] = &node.children[..] {
            let distance = |child: &TriangleTree| eye.clamp(child.low, child.high).distance_squared(eye);
            let nearest_first = if distance(a) <= distance(b) { [a, b] } else { [b, a] };
            nearest_first.into_iter().for_each(|child| self.draw_tree(child));
        }
        for triangle @ [a, b, c] in &node.triangles {
            if (b - a).cross(c - a).dot(eye - a) > 0.0 {
                self.clip_and_fill(triangle);
            }
        }
    }

    fn clip_and_fill(&mut self, triangle: &Triangle) {
        let corners = triangle.map(|corner| self.to_view.transform_point3a(corner.into()));
        let (near, mut polygon, mut count) = (self.camera.pose.near_distance, [Vec3::ZERO; 4], 0);
        for [from, to] in [[0, 1], [1, 2], [2, 0]].map(|ends| ends.map(|end| corners[end])) {
            let crossing = ((from.z < near) != (to.z < near))
                .then(|| from.lerp(to, (near - from.z) / (to.z - from.z)).with_z(near));
            for point in (from.z >= near).then_some(from).into_iter().chain(crossing) {
                (polygon[count], count) = (self.project(point), count + 1);
            }
        }
        (2..count).for_each(|last| self.fill([polygon[0], polygon[last - 1], polygon[last]]));
    }

    /// Row by row, between the edges. The compiler turns the loop over a row into vector code.
    fn fill(&mut self, mut corners: [Vec3; 3]) {
        corners.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [a, b, c] = corners;
        let centres_before = |place: f32, size: f32| (place + 0.5).clamp(0.0, size) as usize;
        let (rows, normal) = (centres_before(a.y, SIZE.y)..centres_before(c.y, SIZE.y), (b - a).cross(c - a));
        if rows.is_empty() || normal.z == 0.0 {
            return;
        }
        let gradient = normal.xy() / -normal.z;
        let [long, lower, upper] = [c - a, b - a, c - b].map(|edge| edge.x / edge.y);
        for row in rows {
            let y = row as f32 + 0.5;
            let one = a.x + (y - a.y) * long;
            let other = b.x + (y - b.y) * if y < b.y || b.y == c.y { lower } else { upper };
            let [first, end] = [one.min(other), one.max(other)].map(|x| centres_before(x, SIZE.x));
            let start = b.z + gradient.dot(Vec2::new(first as f32 + 0.5, y) - b.xy());
            for (step, drawn) in (0i32..).zip(&mut self.nearness[row * WIDTH..][first..end]) {
                let nearness = start + step as f32 * gradient.x;
                *drawn = if nearness > *drawn { nearness } else { *drawn };
            }
        }
    }
}
