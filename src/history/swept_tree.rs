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
type Extremes = [Vec4; 2];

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
    /// A bit for each.
    fn may_touch(&self, bounds: &FourBounds) -> u32;

    fn visit(&mut self, row: usize);

    #[inline(always)]
    fn children(&self, [first, second]: &Node, count: usize) -> bits::Ones {
        bits::ones(
            u64::from(self.may_touch(first) | self.may_touch(second) << 4) & bits::first(count.min(GROUP)),
        )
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

    /// Sets the nodes from the order, and returns the sum of the groups' widths.
    #[inline(never)]
    pub fn fit(&mut self, sweep: Sweep) -> f32 {
        let rows = self.order.len();
        let (sweep, mut width) = (Sweep { from: &sweep.from[..rows], to: &sweep.to[..rows] }, Vec4::ZERO);
        // The order leaps about, and memory that is read straight through comes much sooner.
        prefetch_all(sweep.from);
        self.nodes.clear();
        for rows in self.order.chunks(GROUP * GROUP) {
            let mut groups = [[Vec4::ZERO; 2]; GROUP];
            for (group, rows) in groups.iter_mut().zip(rows.chunks(GROUP)) {
                let (mut least, mut most) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
                for lane in 0..GROUP {
                    let [low, high] = sweep.extremes(rows[lane.min(rows.len() - 1)] as usize);
                    (least, most) = (least.min(low), most.max(high));
                }
                (*group, width) = ([least, most], width + most - least);
            }
            self.nodes.push(node_around(|group| groups[group.min((rows.len() - 1) / GROUP)]));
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
        let children = searcher.children(&self.nodes[start + node], level_below - GROUP * node);
        let children = children.map(|child| GROUP * node + child);
        let rows = |child: usize, count: usize| {
            &self.order[count * child..self.order.len().min(count * (child + 1))]
        };
        // A sample is seldom in any cache, so all that one level needs is asked for at once.
        for child in children.clone() {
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
        for child in children {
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
    searcher.children(&bounds, rows.len()).for_each(|lane| searcher.visit(rows[lane] as usize));
}

impl HeapSize for SweptTree {
    fn heap_size(&self) -> usize {
        self.order.heap_size() + self.nodes.heap_size()
    }
}
