//! Checking 20 guards at run time, beside the same conditions compiled by rustc.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use stridewise::codegen::Checker;
use stridewise::script::condition;
use stridewise::{Check, CheckKind, Env, Source};

const NAMES: [&str; 6] = ["batch", "heads", "seq", "dim", "h", "w"];
const SIZES: [i64; 6] = [8, 12, 384, 64, 224, 336];

/// Writes each guard once, for both sides. On sizes, Rust's `/` is the language's `//`.
macro_rules! guards {
    ($($size:ident),*: $($guard:expr;)*) => {
        const GUARDS: [&str; 20] = [$(stringify!($guard)),*];

        #[inline(never)]
        fn native(&[$($size),*]: &[i64; 6]) -> Result<(), &'static str> {
            if $($size < 2)||* {
                return Err("range");
            }
            $(let holds = $guard; if !holds { return Err(stringify!($guard)); })*
            Ok(())
        }
    };
}

guards! { batch, heads, seq, dim, h, w:
    batch <= 64;
    seq <= 4096;
    seq % 8 == 0;
    dim % 16 == 0;
    heads * dim <= 8192;
    batch * heads * seq * dim < 2147483648;
    seq / 128 != 1;
    h % 7 == 0;
    w % 7 == 0;
    h / 4 > 1;
    w / 4 > 1;
    (h + 3) / 4 * ((w + 3) / 4) >= 16;
    h <= w;
    heads != dim;
    seq * seq * heads <= 1073741824;
    batch * seq % 32 == 0;
    (h - 1) / 2 + 1 >= 7;
    batch == 1 || seq > 16;
    seq % heads == 0;
    h * w != seq;
}

fn checker() -> Checker {
    let mut env = Env::new();
    let inputs: Vec<_> =
        NAMES.iter().zip(SIZES).map(|(name, size)| env.backed(name, size, 2..).unwrap()).collect();
    let checks = GUARDS.map(|guard| Check {
        kind: CheckKind::Guard,
        condition: condition(&mut env, &guard.replace('/', "//").replace("||", "or")).unwrap(),
        source: Source::Line { file: None, line: 1 },
        after: None,
        specializes: true,
    });
    Checker::with_checks(&mut env, &inputs, &checks).unwrap()
}

fn twenty_guards(criterion: &mut Criterion) {
    let mut compiled = checker();
    assert!(compiled.check(&SIZES).is_ok() && native(&SIZES).is_ok());
    let mut group = criterion.benchmark_group("20 guards");
    group.bench_function("rustc", |bencher| bencher.iter(|| native(black_box(&SIZES)).is_ok()));
    group.bench_function("checker", |bencher| bencher.iter(|| compiled.check(black_box(&SIZES)).is_ok()));
    group.bench_function("making the checker", |bencher| bencher.iter(checker));
}

criterion_group!(benches, twenty_guards);
criterion_main!(benches);
