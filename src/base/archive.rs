//! Saves and loads a part of a world through one function, `transfer`, so that the two cannot come to differ.
//!
//! What a part does not store, its `transfer` resets, in the game as in the replay, so that both go on alike. A game
//! only links the saving half.

use alloc::vec::Vec;

use super::memory::OutOfMemory;
use super::plain::Plain;
use super::writer::Writer;

#[derive(Debug)]
pub(crate) enum Fault {
    OutOfMemory,
    /// What is wrong with what was loaded.
    #[cfg_attr(not(feature = "replay"), allow(dead_code, reason = "saving finds none"))]
    Damage(&'static str),
}

impl From<OutOfMemory> for Fault {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}

pub(crate) type Transfer<T = ()> = Result<T, Fault>;

pub(crate) trait Archive {
    const LOADS: bool;

    fn value<T: Plain>(&mut self, value: &mut T) -> Transfer;

    /// A length, and that many values.
    fn list<T: Plain>(&mut self, list: &mut Vec<T>) -> Transfer;

    /// For what is saved and loaded in different ways. `None` while it loads.
    fn writer(&mut self) -> Option<&mut Writer>;

    /// Checks what was loaded.
    #[inline(always)]
    fn require(&self, holds: impl FnOnce() -> bool, otherwise: &'static str) -> Transfer {
        if Self::LOADS && !holds() { Err(Fault::Damage(otherwise)) } else { Ok(()) }
    }

    /// Gives back the value that it saved, or the one that it loaded in its place.
    #[inline(always)]
    fn pass<T: Plain>(&mut self, mut value: T) -> Transfer<T> {
        self.value(&mut value).map(|()| value)
    }

    #[inline(always)]
    fn flag(&mut self, flag: bool) -> Transfer<bool> {
        let byte = self.pass(u8::from(flag))?;
        self.require(|| byte <= 1, "a flag is neither 0 nor 1").map(|()| byte != 0)
    }

    /// A flag, and the value if there is one.
    #[inline(always)]
    fn option<T: Plain>(&mut self, option: &mut Option<T>) -> Transfer {
        if self.flag(option.is_some())? {
            return self.value(option.get_or_insert_with(T::zero));
        }
        *option = None;
        Ok(())
    }

    #[inline(always)]
    fn fields<T: Plain, const N: usize>(&mut self, fields: [&mut T; N]) -> Transfer {
        let values = self.pass(fields.each_ref().map(|field| **field))?;
        if Self::LOADS {
            fields.into_iter().zip(values).for_each(|(field, value)| *field = value);
        }
        Ok(())
    }
}

impl Archive for Writer {
    const LOADS: bool = false;

    #[inline(always)]
    fn value<T: Plain>(&mut self, value: &mut T) -> Transfer {
        self.put(value);
        Ok(())
    }

    #[inline(always)]
    fn list<T: Plain>(&mut self, list: &mut Vec<T>) -> Transfer {
        self.put_list(list[..].into());
        Ok(())
    }

    #[inline(always)]
    fn writer(&mut self) -> Option<&mut Writer> {
        Some(self)
    }
}
