//! How each kind of field of a record is stored.

use crate::api::ObjectOptions;
#[cfg(feature = "replay")]
use crate::base::archive::{Archive, Transfer};
use crate::base::plain::Plain;
#[cfg(feature = "replay")]
use crate::base::reader::Reader;
use crate::base::strided::Strided;
use crate::base::writer::Writer;
use crate::cull::Indices;

pub(super) trait Field<'a>: Sized {
    fn write(&self, writer: &mut Writer);

    #[cfg(feature = "replay")]
    fn read(reader: &mut Reader<'a>) -> Transfer<Self>;
}

impl<'a, T: Plain> Field<'a> for T {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.put(self);
    }

    #[cfg(feature = "replay")]
    fn read(reader: &mut Reader<'a>) -> Transfer<Self> {
        reader.get()
    }
}

impl<'a, T: Plain> Field<'a> for Strided<'a, T> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.put_list(*self);
    }

    #[cfg(feature = "replay")]
    fn read(reader: &mut Reader<'a>) -> Transfer<Self> {
        reader.get_list()
    }
}

impl<'a, T: Plain> Field<'a> for Option<Strided<'a, T>> {
    fn write(&self, writer: &mut Writer) {
        writer.put(&u8::from(self.is_some()));
        self.inspect(|list| list.write(writer));
    }

    #[cfg(feature = "replay")]
    fn read(reader: &mut Reader<'a>) -> Transfer<Self> {
        reader.flag(false)?.then(|| reader.get_list()).transpose()
    }
}

impl<'a> Field<'a> for Indices<'a> {
    fn write(&self, writer: &mut Writer) {
        writer.put(&u8::from(matches!(self, Self::Long(_))));
        match self {
            Self::Short(indices) => indices.write(writer),
            Self::Long(indices) => indices.write(writer),
        }
    }

    #[cfg(feature = "replay")]
    fn read(reader: &mut Reader<'a>) -> Transfer<Self> {
        if reader.flag(false)? {
            reader.get_list().map(Self::Long)
        } else {
            reader.get_list().map(Self::Short)
        }
    }
}

impl<'a> Field<'a> for ObjectOptions {
    fn write(&self, writer: &mut Writer) {
        // Saving cannot fail.
        let _ = { *self }.transfer(writer);
    }

    #[cfg(feature = "replay")]
    fn read(reader: &mut Reader<'a>) -> Transfer<Self> {
        let mut options = Self::new();
        options.transfer(reader).map(|()| options)
    }
}
