//! Extreme input ends with a right answer, `unknown`, or an error that names a limit: never with a
//! panic or an overflow of the stack.

use std::io::Write;
use std::process::{Command, Stdio};

use stridewise::layout::Layout;
use stridewise::{Answer, CondExpr, Env, Error, Int, Known, Num, Result};

fn is_limit(message: &str) -> bool {
    message.contains("limit")
}

mod command {
    use super::*;

    /// The JSON for each reply to `script`, in which `u` is a size.
    fn replies(script: &str) -> Vec<String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stridewise"));
        command.args(["run", "--json", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut input, script) =
            (child.stdin.take().unwrap(), format!("unbacked u in [0, inf]\n{script}\n"));
        std::thread::spawn(move || input.write_all(script.as_bytes()));
        let output = child.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", output.status);
        String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
    }

    /// Runs `setup`, then each statement about `a`. It is at least 1, and 1 is not its only value.
    fn survives(setup: &str) {
        let replies = replies(&format!(
            "{setup}\nask a >= 1\nask a != 1\nguard_or_true a > 1\nbounds a\nexplain a > 1\nshow a"
        ));
        assert!(replies.len() == 6 || replies.last().is_some_and(|last| is_limit(last)), "{replies:?}");
        for reply in &replies {
            let start: String = reply.chars().take(300).collect();
            assert!(!start.split(", ").nth(1).unwrap().starts_with(r#""answer": "false""#), "{start}");
            assert!(!reply.contains(r#""error""#) || is_limit(reply), "{start}");
        }
    }

    fn symbols(count: usize) -> String {
        (0..count).map(|i| format!("unbacked u{i} in [0, inf]\n")).collect()
    }

    #[test]
    fn nested_parentheses() {
        survives(&format!("let a = {}u + 1{}", "(".repeat(200_000), ")".repeat(200_000)));
    }

    #[test]
    fn a_long_sum() {
        let terms: String = (0..200_000).map(|i| format!(" + u{i}")).collect();
        survives(&format!("{}let a = 1{terms}", symbols(200_000)));
    }

    #[test]
    fn a_huge_power() {
        survives("let a = (u + 2) ** 1000000000");
    }

    #[test]
    fn a_product_of_sums() {
        let factors: String = (0..60).map(|i| format!(" * (u{i} + u + 1)")).collect();
        survives(&format!("{}let a = 1{factors}", symbols(60)));
    }

    #[test]
    fn repeated_squarings() {
        // At a hint the whole chain is a constant.
        for start in ["let a = u + 1", "backed s = 3 in [0, inf]\nlet a = s + 1"] {
            for step in ["a * a", "a ** 2"] {
                survives(&format!("{start}\n{}", format!("let a = {step}\n").repeat(200)));
            }
        }
    }

    #[test]
    fn names_that_each_use_the_last_twice() {
        for step in ["a + a", "a + a // 2", "max(a, u) + a % 3", "a + a // (u + 1)", "a + u % a"] {
            survives(&format!("let a = u + 1\n{}", format!("let a = {step}\n").repeat(50_000)));
        }
    }

    #[test]
    fn coefficients_past_128_bits() {
        let replies = replies(
            "let c = 2 ** 200 + 1\ncheck c * u >= 3 * c - 1\nask u >= 3\nask u >= 4\nask c * u % c == 0",
        );
        let answers: Vec<_> = replies.iter().map(|reply| reply.split('"').nth(5).unwrap()).collect();
        assert_eq!(answers, ["true", "unknown", "true"]);
        survives(&format!("let a = u + 1\n{}", "let a = a * 2 ** 4000 + 1\n".repeat(5000)));
    }

    #[test]
    fn a_huge_rank() {
        let replies = replies(&format!("ask empty([{}]).is_contiguous()", "u, ".repeat(5000)));
        assert!(is_limit(&replies[0]), "{replies:?}");
    }
}

mod library {
    use super::*;

    /// Builds a term from a size, then asks about it. It is at least 1, and 1 is not its only value.
    fn survives(build: impl FnOnce(&mut Env, Int) -> Result<Int>) {
        let run = |env: &mut Env| {
            let u = env.unbacked("u", 0..)?;
            let a = build(env, u)?;
            let answers: [Answer; 3] =
                [env.ask(a.ge(1))?, env.ask(a.eq(1).not())?, env.explain(a.gt(1))?.answer];
            assert!(!answers.contains(&Known(false)), "{answers:?}");
            assert_ne!(env.bounds(a)?.max, Some(Num::ONE));
            assert!(env.guard_or_true(a.gt(1))?);
            env.check(a.ne(7))?;
            assert!(env.checks()?.len() <= 1);
            env.normal_form(a)?;
            env.print(a)
        };
        let outcome = run(&mut Env::new()).map(drop);
        assert!(matches!(outcome, Ok(()) | Err(Error::Limit { .. })), "{outcome:?}");
    }

    fn repeated(times: usize, step: impl Fn(&mut Env, Int, Int) -> Result<Int>) {
        survives(|env, u| (0..times).try_fold(env.int(u + 1)?, |a, _| step(env, a, u)));
    }

    fn another_size(env: &mut Env) -> Result<Int> {
        env.unbacked(&format!("u{}", env.symbols().len()), 0..)
    }

    #[test]
    fn deep_nesting() {
        repeated(200_000, |env, a, u| env.int(u + a.abs()));
    }

    #[test]
    fn a_long_sum() {
        repeated(200_000, |env, a, _| another_size(env).and_then(|size| env.int(a + size)));
    }

    #[test]
    fn a_huge_power() {
        survives(|env, u| env.int((u + 2).pow(1_000_000_000)));
    }

    #[test]
    fn a_product_of_sums() {
        repeated(60, |env, a, u| another_size(env).and_then(|size| env.int(a * (size + u + 1))));
    }

    #[test]
    fn repeated_squarings() {
        repeated(200, |env, a, _| env.int(a * a));
    }

    #[test]
    fn terms_that_each_use_the_last_twice() {
        repeated(50_000, |env, a, _| env.int(a + a));
        repeated(50_000, |env, a, u| env.int(a.max(u) + a.floor_mod(3)));
    }

    #[test]
    fn coefficients_past_128_bits() {
        repeated(5, |env, a, u| env.int(a * i64::MAX + u));
    }

    #[test]
    fn a_huge_rank() {
        let error = Layout::contiguous(&mut Env::new(), vec![2; 5000]).unwrap_err();
        assert!(is_limit(&error.to_string()), "{error}");
    }
}
