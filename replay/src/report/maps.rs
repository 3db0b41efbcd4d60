//! The stream of maps. A map is the world as a step saw it, with the updates up to the end of that frame.

use std::io::Write;

use anyhow::Result;
use cullis::World;
use cullis::replay::scene;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::Value;

use super::columns::Columns;
use super::objects::Objects;
use super::page::Embedded;
use super::thinning::{self, Thinning};
use super::updates::Updates;
use super::{scenery, verdicts};

/// The compressor is flushed after so many bytes, or their cost would show only several maps later.
const FLUSH_BYTES: u64 = 4096;

pub struct Maps<'a> {
    pub updates: Updates,
    pub count: u64,
    pub greatest_stride: u32,
    /// `None` maps every step, and every object.
    thinning: Option<Thinning>,
    objects: Objects,
    columns: Columns,
    under_way: Option<Draft>,
    stream: ZlibEncoder<Embedded<'a>>,
    flushed_bytes: u64,
}

/// What is kept of a map from its step to the end of its frame.
struct Draft {
    /// For each row, whether any view listed it.
    is_seen: Vec<bool>,
    questions: usize,
}

impl<'a> Maps<'a> {
    pub fn new(out: Embedded<'a>, thinning: Option<Thinning>) -> Self {
        Self {
            updates: Updates::default(),
            count: 0,
            greatest_stride: 1,
            thinning,
            objects: Objects::default(),
            columns: Columns::default(),
            under_way: None,
            stream: ZlibEncoder::new(out, Compression::default()),
            flushed_bytes: 0,
        }
    }

    /// Verdicts are asked for here, since the game may move objects and cameras before the frame ends.
    pub fn begin_step(&mut self, world: &World, step: u64, figure_bytes: u64) -> Result<()> {
        if self.thinning.as_mut().is_some_and(|thinning| !thinning.wants_map(step, figure_bytes)) {
            return Ok(());
        }
        let stride =
            if self.thinning.is_some() { thinning::stride(world.count_objects(u32::MAX)) } else { 1 };
        self.greatest_stride = self.greatest_stride.max(stride);
        self.columns.put(["stride"], 0, 0, &[[stride]]);
        let bounds = self.objects.put(world, stride, &mut self.columns)?;
        let things = self.objects.ids.len() + scenery::put_pieces(world, &mut self.columns);

        let mut draft = Draft { is_seen: vec![false; self.objects.ids.len()], questions: things };
        for (position, view) in scene::views(world).enumerate() {
            scenery::put_view(world, &view, position, bounds, &mut self.columns)?;
            let rows = verdicts::rows(world, view.id, &self.objects)?;
            for (is_seen, [verdict, _]) in draft.is_seen.iter_mut().zip(&rows) {
                *is_seen |= verdict & verdicts::LISTED != 0;
            }
            self.columns.put(verdicts::COLUMNS, position, 0, &rows);
            draft.questions += things;
        }
        self.under_way = Some(draft);
        Ok(())
    }

    pub fn end_frame(&mut self, step: u64) -> Result<()> {
        let Some(Draft { is_seen, questions }) = self.under_way.take() else { return Ok(()) };
        let row = |(id, is_seen): (&Option<_>, _)| id.map_or([0; 3], |id| self.updates.row(id, is_seen));
        let rows: Vec<_> = self.objects.ids.iter().zip(is_seen).map(row).collect();
        self.columns.put(Updates::COLUMNS, 0, 0, &rows);

        let (record, packed_before) = (self.columns.take_snapshot(step), self.stream.total_out());
        self.stream.write_all(&record)?;
        self.count += 1;
        if let Some(thinning) = &mut self.thinning {
            if self.stream.total_in() - self.flushed_bytes >= FLUSH_BYTES {
                self.stream.flush()?;
                self.flushed_bytes = self.stream.total_in();
            }
            let packed = self.stream.total_out() - packed_before;
            thinning.charge([packed as f64, record.len() as f64, questions as f64]);
        }
        Ok(())
    }

    /// Returns the columns.
    pub fn finish(self) -> std::io::Result<Value> {
        self.stream.finish()?.finish()?.flush()?;
        Ok(self.columns.describe())
    }
}
