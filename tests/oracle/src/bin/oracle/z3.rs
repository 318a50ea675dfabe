//! Has Z3 look for a counterexample to each known answer, through the engine's SMT-LIB output.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use stridewise_codegen::smtlib;
use stridewise_oracle::{Target, random_bytes};
use stridewise_script::{Session, condition};
use stridewise_symint::Env;

use crate::Outcome;

/// Z3 gives up on a question after this much work, and the answer counts as not confirmed.
const WORK_LIMIT: &str = "rlimit=6000";

/// Z3 is stopped after this long, as a few of its procedures count no work.
const PATIENCE: Duration = Duration::from_secs(1);

/// Goes on until `wanted` answers are confirmed. Those that fold to a constant are not counted.
pub fn confirm(wanted: usize, first_seed: u64) -> Outcome {
    let mut solver = Solver::start().map_err(|error| format!("cannot run `z3`: {error}"))?;
    let (mut confirmed, mut undecided, mut wrong) = (0, 0, 0);
    for seed in first_seed.. {
        let (script, mut session) = (Target::Statements.script(&random_bytes(seed)), Session::new());
        for (position, text) in script.lines().enumerate() {
            let (verb, question) = text.split_once(' ').unwrap_or_default();

            for claim in claims(session.env_mut(), verb, question) {
                let Some(problem) = counterexample_to(session.env_mut(), &claim) else { continue };
                match solver.solve(&problem)?.trim() {
                    "unsat" => confirmed += 1,
                    "unknown" => undecided += 1,
                    reply => {
                        let before: Vec<_> = script.lines().take(position).collect();
                        println!("case seed-{seed}\n{}\nask {claim}  # Z3 says {reply}", before.join("\n"));
                        wrong += 1;
                    }
                }
            }
            if !matches!(verb, "ask" | "explain" | "bounds") {
                // A statement that fails changes nothing.
                drop(session.execute(position as u32 + 1, text));
            }
        }
        if confirmed >= wanted {
            break;
        }
    }
    println!("# Z3 confirmed {confirmed} known answers, refuted {wrong} and gave up on {undecided}");
    Ok(wrong == 0)
}

/// The questions that a statement raises. Bounds are the answers that are nearest to being wrong.
fn claims(env: &mut Env, verb: &str, subject: &str) -> Vec<String> {
    if verb != "bounds" {
        let is_question = matches!(verb, "ask" | "explain") || verb.starts_with("guard");
        return Vec::from_iter(is_question.then(|| subject.to_owned()));
    }
    let bounds = stridewise_script::integer(env, subject).ok().and_then(|int| env.bounds(int).ok());
    let sides = bounds.into_iter().flat_map(|bounds| [(">=", bounds.min), ("<=", bounds.max)]);
    sides.filter_map(|(relation, bound)| Some(format!("{subject} {relation} {}", bound?))).collect()
}

/// If the answer is known, the state with only the query that must be `unsat`.
fn counterexample_to(env: &mut Env, question: &str) -> Option<String> {
    let question = condition(env, question).ok().filter(|question| question.as_constant().is_none())?;
    let answer = env.ask(question).ok()?.known()?;
    // Z3 seldom decides floats or recursive functions (bits and powers), so those are left to the model.
    let text = smtlib(env, Some(question))
        .ok()
        .filter(|text| !text.contains("to_fp") && !text.contains("fun-rec"))?;
    let (state, queries) = text.strip_prefix("(set-logic ALL)")?.split_once("; can it be true?")?;
    let (can_be_true, can_be_false) = queries.split_once("; can it be false?")?;
    Some([state, if answer { can_be_false } else { can_be_true }].concat())
}

struct Solver {
    process: Child,
    replies: Receiver<String>,
}

impl Solver {
    fn start() -> Result<Self, Box<dyn Error>> {
        let mut command = Command::new("z3");
        let mut process =
            command.args(["-in", WORK_LIMIT]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or("no output")?);
        let (sender, replies) = channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { process, replies })
    }

    fn solve(&mut self, problem: &str) -> Result<String, Box<dyn Error>> {
        let mut input = self.process.stdin.as_ref().ok_or("no input")?;
        input.write_all(format!("(push 1)\n{problem}(pop 1)\n").as_bytes())?;
        let reply = self.replies.recv_timeout(PATIENCE).ok();
        // After an error there is more to read, and after a silence Z3 is still busy.
        if !matches!(reply.as_deref(), Some("sat" | "unsat" | "unknown")) {
            *self = Self::start()?;
        }
        let is_an_answer = |reply: &String| !reply.contains("canceled") && !reply.contains("resource limit");
        Ok(reply.filter(is_an_answer).unwrap_or_else(|| "unknown".to_owned()))
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}
