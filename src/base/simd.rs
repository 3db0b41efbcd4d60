//! Chooses the vector instructions, and gives kernels the few operations that they share.
//!
//! Each kernel is compiled twice on x86-64, for AVX2 and for SSE2, and once elsewhere. Everything
//! that a kernel calls with vectors must be `#[inline(always)]`, or it loses its instruction set. The larger
//! ones make an exception of builds that have only one set and must be small. On WebAssembly, copies of eight scalar
//! lanes would also give a debug build more locals than a browser accepts.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Avx2;
pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{f32x4, f32x8, i32x8, mask32x8, u8x64, u32x4, u32x8};

use super::bits;
pub(crate) use super::hints::{prefetch, prefetch_near};

/// A build for size has each kernel only once, for SSE2.
#[cfg(target_arch = "x86_64")]
pub(crate) const WITH_AVX2: bool = !cfg!(cullis_small);

/// Whether this build has any shortcuts: see `takes_shortcuts`.
pub(crate) const WITH_SHORTCUTS: bool = !cfg!(any(target_family = "wasm", target_arch = "arm", cullis_small));

/// Whether to compile a second, slightly quicker way to the same result. WebAssembly, 32-bit ARM and the SSE2 kernels
/// do without, to stay small.
#[inline(always)]
pub(crate) fn takes_shortcuts<S: Simd>(simd: S) -> bool {
    WITH_SHORTCUTS && (!cfg!(target_arch = "x86_64") || has_permute(simd))
}

/// The best instructions that this processor has.
#[derive(Clone, Copy)]
pub(crate) struct Vectors {
    #[cfg(target_arch = "x86_64")]
    pub avx2: Option<Avx2>,
}

/// Runs `$body` with `$simd` bound to the token of the best instructions.
macro_rules! vectorized {
    ($vectors:expr, $simd:ident => $body:expr) => {{
        let _vectors: $crate::base::simd::Vectors = $vectors;
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if $crate::base::simd::WITH_AVX2
                && let Some($simd) = _vectors.avx2
            {
                break 'chosen fearless_simd::Simd::vectorize(
                    $simd,
                    #[inline(always)]
                    || $body,
                );
            }
            break 'chosen $crate::base::simd::outlined(
                #[inline(always)]
                || {
                    let $simd = $crate::base::simd::baseline();
                    $body
                },
            );
        }
    }};
}
pub(crate) use vectorized;

/// Keeps the baseline kernel's large stack frame out of its caller.
#[inline(never)]
pub(crate) fn outlined<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Vectors {
    pub fn detect() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the processor and the system have every feature that the token stands for.
            avx2: (WITH_AVX2 && has_x86_64_v3()).then(|| unsafe { Avx2::assume_supported() }),
        }
    }

    /// The best that do not fuse, where there is a choice.
    #[cfg(feature = "replay")]
    pub const BASELINE: Self = Self {
        #[cfg(target_arch = "x86_64")]
        avx2: None,
    };

    /// Whether its kernels have `has_permute`.
    #[inline(always)]
    pub fn permutes(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return WITH_AVX2 && self.avx2.is_some();
        #[cfg(not(target_arch = "x86_64"))]
        return false;
    }

    /// Whether a multiply and an add are rounded once. That is all that results can differ by between platforms.
    pub fn fuses(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return self.avx2.is_some();
        #[cfg(not(target_arch = "x86_64"))]
        return cfg!(all(target_arch = "aarch64", target_feature = "neon"));
    }
}

