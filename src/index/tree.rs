//! Objects that are alike share a tree of buckets, so a search skips or keeps them all at once.

use alloc::vec::Vec;

use crate::api::{OBJECT_ALWAYS_ACTIVE, OBJECT_DISABLED, OBJECT_EVERY_STEP};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};

/// No voxel, node or block.
pub(crate) const NONE: u32 = u32::MAX;

/// A layer, the object flags, whether the objects have moved lately, and a size class of size.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct TreeKey(u16);

impl TreeKey {
    pub(super) const FIRST: Self = Self(0);
    const SIZE_CLASS: u16 = 0b11;
    const MOBILE: u16 = 0b100;
    const ALWAYS_ACTIVE: u16 = 0b1000;
    const EVERY_STEP: u16 = 0b1_0000;
    const DISABLED: u16 = 0b10_0000;
    const KIND_BITS: u32 = 6;

    pub(super) fn new(layer: u32, flags: u32) -> Self {
        Self((layer as u16) << Self::KIND_BITS)
            .with(Self::DISABLED, flags & OBJECT_DISABLED != 0)
            .with(Self::ALWAYS_ACTIVE, flags & OBJECT_ALWAYS_ACTIVE != 0)
            .with(Self::EVERY_STEP, flags & OBJECT_EVERY_STEP != 0)
    }

    fn with(self, bit: u16, on: bool) -> Self {
        Self(if on { self.0 | bit } else { self.0 & !bit })
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn layer(self) -> usize {
        self.index() >> Self::KIND_BITS & 31
    }

    pub(super) fn flags(self) -> u32 {
        (OBJECT_DISABLED * u32::from(self.is_disabled()))
            | (OBJECT_ALWAYS_ACTIVE * u32::from(self.is_always_active()))
            | (OBJECT_EVERY_STEP * u32::from(self.is_every_step()))
    }

    #[inline]
    pub fn is_disabled(self) -> bool {
        self.0 & Self::DISABLED != 0
    }

    #[inline]
    pub fn is_always_active(self) -> bool {
        self.0 & Self::ALWAYS_ACTIVE != 0
    }

    #[inline]
    pub fn is_every_step(self) -> bool {
        self.0 & Self::EVERY_STEP != 0
    }

    /// Moving objects are kept apart, so that what clients cache about the still ones stays valid.
    #[inline]
    pub fn is_mobile(self) -> bool {
        self.0 & Self::MOBILE != 0
    }

    pub(super) fn with_mobile(self, mobile: bool) -> Self {
        self.with(Self::MOBILE, mobile)
    }

    /// Where objects go that would swell the bounds of this tree's voxels.
    pub(super) fn next_size_class(self) -> Option<Self> {
        (self.0 & Self::SIZE_CLASS != Self::SIZE_CLASS).then_some(Self(self.0 + 1))
    }

    pub(super) fn first_size_class(self) -> Self {
        Self(self.0 & !Self::SIZE_CLASS)
    }

    /// This layer and these flags, with the size class and mobility of `other`.
    pub(super) fn filed_like(self, other: Self) -> Self {
        Self(self.0 | other.0 & (Self::SIZE_CLASS | Self::MOBILE))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tree {
    pub root: u32,
    /// The voxel found last, where the next look-up starts. It may have been freed or reused since.
    pub hint: u32,
}

pub(crate) struct Trees {
    trees: Vec<Tree>,
    /// For each layer, a bit for each of its trees that has objects.
    kinds: [u64; 32],
    /// The layers that have objects.
    layers: u32,
}

impl Trees {
    pub(super) fn new() -> Allocation<Self> {
        let mut trees = Vec::new();
        trees.try_extend_to(32 << TreeKey::KIND_BITS, || Tree { root: NONE, hint: NONE })?;
        Ok(Self { trees, kinds: [0; 32], layers: 0 })
    }

    #[inline]
    pub(super) fn get_mut(&mut self, key: TreeKey) -> &mut Tree {
        &mut self.trees[key.index()]
    }

    pub(super) fn set_root(&mut self, key: TreeKey, root: u32) {
        self.get_mut(key).root = root;
        let (kinds, kind) = (&mut self.kinds[key.layer()], 1 << (key.index() & 63));
        *kinds = if root == NONE { *kinds & !kind } else { *kinds | kind };
        self.layers = self.layers & !(1 << key.layer()) | u32::from(*kinds != 0) << key.layer();
    }

    /// A bit for each layer that has objects.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// The roots of the trees of objects that are not disabled, in a mask of layers.
    #[inline(always)]
    pub fn roots(&self, layers: u32) -> Roots<'_> {
        self.roots_of_kinds(layers, (1 << TreeKey::DISABLED) - 1)
    }

    /// The roots of all trees in a mask of layers.
    pub(super) fn all_roots(&self, layers: u32) -> Roots<'_> {
        self.roots_of_kinds(layers, u64::MAX)
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn roots_of_kinds(&self, layers: u32, wanted: u64) -> Roots<'_> {
        Roots {
            trees: self,
            wanted,
            layers: bits::ones(layers & self.layers),
            layer: 0,
            kinds: bits::ones(0u32),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Roots<'a> {
    trees: &'a Trees,
    wanted: u64,
    layers: bits::Ones,
    layer: usize,
    kinds: bits::Ones,
}

impl Iterator for Roots<'_> {
    type Item = u32;

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn next(&mut self) -> Option<u32> {
        loop {
            if let Some(kind) = self.kinds.next() {
                return Some(self.trees.trees[self.layer << TreeKey::KIND_BITS | kind].root);
            }
            self.layer = self.layers.next()? & 31;
            self.kinds = bits::ones(self.trees.kinds[self.layer] & self.wanted);
        }
    }
}

impl HeapSize for Trees {
    fn heap_size(&self) -> usize {
        self.trees.heap_size()
    }
}
