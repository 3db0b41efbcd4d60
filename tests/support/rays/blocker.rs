//! An occluder of any kind, as the numbers that a host passes, and where sightlines meet a set of them.

use cullis::{OccluderId, OrientedBox, World};
use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::ground::Ground;
use super::viewer::{Sightline, Viewer};
use crate::support::solid::wide;

#[derive(Clone)]
pub enum Form {
    Box(OrientedBox),
    Mesh(Vec<[f32; 3]>, Vec<u32>),
    Field(Ground),
}

#[derive(Clone)]
pub struct Blocker {
    pub form: Form,
    pub to_world: DAffine3,
}

impl From<OrientedBox> for Blocker {
    fn from(shape: OrientedBox) -> Self {
        let rotation = DQuat::from_array(shape.rotation.map(f64::from)).normalize();
        Self {
            form: Form::Box(shape),
            to_world: DAffine3::from_rotation_translation(rotation, wide(shape.center)),
        }
    }
}

impl Blocker {
    /// Rounds the matrix as passing it does.
    pub fn new(form: Form, to_world: DAffine3) -> Self {
        Self { form, to_world: DAffine3::from_mat4(DMat4::from(to_world).as_mat4().as_dmat4()) }
    }

    pub fn matrix(&self) -> [f32; 16] {
        DMat4::from(self.to_world).as_mat4().to_cols_array()
    }

    pub fn add_to(&self, world: &mut World) -> OccluderId {
        let matrix = Some(&self.matrix());
        match &self.form {
            Form::Box(shape) => world.add_occluder(*shape),
            Form::Mesh(vertices, indices) => world.add_occluder_mesh(vertices, indices, matrix),
            Form::Field(Ground { heights, columns, rows, .. }) => {
                world.add_occluder_heightfield(heights, *columns as u32, *rows as u32, matrix)
            }
        }
        .unwrap()
    }
}

struct Block {
    to_local: DAffine3,
    half: DVec3,
    /// The widest gap beside it that may count as closed.
    seam: f64,
}

impl Block {
    fn stretch_of(&self, line: &Sightline, pad: f64, from: f64) -> Option<[f64; 2]> {
        let (origin, way) = (self.to_local.transform_point3(line.origin), self.to_local.matrix3 * line.way);
        let [a, b] = [-1.0, 1.0].map(|side| ((self.half + pad) * side - origin) / way);
        let stretch = [a.min(b).max_element().max(from), a.max(b).min_element()];
        (stretch[0] <= stretch[1]).then_some(stretch)
    }
}

/// A few triangles, and a sphere around them.
struct Cluster {
    center: DVec3,
    radius: f64,
    triangles: Vec<[DVec3; 3]>,
}

impl Cluster {
    fn new(triangles: &[[DVec3; 3]]) -> Self {
        let corners = triangles.as_flattened();
        let center = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max) * 1.001;
        Self { center, radius, triangles: triangles.to_vec() }
    }

    fn hit(&self, line: &Sightline) -> f64 {
        /// So that no line slips between two triangles that share an edge.
        const OVERLAP: f64 = 1e-9;
        let aside = (self.center - line.origin).cross(line.way);
        if aside.length_squared() > self.radius * self.radius * line.way.length_squared() {
            return f64::INFINITY;
        }
        let hits = self.triangles.iter().filter_map(|&[a, b, c]| {
            let (normal, turn) = ((b - a).cross(c - a), (a - line.origin).cross(line.way));
            let facing = normal.dot(line.way);
            let (u, v) = (turn.dot(c - a) / facing, -turn.dot(b - a) / facing);
            let depth = normal.dot(a - line.origin) / facing;
            (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && depth >= line.kept[0])
                .then_some(depth)
        });
        hits.fold(f64::INFINITY, f64::min)
    }
}

/// The occluders that may hide anything from a viewer.
pub struct Caster<'a> {
    pub viewer: &'a Viewer,
    blocks: Vec<Block>,
    clusters: Vec<Cluster>,
    fields: Vec<(&'a Ground, DAffine3)>,
}

impl<'a> Caster<'a> {
    /// What was placed before the origin was `shifted` keeps the rounding of that place.
    pub fn new(viewer: &'a Viewer, blockers: &'a [Blocker], shifted: f64) -> Self {
        let mut caster = Self { viewer, blocks: Vec::new(), clusters: Vec::new(), fields: Vec::new() };
        let (eyes, mut is_underground) = (if viewer.is_2d { &[][..] } else { &viewer.eyes }, false);
        for Blocker { form, to_world } in blockers {
            let to_local = to_world.inverse();
            let mut eyes = eyes.iter().map(|&eye| to_local.transform_point3(eye));
            match form {
                Form::Box(shape) => {
                    let half = wide(shape.half_extents);
                    let size = to_world.translation.length() + shifted + 2.0 * half.element_sum();
                    // A gap, and a neighbour out of line, may each be 1e-5 of the length.
                    let seam = (6.0 * f64::from(f32::EPSILON) * size).min(4e-5 * half.max_element());
                    if !eyes.any(|eye| (eye.abs() - half).max_element() < -1e-13 * size) {
                        caster.blocks.push(Block { to_local, half, seam });
                    }
                }
                Form::Mesh(vertices, indices) => {
                    let corner = |index: u32| to_world.transform_point3(wide(vertices[index as usize]));
                    let triangles: Vec<_> =
                        indices.as_chunks().0.iter().map(|three| three.map(corner)).collect();
                    caster.clusters.extend(triangles.chunks(12).map(Cluster::new));
                }
                Form::Field(ground) => {
                    is_underground |= eyes.any(|eye| ground.buries(eye));
                    caster.fields.push((ground, to_local));
                }
            }
        }
        caster.fields.retain(|_| !is_underground);
        caster
    }

    /// The depth from which a line is blocked, or infinity.
    pub fn hit(&self, line: &Sightline) -> f64 {
        let (mut hit, mut grazed) = (f64::INFINITY, Vec::<[f64; 2]>::new());
        for block in &self.blocks {
            let Some(near) = block.stretch_of(line, block.seam, line.kept[0]) else { continue };
            // A neighbour may stand in for it, and so reach as much further past a cut.
            hit =
                block.stretch_of(line, 0.0, line.start).map_or(hit, |[entry, _]| hit.min(entry.max(near[0])));
            // Close to two boxes at once is in a seam.
            for other in grazed.iter().filter(|other| other[0] <= near[1] && near[0] <= other[1]) {
                hit = hit.min(near[0].max(other[0]));
            }
            grazed.push(near);
        }
        let meshes = self.clusters.iter().map(|cluster| cluster.hit(line));
        meshes
            .chain(self.fields.iter().map(|(ground, to_local)| ground.hit(to_local, line)))
            .fold(hit, f64::min)
    }

    /// `None` for a point that is out of view.
    pub fn sees(&self, point: DVec3) -> Option<bool> {
        let (line, depth) = (self.viewer.line_at(self.viewer.place_of(point))?, self.viewer.depth_of(point));
        (line.kept[0] < depth && depth < line.kept[1]).then(|| depth < self.hit(&line))
    }
}
