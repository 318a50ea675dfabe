//! What a finished script has recorded: checks that a compiled program can rely on, and a state that replays.

use num_traits::ToPrimitive;
use stridewise_codegen::{Checker, Failure};
use stridewise_script::{Reply, Session};
use stridewise_symint::Env;

use super::{Fault, Judge, Verdict};
use crate::model::{Expr, Outcome, Point, Stop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The caller vouches for it.
    Assumed,
    /// The recorded checks must enforce it.
    Checked,
    /// It was decided by proof or by guard, and the compiled program goes this way.
    Decided(bool),
}

/// A condition that the compiled program relies on, wherever its branch is taken.
pub struct Claim {
    role: Role,
    path: Vec<Expr>,
    condition: Expr,
}

impl Claim {
    /// `None` if the model cannot tell.
    fn holds(&self, point: &Point) -> Option<bool> {
        let is_reached = self.path.iter().try_fold(true, |all, branch| Some(all && branch.holds(point)?))?;
        match self.role {
            _ if !is_reached => Some(true),
            Role::Decided(outcome) => Some(self.condition.truth(point) != Ok(!outcome)),
            _ => self.condition.holds(point),
        }
    }
}

impl Judge {
    pub(super) fn claim(&mut self, role: Role, condition: Expr) {
        self.claims.push(Claim { role, path: self.world.path(), condition });
    }

    fn claims_hold(&self, roles: impl Fn(Role) -> bool, point: &Point) -> Option<bool> {
        let mut claims = self.claims.iter().filter(|claim| roles(claim.role));
        claims.try_fold(true, |all, claim| Some(all && claim.holds(point)?))
    }

    /// Given the ranges and assumptions, the printed checks pass just where every `check` and every
    /// decision by proof or guard is right, and running them in order raises nothing.
    pub(super) fn recorded_checks(&mut self) -> Verdict {
        let reply = self.query("guards")?;
        self.subject = format!("`guards` gives: {reply}");
        let Reply::Checks { checks, .. } = reply else { return Ok(()) };
        let checks = checks.iter().map(|check| self.read(&check.condition)).collect::<Verdict<Vec<_>>>()?;
        let mut checker = checker(self.session.env_mut());
        let is_valid = |point: &&Point| {
            self.world.is_in_range(point)
                && self.claims_hold(|role| role == Role::Assumed, point) == Some(true)
        };
        for point in self.world.tried.iter().filter(is_valid) {
            let passed = checks.iter().try_fold(true, |all, check| Ok(all && check.truth(point)?));
            let compiled = checker.as_mut().and_then(|checker| run(checker, point));
            let rule = match (passed, self.claims_hold(|role| role != Role::Assumed, point)) {
                (Err(Stop::Beyond), _) | (_, None) => continue,
                (Err(Stop::Raises), _) => "a recorded check raises",
                (Ok(true), Some(false)) => "the recorded checks pass where a check or a decision is wrong",
                (Ok(false), Some(true)) => "the recorded checks reject a valid input",
                _ if compiled.is_some_and(|compiled| compiled != passed) => {
                    "the checker and the printed checks differ"
                }
                _ => continue,
            };
            return self.never_at(rule, [point], |_| true);
        }
        Ok(())
    }

    pub(super) fn replays(&mut self) -> Verdict {
        self.without_idle_statements()?;
        let Ok(script) = self.session.env().to_script() else { return Ok(()) };

        let mut replay = Session::new();
        for (line, text) in (1..).zip(script.lines()) {
            let failed = |error| Fault::new("`to_script` does not run", format!("`{text}` fails: {error}"));
            replay.execute(line, text).map_err(failed)?;
        }
        let decisions =
            |env: &Env| Vec::from_iter(env.decisions().iter().map(|made| (made.outcome, made.by)));
        self.subject = script;
        self.ensure(
            "`to_script` replays to other decisions",
            decisions(replay.env()) == decisions(self.session.env()),
        )
    }

    /// Questions, fallbacks and errors record and teach nothing, so leaving them out changes no reply.
    fn without_idle_statements(&mut self) -> Verdict {
        let last = (self.line, "guards".to_owned(), Some(self.query("guards")?));
        let mut twin = Session::new();
        for (line, text, reply) in self.essentials.iter().chain([&last]) {
            let other = twin.execute(*line, text).ok();
            if other.as_ref() != Some(reply) {
                let detail = format!("`{text}` gives {reply:?}\nand without them {other:?}");
                return Err(Fault::new("earlier questions or fallbacks change a reply", detail));
            }
        }
        Ok(())
    }
}

/// Every check, compiled for a program whose inputs are the symbols.
fn checker(env: &mut Env) -> Option<Checker> {
    let (symbols, checks) = (Vec::from_iter(env.symbols().map(|info| info.value)), env.checks().ok()?);
    Checker::with_checks(env, &symbols, &checks).ok()
}

/// `None` where 64 bits are too few.
fn run(checker: &mut Checker, point: &Point) -> Option<Outcome<bool>> {
    match checker.check(&point.iter().map(ToPrimitive::to_i64).collect::<Option<Vec<_>>>()?) {
        Ok(()) => Some(Ok(true)),
        Err(Failure::False(_)) => Some(Ok(false)),
        Err(Failure::NoValue(_)) => Some(Err(Stop::Raises)),
        Err(Failure::Overflow(_) | Failure::Signature) => None,
    }
}
