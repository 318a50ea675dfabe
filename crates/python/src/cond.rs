//! Symbolic conditions, joined by `&`, `|` and `~`.

use pyo3::prelude::*;
use stridewise::{self as sw, CondExpr};

use crate::call::{Call, Home};
use crate::error::{Result, needs_policy};
use crate::int::{Int, IntArg};

/// A symbolic condition. Join with `&`, `|` and `~`, then hand it to an `Env`. It refuses `bool()`.
#[pyclass(frozen, module = "stridewise")]
#[derive(Clone)]
pub struct Cond {
    pub home: Home,
    pub id: sw::Cond,
}

/// A `Cond` or a `bool`.
pub enum CondArg<'py> {
    Symbolic(Bound<'py, Cond>),
    Constant(bool),
}

impl<'py> FromPyObject<'_, 'py> for CondArg<'py> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.cast_exact::<Cond>() {
            Ok(cond) => Ok(CondArg::Symbolic(cond.to_owned())),
            Err(error) => object.extract().map(CondArg::Constant).map_err(|_| error.into()),
        }
    }
}

impl Call<'_> {
    #[inline]
    pub fn take_cond(&mut self, arg: &CondArg<'_>) -> Result<sw::Cond> {
        match arg {
            CondArg::Symbolic(cond) => self.admit(&cond.get().home).map(|()| cond.get().id),
            CondArg::Constant(value) => Ok((*value).into()),
        }
    }

    #[inline]
    pub fn give_cond(&mut self, expr: impl CondExpr) -> Result<Cond> {
        Ok(Cond { id: self.cond(expr)?, home: self.home() })
    }

    /// A condition that the environment already holds.
    pub fn stored(&self, id: sw::Cond) -> Cond {
        Cond { id, home: self.home() }
    }
}

impl Cond {
    fn join<E: CondExpr>(&self, other: &CondArg<'_>, op: impl Fn(sw::Cond, sw::Cond) -> E) -> Result<Cond> {
        let mut call = self.home.call();
        call.admit(&self.home)?;
        let other = call.take_cond(other)?;
        call.give_cond(op(self.id, other))
    }
}

#[pymethods]
impl Cond {
    fn __and__(&self, other: CondArg<'_>) -> Result<Cond> {
        self.join(&other, CondExpr::and)
    }

    fn __rand__(&self, other: CondArg<'_>) -> Result<Cond> {
        self.join(&other, |a, b| b.and(a))
    }

    fn __or__(&self, other: CondArg<'_>) -> Result<Cond> {
        self.join(&other, CondExpr::or)
    }

    fn __ror__(&self, other: CondArg<'_>) -> Result<Cond> {
        self.join(&other, |a, b| b.or(a))
    }

    fn __invert__(&self) -> Result<Cond> {
        self.join(&CondArg::Constant(true), |a, _| a.not())
    }

    fn __eq__(&self, other: CondArg<'_>) -> Result<Cond> {
        self.join(&other, CondExpr::iff)
    }

    fn __ne__(&self, other: CondArg<'_>) -> Result<Cond> {
        self.join(&other, |a, b| a.iff(b).not())
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(needs_policy("a symbolic condition"))
    }

    pub fn __repr__(&self) -> Result<String> {
        Ok(self.home.call().print(self.id)?)
    }
}

/// What `sym_ite` gives: for a plain `bool`, the argument that it picks.
#[derive(IntoPyObject)]
pub enum Selected<'py> {
    Symbolic(Int),
    Plain(Bound<'py, PyAny>),
}

/// `if_true if cond else if_false`, with no guard on which it is.
#[pyfunction]
pub fn sym_ite<'py>(
    cond: CondArg<'py>,
    if_true: Bound<'py, PyAny>,
    if_false: Bound<'py, PyAny>,
) -> Result<Selected<'py>> {
    let (a, b): (IntArg<'_>, IntArg<'_>) = (if_true.extract()?, if_false.extract()?);
    let home = match &cond {
        CondArg::Constant(value) => return Ok(Selected::Plain(if *value { if_true } else { if_false })),
        CondArg::Symbolic(cond) => &cond.get().home,
    };
    let mut call = home.call();
    let selected = call.take_cond(&cond)?.select(call.take_int(&a)?, call.take_int(&b)?);
    call.give_int(selected).map(Selected::Symbolic)
}
