//! The cull tests that a world only has once the host adds an occluder, a zone or a receiver.
//!
//! A step reaches them through pointers that those calls set, so a linker leaves them out of a game that makes none.

use alloc::boxed::Box;

use glam::DVec4;

use super::cull_tests::CullTests;
use super::depth::DepthBuffer;
use super::receiver::{Hull, Receiver};
use super::scenery::Changes;
use super::view_occlusion::ViewOcclusion;
use super::zones::{ViewZones, ZoneVantage, Zones, hide_in_zones};
use crate::base::memory::Allocation;
use crate::index::{FANOUT, Index, Node};

#[derive(Clone, Copy)]
pub(crate) struct Stages {
    pub(super) set_occluders:
        fn(ViewOcclusion, &mut CullTests, &mut Option<Box<DepthBuffer>>) -> Allocation<bool>,
    pub(super) hidden_children: fn(&DepthBuffer, &Node, u64) -> u64,
    pub(super) hide_objects: fn(&DepthBuffer, &Index, &Node, &mut [u64; FANOUT], &mut [u32]) -> usize,
    pub(super) look_into_zones: LookIntoZones,
    pub(super) hide_in_zones: fn(&Zones, &ViewZones, &Index, &Node, &mut [u64; FANOUT]),
    pub(super) receiver_hull: fn(&Receiver, DVec4) -> Hull,
}

type LookIntoZones = fn(&mut ViewZones, &Zones, ZoneVantage, &mut Changes) -> Allocation<(bool, bool)>;

impl Stages {
    /// Each does what its test does in a world without the feature.
    pub const NONE: Self = Self {
        set_occluders: |_, _, _| Ok(true),
        hidden_children: |_, _, _| 0,
        hide_objects: |_, _, _, _, _| 0,
        look_into_zones: |_, _, _, _| Ok((false, false)),
        hide_in_zones: |_, _, _, _, _| {},
        receiver_hull: |_, _| Hull::new(),
    };

    pub fn link_occluders(&mut self) {
        self.set_occluders = |view, tests, buffer| view.set(tests, buffer);
        (self.hidden_children, self.hide_objects) = (DepthBuffer::hidden_children, DepthBuffer::hide_objects);
    }

    pub fn link_zones(&mut self) {
        (self.look_into_zones, self.hide_in_zones) = (ViewZones::look, hide_in_zones);
    }

    pub fn link_receivers(&mut self) {
        self.receiver_hull = Receiver::hull;
    }
}