/// Asks the processor itself, since the standard library's check is not in `core`.
#[cfg(target_arch = "x86_64")]
#[allow(unused_unsafe, reason = "CPUID is unsafe to call in older compilers")]
fn has_x86_64_v3() -> bool {
    use core::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};
    // FMA, CMPXCHG16B, MOVBE, POPCNT, XSAVE, OSXSAVE, AVX and F16C; then BMI1, AVX2 and BMI2.
    const BASIC: u32 = 1 << 12 | 1 << 13 | 1 << 22 | 1 << 23 | 1 << 26 | 1 << 27 | 1 << 28 | 1 << 29;
    const EXTENDED: u32 = 1 << 3 | 1 << 5 | 1 << 8;
    const LZCNT: u32 = 1 << 5;
    const SAVES_WIDE_REGISTERS: u64 = 0b110;
    // SAFETY: every x86-64 processor has CPUID, and XGETBV runs only once OSXSAVE is known to be set.
    unsafe {
        __cpuid(0).eax >= 7
            && __cpuid(1).ecx & BASIC == BASIC
            && __cpuid_count(7, 0).ebx & EXTENDED == EXTENDED
            && __cpuid(0x8000_0001).ecx & LZCNT != 0
            && _xgetbv(0) & SAVES_WIDE_REGISTERS == SAVES_WIDE_REGISTERS
    }
}

/// The instructions that every processor of the target has.
#[inline(always)]
pub(crate) fn baseline() -> impl Simd {
    #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
    return fearless_simd::Level::baseline().as_sse2().expect("the target has SSE2");
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    return fearless_simd::Level::baseline().as_neon().expect("the target has NEON");
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    return fearless_simd::Level::baseline().as_wasm_simd128().expect("the target has SIMD");
    #[cfg(not(any(
        all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon"),
        all(target_arch = "wasm32", target_feature = "simd128"),
    )))]
    return fearless_simd::Fallback::new();
}

/// Eight spheres.
#[derive(Clone, Copy)]
pub(crate) struct Spheres<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
    pub radius: f32x8<S>,
}

impl<S: Simd> Spheres<S> {
    /// From the bits in one `group` of eight of each column.
    #[inline(always)]
    pub fn from_bits(simd: S, [x, y, z, radius]: [&[u32]; 4], group: usize) -> Self {
        let (x, y) = (words(simd, x, group).bitcast(), words(simd, y, group).bitcast());
        Self { x, y, z: words(simd, z, group).bitcast(), radius: words(simd, radius, group).bitcast() }
    }
}

/// Elements `8 * group..8 * group + 8` of a column.
#[inline(always)]
pub(crate) fn floats<S: Simd>(simd: S, column: &[f32], group: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &column[8 * group..8 * group + 8])
}

/// Elements `8 * group..8 * group + 8` of a column.
#[inline(always)]
pub(crate) fn words<S: Simd>(simd: S, column: &[u32], group: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &column[8 * group..8 * group + 8])
}

/// For each set of lanes, their numbers in order.
static LANES_OF: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (lanes, lane) = (entry / 8, entry % 8);
        if lanes >> lane & 1 != 0 {
            table[lanes][(lanes & ((1usize << lane) - 1)).count_ones() as usize] = lane as u8;
        }
        entry += 1;
    }
    table
};

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn widen(avx2: Avx2, bytes: [u8; 8]) -> u32x8<Avx2> {
        use core::arch::x86_64::{_mm_cvtsi64_si128, _mm256_cvtepu8_epi32};
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(bytes))).simd_into(avx2)
    }
);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute(avx2: Avx2, values: [u32; 8], order: [u32; 8]) -> u32x8<Avx2> {
        let (values, order) = (u32x8::load_array(avx2, values).into(), u32x8::load_array(avx2, order).into());
        core::arch::x86_64::_mm256_permutevar8x32_epi32(values, order).simd_into(avx2)
    }
);

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn from_bytes<S: Simd>(simd: S, bytes: [u8; 8]) -> u32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return u32x8::load_array(simd, widen(avx2, bytes).to_array());
    }
    u32x8::load_array(simd, bytes.map(u32::from))
}

/// The numbers of the chosen lanes, in order, and then zeros.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S, lanes: u8) -> u32x8<S> {
    from_bytes(simd, LANES_OF[lanes as usize])
}

