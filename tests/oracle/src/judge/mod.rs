//! Runs a script on the engine, and holds each reply against the model at many assignments.

mod answers;
mod layouts;
mod printing;
mod recorded;
mod text;
mod world;

use std::fmt;
use std::panic::{UnwindSafe, catch_unwind};

use stridewise_script::{Error, Reply, Session};
use stridewise_symint::Error as Refusal;

use self::recorded::{Claim, Role};
use self::world::World;
use crate::model::{Expr, Point};
pub use text::any_text;

/// A promise of the engine's that was broken.
#[derive(Clone, Debug)]
pub struct Fault {
    /// What is wrong, in the same words for every fault of its kind.
    pub rule: String,
    /// The statement and its reply.
    pub detail: String,
    /// The assignment that shows it, if it takes one.
    pub point: Option<String>,
}

impl Fault {
    fn new(rule: &str, detail: impl fmt::Display) -> Self {
        Self { rule: rule.to_owned(), detail: detail.to_string(), point: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.point.as_ref().map(|point| format!(", at {point}")).unwrap_or_default();
        write!(f, "{}{place}\n{}", self.rule, self.detail)
    }
}

/// How much was judged, to tell a generator that tests something from one that does not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Statements run.
    pub statements: usize,
    /// Those that the engine refused.
    pub refused: usize,
    /// Known answers that were checked at one assignment or more.
    pub known: usize,
    /// Decisions that recorded a guard.
    pub guards: usize,
    /// Decisions that fell back.
    pub fallbacks: usize,
    /// Values that were shown in fewer characters than they were written.
    pub simplified: usize,
    /// Layouts that were checked at one assignment or more.
    pub layouts: usize,
}

type Verdict<T = ()> = Result<T, Fault>;

/// Judges a script of the kind that the generators write. It goes on after a statement that fails.
///
/// The model reads plain Python, and one layout operator for each `let`.
pub fn judge(script: &str) -> Verdict<Tally> {
    without_panic(|| {
        let mut judge = Judge::new(script);
        for (line, text) in (1..).zip(script.lines()) {
            judge.line = line;
            judge.statement(code(text))?;
        }
        judge.recorded_checks()?;
        judge.replays()?;
        judge.exact_layouts()?;
        Ok(judge.tally)
    })
}

fn without_panic<T>(body: impl FnOnce() -> Verdict<T> + UnwindSafe) -> Verdict<T> {
    catch_unwind(body).unwrap_or_else(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(Fault::new("a panic", message.unwrap_or_default()))
    })
}

