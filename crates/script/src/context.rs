//! What the layout names can see and change while an expression is evaluated.

use stridewise_symint::{Assignment, Cond, CondExpr, Env};

use crate::error::Result;
use crate::layouts::Object;
use crate::value::Value;

/// How an operator chooses where the facts leave it a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Default,
    /// Inside `guarded(...)`.
    Guarded,
    /// Inside `stride_agnostic(...)`.
    StrideAgnostic,
}

/// How far a value is sure to be eager PyTorch's, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exactness {
    Exact,
    /// Only strides of size-1 dimensions or of empty tensors may differ: exact for `show`, but not for a question.
    WhereItMatters,
    Inexact,
}

/// Finds the dimension that makes a predicate false at an assignment.
pub(crate) type Blame = Box<dyn Fn(&mut Env, &Assignment) -> Option<usize>>;

pub(crate) struct Context<'a> {
    pub(crate) env: &'a mut Env,
    pub(crate) mode: Mode,
    pub(crate) exactness: Exactness,
    /// Whether a layout predicate was built. Its formula is too long for a log, which shows the script's text.
    pub(crate) has_predicate: bool,
    /// Whether the value is for `show`, where a stride that does not matter may take its shortest form.
    pub(crate) showing: bool,
    /// Present only during `explain`.
    pub(crate) blames: Option<Vec<(Cond, Blame)>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(env: &'a mut Env) -> Self {
        Self {
            env,
            mode: Mode::Default,
            exactness: Exactness::Exact,
            has_predicate: false,
            showing: false,
            blames: None,
        }
    }

    /// Notes that the statement has read something that is no more exact than this.
    pub(crate) fn mark(&mut self, exactness: Exactness) {
        self.exactness = self.exactness.max(exactness);
    }

    pub(crate) fn predicate(&mut self, predicate: impl CondExpr) -> Result<Value> {
        self.has_predicate = true;
        Ok(Value::Cond(predicate.build(self.env)?))
    }

    pub(crate) fn blame(
        &mut self,
        predicate: &Value,
        find: impl Fn(&mut Env, &Assignment) -> Option<usize> + 'static,
    ) {
        let condition = match *predicate {
            Value::Cond(cond) => cond,
            Value::Object(Object::Bracket(bracket)) => bracket.sufficient(),
            _ => return,
        };
        if let Some(blames) = &mut self.blames {
            blames.push((condition, Box::new(find)));
        }
    }
}
