//! Conditions known only from both sides.

use stridewise_symint::{
    Answer, Basis, Cond, CondExpr, Decision, Doubt, Env, Error, Explanation, Policy, Result, Scope,
};

use crate::terms::admit;

/// A condition that may have no exact formula, held between one that implies it and one that it
/// implies. Overlap is such a condition: in general it is a subset-sum problem.
///
/// Its methods mirror those of [`Env`]. They never give a wrong answer or record a wrong guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Bracket {
    sufficient: Cond,
    necessary: Cond,
    /// What was known while the sides were built, for explanations to cite.
    premises: Cond,
    /// The scope that it was built in, if it has premises.
    scope: Option<Scope>,
}

/// One side of a bracket, and its premises.
struct Side(Cond, Cond);

impl CondExpr for Side {
    fn build(self, env: &mut Env) -> Result<Cond> {
        env.rely_on(self.1);
        Ok(self.0)
    }
}

impl From<Cond> for Bracket {
    fn from(exact: Cond) -> Self {
        Self::new(exact, exact)
    }
}

impl Bracket {
    pub(crate) fn new(sufficient: Cond, necessary: Cond) -> Self {
        Self { sufficient, necessary, premises: Cond::TRUE, scope: None }
    }

    /// This condition, as one that holds its meaning only while `premises` do.
    pub(crate) fn built_under(self, env: &Env, premises: Cond) -> Self {
        Self { premises, scope: (premises != Cond::TRUE).then(|| env.scope()), ..self }
    }

    #[inline]
    fn admit(self, env: &mut Env) -> Result<()> {
        self.scope.map_or(Ok(()), |scope| admit(env, scope, self.premises, "overlap test"))
    }

    /// This condition, as one that was simplified under `premises` (see [`Env::tracking`]).
    pub fn relying_on(self, env: &mut Env, premises: Cond) -> Result<Self> {
        Ok(Self { premises: self.premises.and(premises).build(env)?, ..self })
    }

    /// A condition under which this one surely holds.
    pub fn sufficient(self) -> Cond {
        self.sufficient
    }

    /// A condition without which this one surely fails.
    pub fn necessary(self) -> Cond {
        self.necessary
    }

    /// The exact formula, if the two sides are one.
    pub fn exact(self) -> Option<Cond> {
        (self.sufficient == self.necessary).then_some(self.sufficient)
    }

    /// The negation.
    #[inline]
    pub fn not(self, env: &mut Env) -> Result<Self> {
        let swapped = Self { sufficient: self.necessary, necessary: self.sufficient, ..self };
        swapped.combine(env, swapped, |env, side, _| side.not().build(env))
    }

    /// The conjunction.
    #[inline]
    pub fn and(self, env: &mut Env, other: Self) -> Result<Self> {
        self.combine(env, other, |env, a, b| a.and(b).build(env))
    }

    /// The disjunction.
    #[inline]
    pub fn or(self, env: &mut Env, other: Self) -> Result<Self> {
        self.combine(env, other, |env, a, b| a.or(b).build(env))
    }

    #[inline]
    fn combine(
        self,
        env: &mut Env,
        other: Self,
        join: impl Fn(&mut Env, Cond, Cond) -> Result<Cond>,
    ) -> Result<Self> {
        let sufficient = join(env, self.sufficient, other.sufficient)?;
        let exact = self.exact().and(other.exact()).is_some();
        let necessary = if exact { sufficient } else { join(env, self.necessary, other.necessary)? };
        Self { sufficient, necessary, ..self }.relying_on(env, other.premises)
    }

    /// The three-valued answer, as [`Env::ask`].
    #[inline]
    pub fn ask(self, env: &mut Env) -> Result<Answer> {
        self.admit(env)?;
        Ok(if let Some(exact) = self.exact() {
            env.ask(exact)?
        } else if env.proves(self.sufficient)? {
            Answer::Known(true)
        } else if env.proves(self.necessary.not())? {
            Answer::Known(false)
        } else {
            Answer::Unknown(Doubt::Undecided)
        })
    }

    /// As [`Env::guard_or_false`].
    #[track_caller]
    pub fn guard_or_false(self, env: &mut Env) -> Result<bool> {
        Ok(self.decide(env, "overlap", Policy::OrFalse)?.outcome)
    }

    /// As [`Env::guard_or_true`].
    #[track_caller]
    pub fn guard_or_true(self, env: &mut Env) -> Result<bool> {
        Ok(self.decide(env, "overlap", Policy::OrTrue)?.outcome)
    }

    /// As [`Env::decide`], with `label` naming the question in the log. Hints settle it if they
    /// satisfy the sufficient side or break the necessary one.
    #[track_caller]
    pub fn decide(self, env: &mut Env, label: &str, policy: Policy) -> Result<Decision> {
        self.admit(env)?;
        env.on_behalf_of_caller(|env| {
            if let Some(exact) = self.exact() {
                return env.decide(exact.labelled(label.to_owned()), policy);
            }
            for (side, settles) in [(self.sufficient, true), (self.necessary, false)] {
                let attempt =
                    env.atomically(|env| match env.decide(side.labelled(label.to_owned()), policy) {
                        Ok(decision) if decision.by != Basis::Fallback && decision.outcome == settles => {
                            Ok(decision)
                        }
                        Ok(_) | Err(Error::DataDependent(_)) => Err(None),
                        Err(error) => Err(Some(error)),
                    });
                match attempt {
                    Ok(decision) => return Ok(decision),
                    Err(Some(error)) => return Err(error),
                    Err(None) => {}
                }
            }
            let explanation = |env: &mut Env| self.explain(env);
            env.fall_back(self.sufficient.labelled(label.to_owned()), policy, explanation)
        })
    }

    /// As [`Env::explain`]. Each witness and fix comes from the side that vouches for it.
    pub fn explain(self, env: &mut Env) -> Result<Explanation> {
        self.admit(env)?;
        let mut explanation = env.explain(Side(self.sufficient, self.premises))?;
        if self.exact().is_some() || explanation.answer == Answer::Known(true) {
            return Ok(explanation);
        }
        let refutation = env.explain(Side(self.necessary, self.premises))?;
        if refutation.answer == Answer::Known(false) {
            return Ok(refutation);
        }
        let open = explanation.true_at.is_some() && refutation.false_at.is_some();
        explanation.answer = Answer::Unknown(if open { Doubt::Open } else { Doubt::Undecided });
        explanation.because.clear();
        explanation.false_at = refutation.false_at;
        explanation.fixes.retain(|fix| fix.answer);
        explanation.fixes.extend(refutation.fixes.into_iter().filter(|fix| !fix.answer));
        Ok(explanation)
    }
}
