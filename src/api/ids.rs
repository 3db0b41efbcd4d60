//! Ids: a dense index under a generation, so that a stale one is refused.

use crate::base::plain::plain;
use crate::base::slots::INDEX_MASK;
use crate::base::strided::Strided;

/// The bits of an id that hold its dense index, which starts at 1 and never changes.
pub const ID_INDEX_MASK: u32 = 0x003f_ffff;
// A literal, since the C header is made from it.
const _: () = assert!(ID_INDEX_MASK == INDEX_MASK);

/// Names an object. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Id(pub(crate) u32);

/// Names a view. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ViewId(pub(crate) u32);

/// Names an occluder. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct OccluderId(pub(crate) u32);

/// Names a zone. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ZoneId(pub(crate) u32);

/// The view that exists from the start. It sees nothing until it has a camera.
pub const MAIN_VIEW: ViewId = ViewId(1);

macro_rules! id_methods {
    ($($name:ident),*) => {$(
        impl $name {
            /// The id as the number that C sees.
            pub const fn to_bits(self) -> u32 {
                self.0
            }

            /// Any number is safe: calls refuse one that names nothing.
            pub const fn from_bits(bits: u32) -> Self {
                Self(bits)
            }

            /// A dense index for the host's own arrays. It starts at 1 and never changes.
            pub const fn index(self) -> usize {
                (self.0 & ID_INDEX_MASK) as usize
            }
        }
    )*};
}
id_methods!(Id, ViewId, OccluderId, ZoneId);
plain!(Id: [u32; 1], ViewId: [u32; 1], OccluderId: [u32; 1], ZoneId: [u32; 1]);

impl Id {
    /// For kernels, which write ids as plain words.
    #[inline]
    pub(crate) fn as_words(ids: &mut [Self]) -> &mut [u32] {
        // SAFETY: an `Id` is a transparent `u32`, and any value is allowed in it.
        unsafe { &mut *(&raw mut *ids as *mut [u32]) }
    }

    /// For the table of slots, which holds ids of every kind as plain words.
    #[inline(always)]
    pub(crate) fn strided_words(ids: Strided<Self>) -> Strided<u32> {
        // SAFETY: an `Id` is a transparent `u32`.
        unsafe { ids.cast() }
    }
}
