//! A C host's memory. Each argument has a heap block that ends where it does, so that a sanitizer sees
//! any access past it. An odd one is null, misaligned, strided or of another size.

use std::ptr::{self, null_mut};

use crate::draw::Draw;

/// What an output holds until it is written.
const UNWRITTEN: u8 = 0xa5;

/// The blocks of one command.
#[derive(Default)]
pub struct Memory {
    blocks: Vec<Vec<u8>>,
    /// Those that the coming call may write.
    outputs: Vec<*mut [u8]>,
}

impl Memory {
    /// The bytes of the call's outputs, which are unwritten afterwards.
    pub fn take_written(&mut self) -> Vec<u8> {
        let mut written = Vec::new();
        for &output in &self.outputs {
            // SAFETY: it is part of a block, and no call is running.
            let output = unsafe { &mut *output };
            written.extend_from_slice(output);
            output.fill(UNWRITTEN);
        }
        written
    }

    /// Ends a call, and leaves its outputs to be read. Returns their bytes.
    pub fn end_call(&mut self) -> Vec<u8> {
        // SAFETY: as above.
        let outputs: Vec<_> = self.outputs.drain(..).map(|output| unsafe { &*output }).collect();
        outputs.concat()
    }
}

pub fn is_unwritten(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == UNWRITTEN)
}

/// Elements that are plain numbers, in a block that lives until the command ends.
#[derive(Clone, Copy)]
pub struct Array<T> {
    pub start: *mut T,
    pub stride: u32,
    pub count: u32,
}

impl<T: Copy> Array<T> {
    fn place(&self, index: usize) -> *mut T {
        assert!(!self.start.is_null() && index < self.count as usize, "element {index} does not exist");
        let is_valid = (size_of::<T>()..1 << 31).contains(&(self.stride as usize));
        self.start.wrapping_byte_add(index * if is_valid { self.stride as usize } else { size_of::<T>() })
    }

    pub fn first(&self, count: u32) -> Vec<T> {
        // SAFETY: `place` stays inside the block, whose bytes are all set.
        (0..count as usize).map(|index| unsafe { self.place(index).read_unaligned() }).collect()
    }

    pub fn value(&self) -> T {
        self.first(1)[0]
    }

    fn holding(self, items: &[T]) -> Self {
        for (index, &item) in items.iter().enumerate().filter(|_| !self.start.is_null()) {
            // SAFETY: as in `first`.
            unsafe { self.place(index).write_unaligned(item) };
        }
        self
    }
}

impl Draw {
    fn block(&mut self, bytes: usize, is_output: bool) -> *mut u8 {
        let offset = if self.is_odd() { self.dice.below(8) } else { 0 };
        // Allocators align a block of eight bytes or more to eight.
        let mut block = vec![UNWRITTEN; offset + bytes];
        let start = block.as_mut_ptr().wrapping_add(offset);
        self.memory.blocks.push(block);
        self.memory.outputs.extend(is_output.then(|| ptr::slice_from_raw_parts_mut(start, bytes)));
        start
    }

    fn is_null(&mut self) -> bool {
        self.is_odd() && self.dice.chance(0.2)
    }

    fn array<T>(&mut self, count: u32, stride: u32, is_output: bool) -> Array<T> {
        let size = size_of::<T>();
        let is_valid = (size..1 << 31).contains(&(stride as usize));
        self.must_fail |= stride != 0 && !is_valid;
        if self.is_null() {
            self.must_fail |= count > 0;
            return Array { start: null_mut(), stride, count };
        }
        let step = if is_valid { stride as usize } else { size };
        let bytes = count.checked_sub(1).map_or(0, |last| last as usize * step + size);
        Array { start: self.block(bytes, is_output).cast(), stride, count }
    }

    fn stride<T>(&mut self) -> u32 {
        let size = size_of::<T>() as u32;
        match self.is_odd() {
            true => self.dice.pick(&[size + 1, size + 3, 257, 1, size - 1, size.wrapping_neg()]),
            false => self.dice.pick(&[0, 0, size, size + 8]),
        }
    }

    pub fn input<T: Copy>(&mut self, value: T) -> *const T {
        self.array(1, 0, false).holding(&[value]).start
    }

    /// For an argument that may be null.
    pub fn optional_input<T: Copy>(&mut self, value: T) -> *const T {
        let must_fail = self.must_fail;
        let start = self.input(value);
        self.must_fail = must_fail;
        start
    }

    pub fn packed_input<T: Copy>(&mut self, items: &[T]) -> *const T {
        self.array(items.len() as u32, 0, false).holding(items).start
    }

    pub fn strided_input<T: Copy>(&mut self, items: &[T]) -> Array<T> {
        let stride = self.stride::<T>();
        self.array(items.len() as u32, stride, false).holding(items)
    }

    pub fn output<T>(&mut self) -> Array<T> {
        self.buffer(1)
    }

    pub fn buffer<T>(&mut self, capacity: u32) -> Array<T> {
        self.array(capacity, 0, true)
    }

    pub fn strided_output<T>(&mut self, count: u32) -> Array<T> {
        let stride = self.stride::<T>();
        self.array(count, stride, true)
    }

    /// A size for a struct that starts with `struct_size`, and how many bytes the host then has.
    fn struct_size<T>(&mut self) -> (u32, usize) {
        let full = size_of::<T>();
        let size = match self.is_odd() {
            false => full,
            true if self.dice.chance(0.7) => 4 * self.dice.below(full / 4),
            true => self.dice.pick(&[1, 9, full - 1, full + 4, u32::MAX as usize]),
        };
        self.must_fail |= size < 8 || size > full || size % 4 != 0;
        (size as u32, size.clamp(4, full))
    }

    /// Also returns what the library should make of it, when missing fields come from `base`.
    pub fn sized_input<T: Copy>(&mut self, value: T, mut base: T) -> (*const T, T) {
        if self.is_null() {
            return (null_mut(), base);
        }
        let (size, bytes) = self.struct_size::<T>();
        let start = self.block(bytes, false);
        // SAFETY: the block and both structs have that many bytes, of plain numbers.
        unsafe {
            let fields = (&raw const value).cast::<u8>().add(4);
            start.cast::<u32>().write_unaligned(size);
            start.add(4).copy_from(fields, bytes - 4);
            (&raw mut base).cast::<u8>().add(4).copy_from(fields, bytes - 4);
        }
        (start.cast(), base)
    }

    pub fn sized_output<T>(&mut self) -> (*mut T, u32) {
        let (size, bytes) = self.struct_size::<T>();
        (self.block(bytes, true).cast(), size)
    }
}
