//! The items of a draw list, and its orders.

use super::error::{Error, Result};
use super::ids::Id;

/// Order: whichever is quickest.
pub const ORDER_ANY: u32 = 0;
/// Order: by rising depth. In every order but `ORDER_ANY`, equals go by the id's index.
pub const ORDER_NEAR_FIRST: u32 = 1;
/// Order: by falling depth.
pub const ORDER_FAR_FIRST: u32 = 2;
/// Order: by rising user data, such as a material key or the order of creation.
pub const ORDER_USER_DATA: u32 = 3;
/// Order: by the shapes' greatest y, rising, and then by user data. It draws a scene whose y points down.
pub const ORDER_RISING_Y: u32 = 4;
/// Order: by the shapes' least y, falling, and then by user data. It draws a scene whose y points up.
pub const ORDER_FALLING_Y: u32 = 5;
/// Order: by rising depth, and then by user data.
pub const ORDER_NEAR_THEN_USER_DATA: u32 = 6;
/// Order: by falling depth, and then by rising user data.
pub const ORDER_FAR_THEN_USER_DATA: u32 = 7;

/// A visible object, with what a renderer needs to draw it. Its layout never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct DrawItem {
    /// The object's user data.
    pub user_data: u64,
    /// The object.
    pub id: Id,
    /// Its layer.
    pub layer: u32,
    /// Its band in this view.
    pub band: u32,
    /// As in an update, for this view.
    pub distance: f32,
    /// As in an update, for this view.
    pub screen_size: f32,
    /// Of its centre, along the way that the view looks.
    pub depth: f32,
}

/// The order of a draw list. In all but the first, equals go by the id's index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawOrder {
    /// Whichever is quickest.
    #[default]
    Any,
    /// By rising depth.
    NearFirst,
    /// By falling depth.
    FarFirst,
    /// By rising user data, such as a material key or the order of creation.
    UserData,
    /// By the shapes' greatest y, rising, and then by user data. It draws a scene whose y points down.
    RisingY,
    /// By the shapes' least y, falling, and then by user data. It draws a scene whose y points up.
    FallingY,
    /// By rising depth, and then by user data.
    NearThenUserData,
    /// By falling depth, and then by rising user data.
    FarThenUserData,
}

impl TryFrom<u32> for DrawOrder {
    type Error = Error;

    /// From an `ORDER_` constant.
    fn try_from(order: u32) -> Result<Self> {
        let all = [
            Self::Any,
            Self::NearFirst,
            Self::FarFirst,
            Self::UserData,
            Self::RisingY,
            Self::FallingY,
            Self::NearThenUserData,
            Self::FarThenUserData,
        ];
        all.get(order as usize)
            .copied()
            .ok_or_else(|| Error::invalid("order", "is not a known order").got(order))
    }
}
