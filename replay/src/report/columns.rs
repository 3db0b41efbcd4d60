//! Named columns of 32-bit words, and the records that tell the page how they changed. `page/columns.js` reads them.
//!
//! Every number is LEB128. A record is a label, its length in bytes, and for each column that changed: the column's
//! number, the lengths in bytes of two lists, and those lists. The first has how many rows were passed over before each
//! change. The second has the changes, as zigzagged differences, which can be undone to go back in time.

use std::collections::HashMap;

use serde_json::{Value, json};

#[derive(Default)]
pub struct Columns {
    numbers: HashMap<(&'static str, usize), usize>,
    columns: Vec<Column>,
}

#[derive(Default)]
struct Column {
    name: String,
    /// What the next record is to say. Rows that are left out are 0.
    next: Vec<u32>,
    /// What the last one said.
    last: Vec<u32>,
    rows: usize,
}

impl Columns {
    /// Sets a table's rows from `first_row` on. `owner` tells the tables of each view or layer apart.
    pub fn put<const N: usize>(
        &mut self,
        names: [&'static str; N],
        owner: usize,
        first_row: usize,
        rows: &[[u32; N]],
    ) {
        for (field, name) in names.into_iter().enumerate() {
            let number = *self.numbers.entry((name, owner)).or_insert_with(|| {
                self.columns.push(Column { name: format!("{name}/{owner}"), ..Column::default() });
                self.columns.len() - 1
            });
            let next = &mut self.columns[number].next;
            next.resize(first_row, 0);
            next.extend(rows.iter().map(|row| row[field]));
        }
    }

    /// A record of how each row differs from the same row in the record before.
    pub fn take_snapshot(&mut self, label: u64) -> Vec<u8> {
        self.take_record(label, |column| {
            column.rows = column.rows.max(column.next.len());
            column.next.resize(column.rows, 0);
            column.last.resize(column.rows, 0);
        })
    }

    /// A record of further rows, and of how each differs from the row before it.
    pub fn take_series(&mut self, first_row: usize, rows: usize) -> Vec<u8> {
        self.take_record(first_row as u64, |column| {
            column.rows = first_row + rows;
            column.next.resize(rows, 0);
            let before = column.last.last().copied().unwrap_or(0);
            column.last = [before].into_iter().chain(column.next.iter().copied()).take(rows).collect();
        })
    }

    /// `line_up` puts into `last` what each row of `next` is to be compared with.
    fn take_record(&mut self, label: u64, line_up: impl Fn(&mut Column)) -> Vec<u8> {
        let (mut body, mut gaps, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        for (number, column) in self.columns.iter_mut().enumerate() {
            line_up(column);
            let mut unwritten = 0;
            for (row, (next, last)) in column.next.iter().zip(&column.last).enumerate() {
                let change = next.wrapping_sub(*last).cast_signed();
                if change != 0 {
                    push(&mut gaps, (row - unwritten) as u64);
                    push(&mut changes, (change << 1 ^ change >> 31).cast_unsigned().into());
                    unwritten = row + 1;
                }
            }
            if !gaps.is_empty() {
                [number, gaps.len(), changes.len()].into_iter().for_each(|word| push(&mut body, word as u64));
                body.append(&mut gaps);
                body.append(&mut changes);
            }
            std::mem::swap(&mut column.last, &mut column.next);
            column.next.clear();
        }
        let mut record = Vec::new();
        push(&mut record, label);
        push(&mut record, body.len() as u64);
        record.append(&mut body);
        record
    }

    /// Each column's name, and the most rows that it had.
    pub fn describe(&self) -> Value {
        self.columns.iter().map(|column| json!([column.name, column.rows])).collect()
    }
}

fn push(bytes: &mut Vec<u8>, number: u64) {
    leb128::write::unsigned(bytes, number).expect("a vector takes any bytes");
}

/// The low and the high word.
pub fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}