fn code(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

struct Judge {
    session: Session,
    world: World,
    line: u32,
    /// The statement being judged and its reply, for a fault to quote.
    subject: String,
    claims: Vec<Claim>,
    /// Statements with their lines and replies, less those that should have had no effect.
    essentials: Vec<(u32, String, Option<Reply>)>,
    /// The layouts that were marked exact.
    exact: Vec<String>,
    tally: Tally,
}

impl Judge {
    fn new(script: &str) -> Self {
        Self {
            session: Session::new(),
            world: World::of(script),
            line: 0,
            subject: String::new(),
            claims: Vec::new(),
            essentials: Vec::new(),
            exact: Vec::new(),
            tally: Tally::default(),
        }
    }

    fn statement(&mut self, text: &str) -> Verdict {
        let (verb, rest) = text.split_once(' ').unwrap_or((text, ""));
        if text.is_empty() || (verb == "end" && self.world.path().is_empty()) {
            return Ok(());
        }
        self.tally.statements += 1;
        let (facts_before, state_before) = (self.session.env().facts().len(), self.state());
        let outcome = self.session.execute(self.line, text);
        self.subject = match &outcome {
            Ok(reply) => {
                format!("`{text}` gives: {}", reply.as_ref().map_or("ok".to_owned(), Reply::to_string))
            }
            Err(error) => format!("`{text}` fails: {error}"),
        };
        let is_question = matches!(verb, "ask" | "explain" | "bounds" | "show");
        if is_question || outcome.is_err() {
            self.ensure("a question or an error changed the state", self.state() == state_before)?;
        }
        if let Ok(reply) = &outcome
            && self.is_essential(is_question, reply.as_ref())
        {
            self.essentials.push((self.line, text.to_owned(), reply.clone()));
        }
        match (verb, outcome) {
            ("let", outcome) => self.binding(rest, outcome.is_ok(), facts_before),
            ("backed" | "unbacked" | "budget", Ok(_)) => Ok(()),
            ("end", Ok(_)) => {
                self.world.leave();
                Ok(())
            }
            (_, Ok(None)) => self.fact(verb, self.read(rest)?),
            (_, Ok(Some(reply))) => self.reply(rest, &reply, facts_before),
            (_, Err(error)) => self.refusal(verb, &self.read(rest)?, &error),
        }
    }

    /// Half of the questions are kept too, to be asked again without the other half.
    fn is_essential(&self, is_question: bool, reply: Option<&Reply>) -> bool {
        match reply {
            Some(Reply::Decision { guard, .. }) => guard.is_some(),
            _ => !is_question || self.line.is_multiple_of(2),
        }
    }

    fn state(&self) -> (Option<String>, usize) {
        (self.session.env().to_script().ok(), self.session.env().facts().len())
    }

    fn fact(&mut self, verb: &str, fact: Expr) -> Verdict {
        match verb {
            "given" => self.world.enter(self.line, fact),
            "assume" => self.learn(Role::Assumed, fact),
            _ => self.learn(Role::Checked, fact),
        }
        self.sample()
    }

    fn learn(&mut self, role: Role, fact: Expr) {
        self.claim(role, fact.clone());
        self.world.learn(self.line, fact);
    }

    /// The engine's samples must satisfy the facts, and reach places that a random walk does not.
    fn sample(&mut self) -> Verdict {
        let env = self.session.env_mut();
        let Some(sample) = env.sample(self.line.into()) else { return Ok(()) };
        let point = self.world.point_of(env, &sample);
        self.admit("a sample breaks a fact", point)
    }

    fn admit(&mut self, rule: &str, point: Point) -> Verdict {
        self.never_at(rule, [&point], |point| self.world.admits(point) == Some(false))?;
        self.world.offer(point);
        Ok(())
    }

    fn refusal(&mut self, verb: &str, subject: &Expr, error: &Error) -> Verdict {
        self.tally.refused += 1;
        let holds = |point: &Point| subject.truth(point) == Ok(true);
        match error.engine_error() {
            Some(Refusal::Contradiction { .. }) => self.never("a fact that can hold is refused", holds),
            Some(Refusal::FalseAtHints { .. }) => self
                .never("a fact that holds at the hints is refused", |at| {
                    self.world.is_at_hints(at) && holds(at)
                }),
            Some(Refusal::DivisionByZero { .. } | Refusal::NoValue { .. }) => {
                let is_relevant = |point: &Point| verb != "guard" || self.world.is_at_hints(point);
                self.never("a term with a value is refused", |at| is_relevant(at) && subject.at(at).is_ok())
            }
            Some(Refusal::DataDependent(_)) => self.ensure("only `guard` may want data", verb == "guard"),
            Some(Refusal::Limit { .. }) => Ok(()),
            _ => self.never("a statement is refused", |point| subject.at(point).is_ok()),
        }
    }

    fn read(&self, text: &str) -> Verdict<Expr> {
        let unreadable =
            || Fault::new("the model cannot read an expression", format!("{text}\n{}", self.subject));
        self.world.parse(text).ok_or_else(unreadable)
    }

    /// Runs a statement that the script does not have, and that must work.
    fn query(&mut self, text: &str) -> Verdict<Reply> {
        match self.session.execute(self.line, text) {
            Ok(Some(reply)) => Ok(reply),
            other => Err(Fault::new(&format!("`{text}` fails"), format!("{other:?}"))),
        }
    }

    fn ensure(&self, rule: &str, holds: bool) -> Verdict {
        if holds { Ok(()) } else { Err(Fault::new(rule, &self.subject)) }
    }

    /// A fault if `is_wrong` at an assignment that satisfies the facts.
    fn never(&self, rule: &str, is_wrong: impl FnMut(&Point) -> bool) -> Verdict {
        self.never_at(rule, &self.world.live, is_wrong)
    }

    fn never_at<'p>(
        &self,
        rule: &str,
        points: impl IntoIterator<Item = &'p Point>,
        mut is_wrong: impl FnMut(&Point) -> bool,
    ) -> Verdict {
        let Some(point) = points.into_iter().find(|point| is_wrong(point)) else { return Ok(()) };
        Err(Fault { point: Some(self.world.describe(point)), ..Fault::new(rule, &self.subject) })
    }
}
