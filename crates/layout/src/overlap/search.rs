//! Overlap of constant layouts: a bounded search for indices that reach a given offset.

use num_integer::Integer;
use smallvec::SmallVec;

/// How many partial sums one question may try before it is left undecided.
const SEARCH_STEPS: u32 = 1 << 20;

/// `stride * i` for any `i` from `low` to `high`. Each product is within `i64`, so sums fit `i128`.
#[derive(Clone, Copy)]
pub(super) struct Multiples {
    pub stride: i128,
    pub low: i128,
    pub high: i128,
}

pub(super) type Terms = SmallVec<[Multiples; 16]>;

/// Whether two different indices into `(size, stride)` dimensions reach one offset.
pub(super) fn collides(dims: impl Iterator<Item = (i64, i64)>) -> Option<bool> {
    let mut sorted = SmallVec::<[(i64, i64); 8]>::new();
    dims.filter(|&(size, _)| size > 1).for_each(|dim| sorted.push(dim));
    sorted.sort_unstable_by_key(|&(_, stride)| stride);
    // A plain layout spans less than its largest stride times its element count, so nothing overflows.
    let (mut span, mut count, mut steps) = (0, 1, SEARCH_STEPS);
    for (place, &(size, stride)) in sorted.iter().enumerate() {
        let nested = stride > span;
        (span, count) = (span + stride * (size - 1), count * size);
        if !nested && (stride == 0 || count > span + 1 || last_collides(&sorted[..=place], &mut steps)?) {
            return Some(true);
        }
    }
    Some(false)
}

/// Whether two indices that differ in the last of `dims` reach one offset.
#[cold]
fn last_collides(dims: &[(i64, i64)], steps: &mut u32) -> Option<bool> {
    let differences = |&(size, stride): &(i64, i64)| {
        let high = i128::from(size) - 1;
        Multiples { stride: stride.into(), low: -high, high }
    };
    let mut terms: Terms = dims.iter().map(differences).collect();
    // Exchanging the two indices changes every sign.
    terms.last_mut()?.low = 1;
    search(&terms, 0, steps)
}

/// Whether some choice from each of `terms` sums to `target`.
pub(super) fn reaches(mut terms: Terms, target: i128) -> Option<bool> {
    terms.retain(|term| term.stride != 0);
    terms.sort_unstable_by_key(|term| term.stride);
    terms.dedup_by(|next, kept| {
        let same = next.stride == kept.stride;
        if same {
            (kept.low, kept.high) = (kept.low + next.low, kept.high + next.high);
        }
        same
    });
    search(&terms, target, &mut { SEARCH_STEPS })
}

/// `terms` have positive strides, in ascending order.
fn search(terms: &[Multiples], target: i128, steps: &mut u32) -> Option<bool> {
    let Some((outer, inner)) = terms.split_last() else { return Some(target == 0) };
    let (least, most, divisor) = inner.iter().fold((0, 0, 0), |(least, most, divisor), term| {
        (least + term.stride * term.low, most + term.stride * term.high, term.stride.gcd(&divisor))
    });
    // What is left, `target - outer.stride * i`, must be a multiple of `divisor` in `least..=most`.
    let mut first = outer.low.max(Integer::div_ceil(&(target - most), &outer.stride));
    let last = outer.high.min(Integer::div_floor(&(target - least), &outer.stride));
    let mut period = 1;
    if divisor != 0 {
        let bezout = outer.stride.extended_gcd(&divisor);
        if target % bezout.gcd != 0 {
            return Some(false);
        }
        period = divisor / bezout.gcd;
        first += ((target / bezout.gcd % period) * bezout.x - first).mod_floor(&period);
    }
    while first <= last {
        *steps = steps.checked_sub(1)?;
        if search(inner, target - outer.stride * first, steps)? {
            return Some(true);
        }
        first += period;
    }
    Some(false)
}