/// For each lane, the element of `table` that its lowest three bits name.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn look_up<S: Simd>(simd: S, table: [u32; 8], lanes: u32x8<S>) -> u32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return u32x8::load_array(simd, permute(avx2, table, lanes.to_array()).to_array());
    }
    u32x8::load_array(simd, lanes.to_array().map(|lane| table[lane as usize & 7]))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute_halves(avx2: Avx2, values: [i32; 4], order: [u32; 8]) -> [i32; 8] {
        let half = f32x4::load_array(avx2, values.map(|value| f32::from_bits(value as u32)));
        let order = u32x8::load_array(avx2, order).into();
        let permuted: f32x8<Avx2> =
            core::arch::x86_64::_mm256_permutevar_ps(half.combine(half).into(), order).simd_into(avx2);
        permuted.bitcast::<i32x8<Avx2>>().to_array()
    }
);

/// As `look_up`, by the lowest two bits, which is quicker.
#[inline(always)]
pub(crate) fn look_up_of_four<S: Simd>(simd: S, table: [i32; 4], lanes: u32x8<S>) -> i32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return i32x8::load_array(simd, permute_halves(avx2, table, lanes.to_array()));
    }
    i32x8::load_array(simd, lanes.to_array().map(|lane| table[lane as usize & 3]))
}

/// The chosen lanes of `values`, moved to the front. The lanes behind them hold any of the values.
/// Unlike the library's `compress`, it takes the lanes as bits, which is how callers hold them.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn pack<S: Simd>(simd: S, values: [u32; 8], lanes: u8) -> [u32; 8] {
    let order = LANES_OF[lanes as usize];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return permute(avx2, values, widen(avx2, order).to_array()).to_array();
    }
    let _ = simd;
    order.map(|lane| values[lane as usize & 7])
}

/// Writes the chosen lanes at `out[len..]` and returns the new length. Eight elements must fit there.
#[inline(always)]
pub(crate) fn append<S: Simd>(simd: S, out: &mut [u32], len: usize, values: [u32; 8], lanes: u8) -> usize {
    if cfg!(target_arch = "x86_64") && !has_permute(simd) {
        return append_in_one_place(simd, out, len, &values, lanes);
    }
    out[len..len + 8].copy_from_slice(&pack(simd, values, lanes));
    len + u32::from(lanes).count_ones() as usize
}

/// With SSE2 it is a move for each lane and a count without an instruction, too long to copy into every kernel.
#[inline(never)]
fn append_in_one_place<S: Simd>(simd: S, out: &mut [u32], len: usize, values: &[u32; 8], lanes: u8) -> usize {
    out[len..len + 8].copy_from_slice(&pack(simd, *values, lanes));
    len + u32::from(lanes).count_ones() as usize
}

/// Eight rows of four, each of the first four beside the one four after it.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn paired_rows<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for (i, pair) in pairs.iter_mut().enumerate() {
        *pair = f32x4::load_array(simd, row(i)).combine(f32x4::load_array(simd, row(i + 4)));
    }
    pairs
}

/// The first three columns of `paired_rows`.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn columns_of<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 3] {
    let [a, b, c, d] = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [x, y, z] = transpose(avx2, [a, b, c, d]);
        return [f32x8::load_array(simd, x), f32x8::load_array(simd, y), f32x8::load_array(simd, z)];
    }
    let column = |i: usize| [a[i], b[i], c[i], d[i], a[i + 4], b[i + 4], c[i + 4], d[i + 4]];
    [
        f32x8::load_array(simd, column(0)),
        f32x8::load_array(simd, column(1)),
        f32x8::load_array(simd, column(2)),
    ]
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose(avx2: Avx2, pairs: [[f32; 8]; 4]) -> [[f32; 8]; 3] {
        use core::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let pair = |i: usize| -> __m256 { f32x8::load_array(avx2, pairs[i]).into() };
        let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
        let (xy_low, xy_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
        let (z_low, z_high) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
        let x: f32x8<Avx2> = _mm256_shuffle_ps::<0x44>(xy_low, xy_high).simd_into(avx2);
        let y: f32x8<Avx2> = _mm256_shuffle_ps::<0xee>(xy_low, xy_high).simd_into(avx2);
        let z: f32x8<Avx2> = _mm256_shuffle_ps::<0x44>(z_low, z_high).simd_into(avx2);
        [x.to_array(), y.to_array(), z.to_array()]
    }
);

