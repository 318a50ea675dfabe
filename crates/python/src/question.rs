//! Asking and deciding: what `Env` does with a condition or a layout predicate.

use pyo3::prelude::*;
use stridewise::{self as sw, Policy};

use crate::call::Call;
use crate::cond::CondArg;
use crate::env::Env;
use crate::error::{Failure, Result, choice};
use crate::layout::{Formula, Predicate};
use crate::records::{Answer, Decision, Explanation};

/// A `Cond`, a `bool` or a `Predicate`.
pub enum Question<'py> {
    Cond(CondArg<'py>),
    Predicate(Bound<'py, Predicate>),
}

impl<'py> FromPyObject<'_, 'py> for Question<'py> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.cast_exact::<Predicate>() {
            Ok(predicate) => Ok(Question::Predicate(predicate.to_owned())),
            Err(_) => object.extract().map(Question::Cond),
        }
    }
}

impl Call<'_> {
    #[inline]
    pub fn take_question<'q>(&mut self, question: &'q Question<'_>) -> Result<Formula<'q>> {
        match question {
            Question::Cond(cond) => self.take_cond(cond).map(Formula::Cond),
            Question::Predicate(predicate) => predicate.get().formula(self),
        }
    }

    /// A condition that implies `fact`, and is equal to it unless no formula is.
    pub fn take_fact(&mut self, fact: &Question<'_>) -> Result<sw::Cond> {
        Ok(self.take_question(fact)?.bracket(self)?.sufficient())
    }

    fn decide_under(&mut self, question: &Question<'_>, policy: Policy) -> Result<sw::Decision> {
        let decision = match self.take_question(question)? {
            Formula::Cond(cond) => self.decide(cond, policy),
            Formula::Lazy(predicate) => self.decide(predicate, policy),
            Formula::Bracket(bracket, label) => bracket.decide(self, label, policy),
        };
        decision.map_err(|error| match error {
            sw::Error::DataDependent(why) => {
                Failure::DataDependent(why.message, Box::new(Explanation::new(self, &why.explanation, None)))
            }
            error => error.into(),
        })
    }
}

#[pymethods]
impl Env {
    /// Whether `question` holds at every assignment that satisfies the facts, or at none.
    ///
    /// Reads no hint and learns nothing.
    fn ask(&self, question: Question<'_>) -> Result<Answer> {
        let mut call = self.home.call();
        Ok(Answer(match call.take_question(&question)? {
            Formula::Cond(cond) => call.ask(cond)?,
            formula => formula.bracket(&mut call)?.ask(&mut call)?,
        }))
    }

    /// Whether `ask` would say true, with half the work. `False` disproves nothing.
    fn proves(&self, question: Question<'_>) -> Result<bool> {
        let mut call = self.home.call();
        let cond = call.take_fact(&question)?;
        Ok(call.proves(cond)?)
    }

    /// The known answer; else the answer at the hints, under a new guard; else `False`.
    fn guard_or_false(&self, py: Python<'_>, question: Question<'_>) -> Result<bool> {
        Ok(self.home.logged_call(py).decide_under(&question, Policy::OrFalse)?.outcome)
    }

    /// The known answer; else the answer at the hints, under a new guard; else `True`.
    fn guard_or_true(&self, py: Python<'_>, question: Question<'_>) -> Result<bool> {
        Ok(self.home.logged_call(py).decide_under(&question, Policy::OrTrue)?.outcome)
    }

    /// The known answer; else the answer at the hints, under a new guard; else `DataDependentError`.
    fn guard(&self, py: Python<'_>, question: Question<'_>) -> Result<bool> {
        Ok(self.home.logged_call(py).decide_under(&question, Policy::Strict)?.outcome)
    }

    /// Decides as the method named by `policy` does, and says what the outcome rests on.
    fn decide(&self, py: Python<'_>, question: Question<'_>, policy: &str) -> Result<Decision> {
        let policies = [
            ("guard_or_false", Policy::OrFalse),
            ("guard_or_true", Policy::OrTrue),
            ("guard", Policy::Strict),
        ];
        let policy = choice("policy", policy, &policies)?;
        let mut call = self.home.logged_call(py);
        let decision = call.decide_under(&question, policy)?;
        Ok(Decision::new(&call, &decision))
    }

    /// The answer with its reasons: the facts used, or a witness for each side and checks that settle it.
    fn explain(&self, question: Question<'_>) -> Result<Explanation> {
        let mut call = self.home.call();
        let mut at_fault = None;
        let explanation = match call.take_question(&question)? {
            Formula::Cond(cond) => call.explain(cond)?,
            Formula::Bracket(bracket, _) => bracket.explain(&mut call)?,
            Formula::Lazy(predicate) => {
                let explanation = call.explain(predicate.clone())?;
                if let Some(point) = &explanation.false_at {
                    at_fault = predicate.dimension_at_fault(&mut call, point)?;
                }
                explanation
            }
        };
        Ok(Explanation::new(&call, &explanation, at_fault))
    }
}
