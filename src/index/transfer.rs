//! Stores the objects, and files them anew, so that nothing is left of how the index came to be.

use super::page::Payload;
use super::plan::FIRST_OWN_COLUMN;
use super::store::Index;
use crate::api::{Id, MAX_OBJECTS, ObjectOptions};
use crate::base::archive::{Archive, Transfer};
use crate::base::bits;
use crate::base::plain::Plain;
use crate::base::slot_set::SlotSet;
use crate::geometry::{OrientedBox, Shape, Sphere};

struct StoredObject {
    id: Id,
    shape: Shape,
    options: ObjectOptions,
    payload: Payload,
    /// A bit for each of the clients' columns that it is in.
    columns: u64,
}

impl StoredObject {
    fn blank() -> Self {
        let (shape, payload) = (Sphere::zero().into(), Payload { hot: 0, cold: 0 });
        Self { id: Id(0), shape, options: ObjectOptions::new(), payload, columns: 0 }
    }

    fn of(index: &Index, id: Id, open: u64) -> Self {
        let at = index.location(id);
        let lane = index.lane(at);
        let payload = Payload { hot: lane.hot_payload(), cold: lane.record().cold_payload };
        let columns = bits::ones(open)
            .fold(0, |all, column| all | u64::from(index.bit_columns.is_set(column, at)) << column);
        Self { id, shape: index.shape_of(id), options: index.options(at), payload, columns }
    }

    fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        archive.value(&mut self.id)?;
        if archive.flag(matches!(self.shape, Shape::Box(_)))? && A::LOADS {
            self.shape = OrientedBox::zero().into();
        }
        match &mut self.shape {
            Shape::Sphere(sphere) => archive.value(sphere)?,
            Shape::Box(shape) => archive.value(shape)?,
        }
        archive.require(
            || self.shape.checked().is_ok_and(|shape| shape == self.shape),
            "a shape is out of range",
        )?;
        self.options.transfer(archive)?;
        archive.require(|| self.options.check().is_ok(), "an object's options are out of range")?;
        archive.value(&mut self.payload.hot)?;
        archive.fields([&mut self.payload.cold, &mut self.columns])
    }
}

impl Index {
    /// If it fails, a game's index is as it was.
    pub fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        self.slots.transfer(archive, MAX_OBJECTS)?;
        let open = archive.pass(self.bit_columns.opened() & bits::first(FIRST_OWN_COLUMN))?;
        archive.require(|| open >> FIRST_OWN_COLUMN == 0, "a set of objects has no meaning")?;
        let mut fresh = Self::new()?;
        (fresh.vectors, fresh.grid.min_depth) = (self.vectors, self.grid.min_depth);
        fresh.slots = self.slots.try_clone()?;
        fresh.reserve_ids(0)?;
        for column in bits::ones(open) {
            fresh.open_column(column)?;
        }

        let mut loaded = SlotSet::default();
        if A::LOADS {
            loaded.reserve(self.slots.end())?;
        }
        let mut ids = self.ids(u32::MAX);
        for _ in 0..self.len() {
            let mut object =
                ids.next().map_or_else(StoredObject::blank, |id| StoredObject::of(self, id, open));
            object.transfer(archive)?;
            let StoredObject { id, shape, options, payload, columns } = &object;
            let is_new = || self.slots.is_live(id.0) && loaded.insert(id.index()) && columns & !open == 0;
            archive.require(
                is_new,
                "an object's id is stale or comes twice, or it is in a set that is not kept",
            )?;
            let key = fresh.key_for(id.index(), shape, options);
            let voxel = fresh.prepare_for(id.index(), &key, shape, options)?;
            fresh.file(*id, voxel, shape, options, *payload);
            let at = fresh.location(*id);
            bits::ones(*columns).for_each(|column| fresh.set_bits(column, at.voxel, 1 << at.lane));
        }
        drop(ids);
        *self = fresh;
        Ok(())
    }
}
