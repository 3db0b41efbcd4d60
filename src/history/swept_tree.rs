//! Bounds around all that the rows passed through between two samples.
//!
//! Eight rows that follow each other in an order make a group, eight groups a node, and so on up to one root.

use alloc::vec::Vec;

use glam::{Mat4, Vec4};

use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::prefetch;

pub(super) const GROUP: usize = 8;

/// Four bounds, by axis.
#[derive(Clone, Copy)]
pub(crate) struct FourBounds {
    pub low: [Vec4; 3],
    pub high: [Vec4; 3],
}

/// The least and the greatest of some spheres' x, y, z and radius.
pub(super) type Extremes = [Vec4; 2];

impl FourBounds {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn around([a, b, c, d]: [Extremes; 4]) -> Self {
        let low = Mat4::from_cols(a[0], b[0], c[0], d[0]).transpose();
        let high = Mat4::from_cols(a[1], b[1], c[1], d[1]).transpose();
        // A blended box is rounded anew, and a rotation is only nearly a unit.
        let radius = high.w_axis * (1.0 + 4e-6);
        Self {
            low: [low.x_axis - radius, low.y_axis - radius, low.z_axis - radius],
            high: [high.x_axis + radius, high.y_axis + radius, high.z_axis + radius],
        }
    }
}

/// Places past the last child repeat it.
type Node = [FourBounds; 2];

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn node_around(extremes: impl Fn(usize) -> Extremes) -> Node {
    let mut fours = [[[Vec4::ZERO; 2]; 4]; 2];
    for (child, own) in fours.as_flattened_mut().iter_mut().enumerate() {
        *own = extremes(child);
    }
    [FourBounds::around(fours[0]), FourBounds::around(fours[1])]
}

/// The rows' bounding spheres in two samples.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub from: &'a [Vec4],
    pub to: &'a [Vec4],
}

impl Sweep<'_> {
    #[inline(always)]
    fn extremes(&self, row: usize) -> Extremes {
        let (from, to) = (self.from[row], self.to[row]);
        [from.min(to), from.max(to)]
    }
}

pub(super) trait Searcher {
    /// How far along the search each is reached, or infinity.
    fn distances(&self, bounds: &FourBounds) -> Vec4;

    /// What lies further no longer matters. It is finite.
    fn limit(&self) -> f32;

    fn visit(&mut self, row: usize);

    /// A bit for each of the first `count` children that is within the limit, and their distances.
    #[inline]
    fn children(&self, [first, second]: &Node, count: usize) -> (u64, [Vec4; 2]) {
        let (distances, limit) = ([self.distances(first), self.distances(second)], Vec4::splat(self.limit()));
        let within = distances[0].cmple(limit).bitmask() | distances[1].cmple(limit).bitmask() << 4;
        (u64::from(within) & bits::first(count.min(GROUP)), distances)
    }
}

/// Room for fitting a tree.
#[derive(Default)]
pub(super) struct Fitting {
    pub group_by_row: Vec<u32>,
    pub groups: Vec<Extremes>,
}

impl Fitting {
    pub fn reserve(&mut self, rows: usize) -> Allocation {
        self.group_by_row.try_extend_to(rows, || 0)?;
        self.groups.try_extend_to(rows.div_ceil(GROUP), Extremes::default)
    }
}

/// While it is empty, a search looks at every row.
#[derive(Default)]
pub(super) struct SweptTree {
    /// Each row once.
    pub order: Vec<u32>,
    /// By level, the lowest first.
    pub nodes: Vec<Node>,
}

impl SweptTree {
    pub fn reserve(&mut self, rows: usize) -> Allocation {
        self.order.try_room(rows)?;
        // Each level has an eighth of the one below, rounded up.
        self.nodes.try_room(if rows == 0 {
            0
        } else {
            rows / (GROUP * (GROUP - 1)) + rows.ilog2() as usize / 3 + 1
        })
    }

    pub fn clear(&mut self) {
        self.order.clear();
        self.nodes.clear();
    }

