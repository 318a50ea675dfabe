//! Guesses that are the same on every run.

use crate::{Interval, Num};

/// Steps a SplitMix64 generator.
fn next_random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}

/// A member of `interval`: most often near zero or a bound, where the special cases are.
pub(crate) fn random_member(interval: &Interval, state: &mut u64) -> Num {
    let bits = next_random(state);
    let spread = [2, 3, 4, 8, 16, 64, 300, 5000][bits as usize & 7];
    let offset = Num::from((bits >> 16) as i64 % spread);
    let from = if bits >> 3 & 15 == 0 { interval.max.clone() } else { None };
    let from = from.unwrap_or_else(|| interval.nearest(&Num::ZERO));
    let goes_down = interval.is_at_most(&from) || (bits >> 8 & 3 == 0 && !interval.is_at_least(&from));
    interval.nearest(&if goes_down { &from - &offset } else { &from + &offset })
}
