//! A layer in floats with few inputs on, for training and for the plain twin of inference.

use fearless_simd::{f32x16, prelude::*};

/// A row of a matrix, and what to multiply it by.
pub type Term = (u32, f32);

/// Writes `bias` plus each term's row of `matrix` times its factor. Rows are as long as `out`.
#[inline(always)]
pub fn sum_rows<S: Simd>(
    simd: S,
    matrix: &[f32],
    bias: &[f32],
    terms: impl Iterator<Item = Term> + Clone,
    out: &mut [f32],
) {
    let (width, mut column) = (out.len(), 0);
    while column < width {
        let (matrix, bias, terms, out) =
            ((&matrix[column..], width), &bias[column..], terms.clone(), &mut out[column..]);
        column += match out.len() {
            64.. => sum_columns::<S, 4>(simd, matrix, bias, terms, out),
            32.. => sum_columns::<S, 2>(simd, matrix, bias, terms, out),
            16.. => sum_columns::<S, 1>(simd, matrix, bias, terms, out),
            _ => {
                out[0] = terms.fold(bias[0], |sum, (row, factor)| sum + matrix.0[row as usize * width] * factor);
                1
            }
        };
    }
}

#[inline(always)]
fn sum_columns<S: Simd, const VECTORS: usize>(
    simd: S,
    (matrix, width): (&[f32], usize),
    bias: &[f32],
    terms: impl Iterator<Item = Term>,
    out: &mut [f32],
) -> usize {
    let mut sums = [f32x16::splat(simd, 0.0); VECTORS];
    for (sum, bias) in sums.iter_mut().zip(bias[..16 * VECTORS].as_chunks().0) {
        *sum = f32x16::load_array_ref(simd, bias);
    }
    for (row, factor) in terms {
        let start = row as usize * width;
        for (sum, weights) in sums.iter_mut().zip(matrix[start..start + 16 * VECTORS].as_chunks().0) {
            *sum = f32x16::load_array_ref(simd, weights).mul_add(factor, *sum);
        }
    }
    for (sum, out) in sums.into_iter().zip(out[..16 * VECTORS].as_chunks_mut().0) {
        sum.store_array(out);
    }
    16 * VECTORS
}

/// The way back: adds `row` times each term's factor to that term's row of `matrix`.
#[inline(always)]
pub fn add_to_rows<S: Simd>(simd: S, matrix: &mut [f32], terms: impl Iterator<Item = Term> + Clone, row: &[f32]) {
    let (width, mut column) = (row.len(), 0);
    while column < width {
        let (matrix, terms, row) = ((&mut matrix[column..], width), terms.clone(), &row[column..]);
        column += match row.len() {
            64.. => add_to_columns::<S, 4>(simd, matrix, terms, row),
            32.. => add_to_columns::<S, 2>(simd, matrix, terms, row),
            16.. => add_to_columns::<S, 1>(simd, matrix, terms, row),
            _ => {
                terms.for_each(|(target, factor)| matrix.0[target as usize * width] += row[0] * factor);
                1
            }
        };
    }
}

#[inline(always)]
fn add_to_columns<S: Simd, const VECTORS: usize>(
    simd: S,
    (matrix, width): (&mut [f32], usize),
    terms: impl Iterator<Item = Term>,
    row: &[f32],
) -> usize {
    let mut parts = [f32x16::splat(simd, 0.0); VECTORS];
    for (part, numbers) in parts.iter_mut().zip(row[..16 * VECTORS].as_chunks().0) {
        *part = f32x16::load_array_ref(simd, numbers);
    }
    for (target, factor) in terms {
        let start = target as usize * width;
        for (part, sums) in parts.iter().zip(matrix[start..start + 16 * VECTORS].as_chunks_mut().0) {
            part.mul_add(factor, f32x16::load_array_ref(simd, sums)).store_array(sums);
        }
    }
    16 * VECTORS
}