    /// Sets the nodes from the order, and returns the sum of the groups' widths. `is_same_order` is whether `room` was
    /// last used for this order.
    #[inline(never)]
    pub fn fit(&mut self, sweep: Sweep, room: &mut Fitting, is_same_order: bool) -> f32 {
        let rows = self.order.len();
        let (group_by_row, groups) =
            (&mut room.group_by_row[..rows], &mut room.groups[..rows.div_ceil(GROUP)]);
        for (position, &row) in self.order.iter().enumerate().take(if is_same_order { 0 } else { rows }) {
            group_by_row[row as usize] = (position / GROUP) as u32;
        }
        // By row and not by group, since samples come far sooner if they are read straight through.
        groups.fill([Vec4::INFINITY, Vec4::NEG_INFINITY]);
        for ((&group, &from), &to) in group_by_row.iter().zip(sweep.from).zip(sweep.to) {
            let [least, most] = &mut groups[group as usize];
            (*least, *most) = (least.min(from.min(to)), most.max(from.max(to)));
        }
        let width: Vec4 = groups.iter().map(|&[least, most]| most - least).sum();
        self.nodes.clear();
        for groups in groups.chunks(GROUP) {
            self.nodes.push(node_around(|group| groups[group.min(groups.len() - 1)]));
        }
        let mut level = 0..self.nodes.len();
        while level.len() > 1 {
            for first in level.clone().step_by(GROUP) {
                let mut children = [[Vec4::ZERO; 2]; GROUP];
                for (child, [least, most]) in (first..).zip(&mut children) {
                    let [a, b] = &self.nodes[child.min(level.end - 1)];
                    for axis in 0..3 {
                        least[axis] = a.low[axis].min(b.low[axis]).min_element();
                        most[axis] = a.high[axis].max(b.high[axis]).max_element();
                    }
                }
                self.nodes.push(node_around(|child| children[child]));
            }
            level = level.end..self.nodes.len();
        }
        width.truncate().element_sum()
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn search(&self, sweep: Sweep, searcher: &mut impl Searcher) {
        if self.nodes.is_empty() {
            // Rows that only the later sample has began after it.
            let count = sweep.from.len().min(sweep.to.len());
            for first in (0..count).step_by(GROUP) {
                let rows: [u32; GROUP] = core::array::from_fn(|lane| (first + lane) as u32);
                search_group(sweep, &rows[..GROUP.min(count - first)], searcher);
            }
        } else {
            let height = (self.order.len() - 1).max(GROUP).ilog2() / GROUP.ilog2();
            self.descend(sweep, height, self.nodes.len() - 1, 0, searcher);
        }
    }

    /// For a node of a level that starts at `start`. Those of height 1 hold groups.
    fn descend(&self, sweep: Sweep, height: u32, start: usize, node: usize, searcher: &mut impl Searcher) {
        let level_below = self.order.len().div_ceil(GROUP.pow(height));
        let (mut open, distances) = searcher.children(&self.nodes[start + node], level_below - GROUP * node);
        let rows = |child: usize, count: usize| {
            &self.order[count * child..self.order.len().min(count * (child + 1))]
        };
        // A sample is seldom in any cache, so all that one level needs is asked for at once.
        for child in bits::ones(open).map(|lane| GROUP * node + lane) {
            if height == 1 {
                for row in rows(child, GROUP).iter().map(|&row| row as usize) {
                    [sweep.from, sweep.to]
                        .into_iter()
                        .for_each(|all| prefetch(all.as_ptr().wrapping_add(row)));
                }
            } else {
                prefetch_all(&self.nodes[start - level_below + child]);
                prefetch_all(if height == 2 { rows(child, GROUP * GROUP) } else { &[] });
            }
        }
        let distance = |lane: usize| distances[lane / 4 % 2][lane % 4];
        while let Some(nearest) =
            bits::ones(open).reduce(|a, b| if distance(b) < distance(a) { b } else { a })
            && distance(nearest) <= searcher.limit()
        {
            open ^= 1 << nearest;
            let child = GROUP * node + nearest;
            match height {
                1 => search_group(sweep, rows(child, GROUP), searcher),
                _ => self.descend(sweep, height - 1, start - level_below, child, searcher),
            }
        }
    }
}

#[inline(always)]
fn prefetch_all<T>(values: &[T]) {
    for offset in (0..size_of_val(values)).step_by(64) {
        prefetch(values.as_ptr().cast::<u8>().wrapping_add(offset));
    }
}

#[inline(never)]
fn search_group(sweep: Sweep, rows: &[u32], searcher: &mut impl Searcher) {
    let bounds = node_around(|lane| sweep.extremes(rows[lane.min(rows.len() - 1)] as usize));
    bits::ones(searcher.children(&bounds, rows.len()).0).for_each(|lane| searcher.visit(rows[lane] as usize));
}

impl HeapSize for SweptTree {
    fn heap_size(&self) -> usize {
        self.order.heap_size() + self.nodes.heap_size()
    }
}

impl HeapSize for Fitting {
    fn heap_size(&self) -> usize {
        self.group_by_row.heap_size() + self.groups.heap_size()
    }
}
