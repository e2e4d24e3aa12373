//! Turns a row of eight numbers for each lane into eight columns of lanes, and back.

use fearless_simd::{f32x8, f32x16, prelude::*};
use glam::{DVec3, Vec3};

/// Eight numbers of one body or contact.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Packed(pub [f32; 8]);

impl Packed {
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: f32x8<S>) -> Self {
        Self(value.to_array())
    }

    /// A linear and an angular vector, with a zero after each.
    #[inline]
    pub fn twist(linear: DVec3, angular: DVec3) -> Self {
        Self(bytemuck::cast([linear, angular].map(|part| part.as_vec3().extend(0.0).to_array())))
    }

    /// The two vectors of a twist.
    #[inline]
    pub fn parts(self) -> (DVec3, DVec3) {
        (Vec3::from_slice(&self.0).as_dvec3(), Vec3::from_slice(&self.0[4..]).as_dvec3())
    }
}

/// Runs a block with a constant of each of the values, which a loop would leave to the compiler to unroll.
macro_rules! for_eight {
    ($index:ident => $body:expr) => {
        for_eight!($index => $body; 0 1 2 3 4 5 6 7)
    };
    ($index:ident => $body:expr; $($value:literal)*) => {
        [$({ let $index: usize = $value; $body }),*]
    };
}

/// Whether one register holds all the lanes.
#[inline(always)]
fn is_whole<S: Simd>(_: S) -> bool {
    S::f32s::LEN == 16
}

#[inline(always)]
pub fn to_columns<S: Simd>(simd: S, row: impl Fn(usize) -> Packed) -> [f32x16<S>; 8] {
    if is_whole(simd) {
        let pairs = for_eight!(pair => {
            row(2 * pair).load(simd).combine(row(2 * pair + 1).load(simd))
        });
        return unzipped(unzipped(unzipped(pairs)));
    }
    let low = transposed(for_eight!(lane => row(lane).load(simd)));
    let high = transposed(for_eight!(lane => row(8 + lane).load(simd)));
    for_eight!(column => low[column].combine(high[column]))
}

/// Passes each lane's number and row to `take`.
#[inline(always)]
pub fn to_rows<S: Simd>(columns: [f32x16<S>; 8], take: impl Fn(usize, Packed)) {
    if is_whole(columns[0].simd) {
        let pairs = zipped(zipped(zipped(columns)));
        for_eight!(pair => {
            let (even, odd) = pairs[pair].split();
            take(2 * pair, Packed::of(even));
            take(2 * pair + 1, Packed::of(odd));
        });
        return;
    }
    let low = transposed(for_eight!(column => columns[column].split().0));
    for_eight!(lane => take(lane, Packed::of(low[lane])));
    let high = transposed(for_eight!(column => columns[column].split().1));
    for_eight!(lane => take(8 + lane, Packed::of(high[lane])));
}

#[inline(always)]
fn unzipped<S: Simd>([a, b, c, d, e, f, g, h]: [f32x16<S>; 8]) -> [f32x16<S>; 8] {
    [
        a.unzip_low(b),
        c.unzip_low(d),
        e.unzip_low(f),
        g.unzip_low(h),
        a.unzip_high(b),
        c.unzip_high(d),
        e.unzip_high(f),
        g.unzip_high(h),
    ]
}

#[inline(always)]
fn transposed<S: Simd>(rows: [f32x8<S>; 8]) -> [f32x8<S>; 8] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = rows[0].simd.level().as_avx2() {
        let (simd, [a, b, c, d, e, f, g, h]) = (rows[0].simd, rows);
        let [a, b, c, d, e, f, g, h] = x86::transposed(
            avx2,
            [
                a.to_array(),
                b.to_array(),
                c.to_array(),
                d.to_array(),
                e.to_array(),
                f.to_array(),
                g.to_array(),
                h.to_array(),
            ],
        );
        return [
            a.simd_into(simd),
            b.simd_into(simd),
            c.simd_into(simd),
            d.simd_into(simd),
            e.simd_into(simd),
            f.simd_into(simd),
            g.simd_into(simd),
            h.simd_into(simd),
        ];
    }
    zipped(zipped(zipped(rows)))
}

#[inline(always)]
fn zipped<S: Simd, T: SimdBase<S>>([a, b, c, d, e, f, g, h]: [T; 8]) -> [T; 8] {
    [a.zip_low(e), a.zip_high(e), b.zip_low(f), b.zip_high(f), c.zip_low(g), c.zip_high(g), d.zip_low(h), d.zip_high(h)]
}

/// AVX shuffles are cheap only within a register's halves.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        __m256, _mm256_permute2f128_ps as halves, _mm256_shuffle_ps as pairs, _mm256_unpackhi_ps, _mm256_unpacklo_ps,
    };

    fearless_simd::kernel!(
        #[inline]
        pub fn transposed(avx2: Avx2, rows: [[f32; 8]; 8]) -> [[f32; 8]; 8] {
            let [a, b, c, d, e, f, g, h]: [__m256; 8] = bytemuck::cast(rows);
            let within = |a, b, c, d| {
                let (low, high) = (
                    [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)],
                    [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)],
                );
                [
                    pairs::<0x44>(low[0], low[1]),
                    pairs::<0xee>(low[0], low[1]),
                    pairs::<0x44>(high[0], high[1]),
                    pairs::<0xee>(high[0], high[1]),
                ]
            };
            let first = within(halves::<0x20>(a, e), halves::<0x20>(b, f), halves::<0x20>(c, g), halves::<0x20>(d, h));
            bytemuck::cast([
                first,
                within(halves::<0x31>(a, e), halves::<0x31>(b, f), halves::<0x31>(c, g), halves::<0x31>(d, h)),
            ])
        }
    );
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::cell::RefCell;

    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn rows_become_columns_and_come_back_with_each_instruction_set() {
        let mut levels = vec![Level::baseline(), Level::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        let rows: [[f32; 8]; 16] = from_fn(|lane| from_fn(|part| (10 * lane + part) as f32));
        for level in levels {
            let back = RefCell::new([[0.0; 8]; 16]);
            let columns = dispatch!(level, simd => {
                let columns = to_columns(simd, |lane| Packed(rows[lane]));
                to_rows(columns, |lane, row| back.borrow_mut()[lane] = row.0);
                columns.map(|column| column.to_array())
            });
            assert_eq!(columns, from_fn(|part| from_fn(|lane| rows[lane][part])));
            assert_eq!(back.into_inner(), rows);
        }
    }
}
