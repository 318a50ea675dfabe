//! Runs the oracle without a fuzzer, or asks Z3 for a second opinion.

mod z3;

use std::collections::BTreeMap;
use std::error::Error;
use std::process::ExitCode;

use stridewise_oracle::{Target, judge, random_bytes};

const USAGE: &str = "usage: oracle statements|simplify|layouts COUNT [SEED]   judge random scripts
       oracle z3 COUNT [SEED]                            have `z3` confirm that many known answers
       oracle judge FILE                                 judge one script";

/// Whether the engine was right throughout.
type Outcome = Result<bool, Box<dyn Error>>;

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(is_right) => ExitCode::from(u8::from(!is_right)),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &[String]) -> Outcome {
    let ([command, operand] | [command, operand, _]) = arguments else { return Err(USAGE.into()) };
    if command == "judge" {
        let verdict = judge(&std::fs::read_to_string(operand)?);
        return Ok(verdict.inspect_err(|fault| println!("{fault}")).is_ok());
    }
    let count = operand.parse().map_err(|_| USAGE)?;
    let seed = arguments.get(2).map_or(Ok(0), |seed| seed.parse::<u32>()).map_err(|_| USAGE)?.into();
    match command.as_str() {
        "statements" => Ok(sweep(Target::Statements, count, seed)),
        "simplify" => Ok(sweep(Target::Simplify, count, seed)),
        "layouts" => Ok(sweep(Target::Layouts, count, seed)),
        "z3" => z3::confirm(count, seed),
        _ => Err(USAGE.into()),
    }
}

/// Judges random scripts, and prints the first few that break each rule.
fn sweep(target: Target, count: usize, first_seed: u64) -> bool {
    const SHOWN_FOR_EACH_RULE: usize = 3;
    let mut broken = BTreeMap::<String, usize>::new();
    for seed in (first_seed..).take(count) {
        let bytes = random_bytes(seed);
        let Err(fault) = judge(&target.script(&bytes)) else { continue };
        let times = broken.entry(fault.rule).or_default();
        *times += 1;
        if *times <= SHOWN_FOR_EACH_RULE
            && let Err(failure) = target.run(&bytes)
        {
            println!("case seed-{seed}\n{failure}");
        }
    }
    broken.iter().for_each(|(rule, times)| println!("# {times} times: {rule}"));
    println!("# {} of {count} scripts failed", broken.values().sum::<usize>());
    broken.is_empty()
}
