//! Reading and running scripts, with as little reasoning as possible.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use stridewise::script::{Runner, lines};

fn scripts(criterion: &mut Criterion) {
    let symbols = "unbacked n in [2, inf]\nunbacked m in [2, 512]\n";
    let many = |line: &dyn Fn(usize) -> String| symbols.to_owned() + &(0..1000).map(line).collect::<String>();
    let mut group = criterion.benchmark_group("language");
    for (name, script) in [
        (
            "1,000 expressions",
            many(&|k| format!("let x = max(1, (n + {k}) // 4) * m - min(n, {k}) % 8 < 2 * n * m\n")),
        ),
        ("1,000 repeated questions", many(&|k| format!("ask n * m > {}\n", k % 10))),
        ("1,000 small cases", many(&|k| format!("case {k}\n{symbols}ask n + m > 3\n"))),
        ("a sum of 100,000 terms", format!("{symbols}let x = n{}\n", " + m".repeat(99_999))),
    ] {
        group.throughput(Throughput::Bytes(script.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let mut runner = Runner::new();
                assert!(
                    lines(&script).filter_map(|line| runner.feed(line)).all(|report| report.outcome.is_ok())
                );
            });
        });
    }
}

criterion_group!(benches, scripts);
criterion_main!(benches);
