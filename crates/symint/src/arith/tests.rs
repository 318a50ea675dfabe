//! Every operation on sets of integers, against plain arithmetic on all their small members.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Congruence, Interval, Num};

fn intervals() -> Vec<(Interval, Vec<i64>)> {
    let bounds = || [None, Some(-5), Some(-2), Some(-1), Some(0), Some(1), Some(2), Some(5)].into_iter();
    bounds()
        .flat_map(|min| {
            bounds().map(move |max| Interval { min: min.map(Num::from), max: max.map(Num::from) })
        })
        .filter(|interval| !interval.is_empty())
        .map(|interval| (interval.clone(), (-7..=7).filter(|&n| interval.contains(&n.into())).collect()))
        .collect()
}

type Concrete = fn(i64, i64) -> Option<i64>;

const FLOOR_DIV: Concrete = |a, b| (b != 0).then(|| Integer::div_floor(&a, &b));
const FLOOR_MOD: Concrete = |a, b| (b != 0).then(|| a.mod_floor(&b));

#[test]
fn interval_operations_hold_every_concrete_result() {
    type Abstract = fn(&Interval, &Interval) -> Interval;
    let operations: [(Abstract, Concrete); 8] = [
        (Interval::plus, |a, b| Some(a + b)),
        (Interval::times, |a, b| Some(a * b)),
        (Interval::floor_div, FLOOR_DIV),
        (Interval::floor_mod, FLOOR_MOD),
        (Interval::pow, |a, b| Some(a.pow(b.try_into().ok()?))),
        (Interval::larger, |a, b| Some(a.max(b))),
        (Interval::smaller, |a, b| Some(a.min(b))),
        (|a, _| a.abs(), |a, _| Some(a.abs())),
    ];
    let intervals = intervals();
    for (index, (operation, concrete)) in operations.into_iter().enumerate() {
        for ((a, xs), (b, ys)) in intervals.iter().flat_map(|a| intervals.iter().map(move |b| (a, b))) {
            let result = operation(a, b);
            for value in xs.iter().flat_map(|&x| ys.iter().filter_map(move |&y| concrete(x, y))) {
                assert!(result.contains(&value.into()), "operation {index} on {a} and {b} misses {value}");
            }
        }
    }
}

#[test]
fn unscaling_keeps_exactly_the_integer_solutions() {
    for (interval, _) in intervals() {
        for (factor, x) in [-3, -1, 1, 2].into_iter().flat_map(|f| (-7..=7).map(move |x| (f, x))) {
            assert_eq!(
                interval.unscaled(&factor.into()).contains(&x.into()),
                interval.contains(&(factor * x).into())
            );
        }
    }
}

#[test]
fn congruence_operations_hold_every_concrete_result() {
    type Abstract = fn(Congruence, Congruence) -> Congruence;
    let operations: [(Abstract, Concrete); 6] = [
        (Congruence::plus, |a, b| Some(a + b)),
        (Congruence::times, |a, b| Some(a * b)),
        (Congruence::floor_div, FLOOR_DIV),
        (Congruence::floor_mod, FLOOR_MOD),
        (Congruence::hull, |a, b| Some(a.max(b))),
        (|a, _| a.negated(), |a, _| Some(-a)),
    ];
    let classes: Vec<_> = [0, 1, 2, 4, 6]
        .iter()
        .flat_map(|&m| (-3..=3).map(move |r| Congruence::new([Some(m)], Some(r))))
        .collect();
    let members = |class: Congruence| (-3..=3).map(move |k| class.modulus * k + class.residue);
    for (operation, concrete) in operations {
        for (a, b) in classes.iter().flat_map(|&a| classes.iter().map(move |&b| (a, b))) {
            let result = operation(a, b);
            for value in members(a).flat_map(|x| members(b).filter_map(move |y| concrete(x, y))) {
                assert!(
                    Integer::is_multiple_of(&(value - result.residue), &result.modulus),
                    "{a:?} {b:?} {value}"
                );
            }
        }
    }
}

#[test]
fn numbers_agree_with_big_integers_at_the_edges_of_a_word() {
    let edges = [i64::MIN, i64::MIN + 1, -3, -1, 0, 1, 2, i64::MAX].map(BigInt::from);
    let values: Vec<_> = edges.iter().flat_map(|n| [n.clone(), n * 2]).collect();
    for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let (x, y) = (Num::from(a.clone()), Num::from(b.clone()));
        assert_eq!([&x + &y, &x - &y, &x * &y, x.gcd(&y)], [a + b, a - b, a * b, a.gcd(b)].map(Num::from));
        assert_eq!(x.cmp(&y), a.cmp(b));
        if !y.is_zero() {
            let quotients = [x.div_floor(&y), x.mod_floor(&y), x.div_ceil(&y), x.div_trunc(&y)];
            assert_eq!(quotients, [a.div_floor(b), a.mod_floor(b), a.div_ceil(b), a / b].map(Num::from));
        }
    }
}