/// The eight rows of four columns.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn rows_of<S: Simd>(simd: S, [a, b, c, d]: [u32x8<S>; 4]) -> [[u32; 4]; 8] {
    let columns = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return interleave(avx2, columns);
    }
    let _ = simd;
    core::array::from_fn(|row| columns.map(|column| column[row]))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn interleave(avx2: Avx2, columns: [[u32; 8]; 4]) -> [[u32; 4]; 8] {
        use core::arch::x86_64::*;
        let column = |i: usize| -> __m256i { u32x8::load_array(avx2, columns[i]).into() };
        let (a, b, c, d) = (column(0), column(1), column(2), column(3));
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        let halves = |pair: __m256i| {
            let (low, high) = SimdInto::<u32x8<Avx2>, _>::simd_into(pair, avx2).split();
            [low.to_array(), high.to_array()]
        };
        let ([a, e], [b, f]) =
            (halves(_mm256_unpacklo_epi64(ab_low, cd_low)), halves(_mm256_unpackhi_epi64(ab_low, cd_low)));
        let ([c, g], [d, h]) = (
            halves(_mm256_unpacklo_epi64(ab_high, cd_high)),
            halves(_mm256_unpackhi_epi64(ab_high, cd_high)),
        );
        [a, b, c, d, e, f, g, h]
    }
);

/// Whether `pack` is one instruction.
#[inline(always)]
pub(crate) fn has_permute<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return false;
}

/// Writes the chosen lanes of four blocks to the front of `out`, which must hold 64, and returns how many.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn pack_voxel<S: Simd>(simd: S, out: &mut [u32], blocks: [&[u32; 16]; 4], lanes: u64) -> usize {
    let (out, mut len) = (&mut out[..64], 0);
    if !has_permute(simd) {
        // Each lane is a move of its own then, so those that are not chosen are better left out.
        out.iter_mut().zip(bits::ones(lanes)).for_each(|(room, lane)| *room = blocks[lane / 16][lane % 16]);
        return lanes.count_ones() as usize;
    }
    for (octet, own) in lanes.to_le_bytes().into_iter().enumerate() {
        len = append(simd, out, len, blocks[octet / 2].as_chunks().0[octet % 2], own);
    }
    len
}

/// A bit for each of 64 numbers whose sign is set.
#[inline(always)]
pub(crate) fn signs<S: Simd>(simd: S, [a, b, c, d, e, f, g, h]: [f32x8<S>; 8]) -> u64 {
    signs_of_four(simd, [a, b, c, d]) | signs_of_four(simd, [e, f, g, h]) << 32
}

/// The same for 32.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn signs_of_four<S: Simd>(simd: S, octets: [f32x8<S>; 4]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = octets;
        return four_signs(avx2, [a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
    }
    let mut signs = 0;
    for octet in octets.into_iter().rev() {
        signs = signs << 8 | octet.bitcast::<i32x8<S>>().simd_lt(i32x8::splat(simd, 0)).to_bitmask();
    }
    signs
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn four_signs(avx2: Avx2, octets: [[f32; 8]; 4]) -> u64 {
        use core::arch::x86_64::*;
        let octet = |i: usize| _mm256_castps_si256(f32x8::load_array(avx2, octets[i]).into());
        // Saturation keeps the signs. Packing works within halves, so the groups of four are then put in order.
        let bytes = _mm256_packs_epi16(
            _mm256_packs_epi32(octet(0), octet(1)),
            _mm256_packs_epi32(octet(2), octet(3)),
        );
        let ordered = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        _mm256_movemask_epi8(ordered).cast_unsigned().into()
    }
);
