//! Reads back what a `Writer` wrote. It believes no length that the bytes at hand do not bear out.

use alloc::vec::Vec;

use super::archive::{Archive, Fault, Transfer};
use super::memory::TryGrow;
use super::plain::{Plain, swap_if_big_endian};
use super::strided::Strided;
use super::writer::Writer;

/// The bytes that are left. They are mutable so that lists can be put in the processor's order where they lie.
pub(crate) struct Reader<'a>(pub &'a mut [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: u64) -> Transfer<&'a mut [u8]> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off_mut(..count));
        taken.ok_or(Fault::Damage("a record runs past the end of its chunk"))
    }

    fn values<T: Plain>(&mut self, count: u32) -> Transfer<Strided<'a, T>> {
        let bytes = self.bytes(u64::from(count) * size_of::<T>() as u64)?;
        swap_if_big_endian::<T>(bytes);
        // SAFETY: the bytes are those of `count` values, any bits are one, and nothing else can reach them now.
        Ok(unsafe { Strided::from_raw(bytes.as_ptr().cast(), 0, count as usize) })
    }

    pub fn get<T: Plain>(&mut self) -> Transfer<T> {
        Ok(self.values(1)?.get(0))
    }

    pub fn get_list<T: Plain>(&mut self) -> Transfer<Strided<'a, T>> {
        let count = self.get()?;
        self.values(count)
    }
}

impl Archive for Reader<'_> {
    const LOADS: bool = true;

    fn value<T: Plain>(&mut self, value: &mut T) -> Transfer {
        self.get().map(|loaded| *value = loaded)
    }

    fn list<T: Plain>(&mut self, list: &mut Vec<T>) -> Transfer {
        let values = self.get_list::<T>()?;
        list.clear();
        list.try_room(values.len())?;
        list.extend(values.iter());
        Ok(())
    }

    fn writer(&mut self) -> Option<&mut Writer> {
        None
    }
}
