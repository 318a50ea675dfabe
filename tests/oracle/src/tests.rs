//! Quick, seeded runs of each target, and tests of the oracle itself.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::model::{Names, Outcome, Point, Stop, Value, parse};
use crate::{Failure, Fault, Tally, Target, judge, random_bytes, shrink::shrink};

/// Scripts are shrunk as text, so proptest need not shrink their bytes.
fn seeded(cases: u32) -> Config {
    let config = Config { rng_seed: RngSeed::Fixed(0), max_shrink_iters: 0, ..Config::with_cases(cases) };
    Config { failure_persistence: None, ..config }
}

fn passes(target: Target, bytes: &[u8]) -> Result<(), TestCaseError> {
    target.run(bytes).map(drop).map_err(|failure| TestCaseError::fail(format!("\n{failure}")))
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn statements_agree_with_the_model(seed: u64) {
        passes(Target::Statements, &random_bytes(seed))?;
    }

    #[test]
    fn simplifying_and_printing_keep_values(seed: u64) {
        passes(Target::Simplify, &random_bytes(seed))?;
    }

    #[test]
    fn layouts_agree_with_their_offsets(seed: u64) {
        passes(Target::Layouts, &random_bytes(seed))?;
    }

    #[test]
    fn damaged_scripts_get_replies_or_errors(
        target in select(&[Target::Statements, Target::Layouts][..]),
        seed: u64,
        edits in vec((any::<Index>(), any::<char>()), 1..4),
    ) {
        let mut text = Vec::from_iter(target.script(&random_bytes(seed)).chars());
        for (place, character) in edits {
            *place.get_mut(&mut text) = character;
        }
        passes(Target::Parser, String::from_iter(text).as_bytes())?;
    }
}

#[test]
fn scripts_that_once_failed_pass() {
    for case in include_str!("../regressions.shape").split("\ncase ").skip(1) {
        let (name, script) = case.split_once('\n').unwrap();
        let tally = judge(script).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        assert!(tally.statements > 0, "{name}");
    }
}

#[test]
fn the_generators_give_the_judge_work() {
    let total = |target: Target, count: fn(&Tally) -> usize| -> usize {
        (0..40).map(|seed| count(&target.run(&random_bytes(seed)).unwrap())).sum()
    };
    assert!(total(Target::Statements, |tally| tally.known) > 120);
    assert!(total(Target::Statements, |tally| tally.guards) > 4);
    assert!(total(Target::Statements, |tally| tally.fallbacks) > 4);
    assert!(total(Target::Simplify, |tally| tally.simplified) > 40);
    assert!(
        total(Target::Layouts, |tally| tally.layouts) > 3 * total(Target::Layouts, |tally| tally.refused)
    );
}

fn value(text: &str) -> Outcome<Value> {
    parse(text, &Names::new()).unwrap().at(&Point::new())
}

#[test]
fn the_model_is_python() {
    for truth in [
        "-7 // 2 == -4 and 7 // -2 == -4 and -7 % 2 == 1 and 7 % -2 == -1",
        "-2 ** 2 == -4 and 2 ** 3 ** 2 == 512 and 0 ** 0 == 1 and 7 - 2 - 1 == 4",
        "-5 & 6 == 2 and -5 | 2 == -5 and ~5 ^ 1 == -5 and -5 >> 1 == -3 and 1 << 1 + 1 == 4",
        "math.floor(88 * (120 / 88)) == 119 and round(2.5) == 2 and round(-3.5) == -4",
        "2 ** 53 + 1 > float(2 ** 53 + 1) and (2 ** 54 + 2) / 2 == 2 ** 53 and (2 ** 54 + 3) / 2 == 2 ** 53 + 2",
        "1 / 3 == 0.3333333333333333 and -1 / 10 ** 30 == -1e-30 and -1 < -0.5 < 0",
        "(True or 1 // 0 == 1) and not 2 < 1 < 1 // 0 and (1 if True else 1 // 0) == 1",
    ] {
        assert_eq!(value(truth), Ok(Value::Bool(true)), "{truth}");
    }
    for raises in ["1 // 0", "1 % 0", "1 / 0", "1.0 / 0.0", "1 << -1", "0 * (1 // 0)"] {
        assert_eq!(value(raises), Err(Stop::Raises), "{raises}");
    }
}

#[test]
fn a_failure_shrinks_to_what_causes_it() {
    fn dislikes_remainders(script: &str) -> Result<Tally, Fault> {
        let fault = Fault { rule: "a remainder".to_owned(), detail: "here".to_owned(), point: None };
        if script.contains('%') { Err(fault) } else { Ok(Tally::default()) }
    }
    let script = "check u0 > 1\nask (((u0 + 1) % 4) < (u0 * 2))\nbounds u0\n".to_owned();
    let failure = Failure { fault: dislikes_remainders(&script).unwrap_err(), script };
    assert_eq!(shrink(failure, dislikes_remainders).to_string(), "ask (0 % 4)\n# a remainder\n# here\n");
}
