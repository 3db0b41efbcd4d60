//! The public plain types, which C sees too, the checks of their values, and their forms for Rust alone.

mod builders;
pub(crate) mod check;
mod config;
pub(crate) mod debug;
mod draw;
mod error;
mod flags;
mod ids;
mod limits;
mod query;
mod report;
mod stats;
mod typed_flags;
mod typed_kinds;

pub use self::config::*;
pub use self::debug::*;
pub use self::draw::*;
pub(crate) use self::error::Result;
pub use self::error::{Error, ErrorKind};
pub use self::flags::*;
pub use self::ids::*;
pub use self::limits::*;
pub use self::query::*;
pub use self::report::*;
pub use self::stats::*;
pub use self::typed_flags::*;
pub use self::typed_kinds::*;
