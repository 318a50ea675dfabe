//! The `sym_` functions. Each takes constants too, since a constant size is a plain `int`.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat};
use stridewise::{CondExpr, FloatNode, FloatOp, IntExpr, IntNode, IntOp};

use crate::call::Home;
use crate::cond::CondArg;
use crate::error::Result;
use crate::float::FloatArg;
use crate::int::IntArg;
use crate::question::Question;

type Object<'py> = Bound<'py, PyAny>;

/// `if_true if cond else if_false`, with no guard on which it is.
#[pyfunction]
pub fn sym_ite<'py>(cond: CondArg<'py>, if_true: Object<'py>, if_false: Object<'py>) -> Result<Object<'py>> {
    let (a, b): (IntArg<'_>, IntArg<'_>) = (if_true.extract()?, if_false.extract()?);
    let home = match &cond {
        CondArg::Constant(value) => return Ok(if *value { if_true } else { if_false }),
        CondArg::Symbolic(cond) => &cond.get().home,
    };
    let mut call = home.call();
    let selected = call.take_cond(&cond)?.select(call.take_int(&a)?, call.take_int(&b)?);
    let selected = call.give_int(selected)?;
    drop(call);
    Ok(selected.into_bound_py_any(if_true.py())?)
}

/// `float(value)`, kept symbolic if `value` is.
#[pyfunction]
pub fn sym_float(value: Object<'_>) -> Result<Object<'_>> {
    let (py, arg) = (value.py(), value.extract::<FloatArg<'_>>()?);
    let Some(home) = arg.home() else { return Ok(py.get_type::<PyFloat>().call1((value,))?) };
    let mut call = home.call();
    let id = call.take_float(&arg)?;
    let float = call.stored_float(id);
    drop(call);
    Ok(float.into_bound_py_any(py)?)
}

/// A condition or a predicate as it is, and any truth value as a `bool`.
fn truth(value: Object<'_>) -> PyResult<Object<'_>> {
    match value.extract()? {
        Question::Cond(CondArg::Constant(constant)) => constant.into_bound_py_any(value.py()),
        _ => Ok(value),
    }
}

/// `not cond`. Unlike `~`, it is right on a `bool` too.
#[pyfunction]
pub fn sym_not(cond: Object<'_>) -> PyResult<Object<'_>> {
    let cond = truth(cond)?;
    match cond.cast::<PyBool>() {
        Ok(constant) => (!constant.is_true()).into_bound_py_any(cond.py()),
        Err(_) => cond.bitnot(),
    }
}

/// Whether all the arguments hold, with no guard on any.
#[pyfunction]
#[pyo3(signature = (first, /, *rest))]
pub fn sym_and<'py>(first: Object<'py>, rest: Vec<Object<'py>>) -> PyResult<Object<'py>> {
    rest.into_iter().try_fold(truth(first)?, |all, cond| all.bitand(truth(cond)?))
}

/// Whether any of the arguments holds, with no guard on any.
#[pyfunction]
#[pyo3(signature = (first, /, *rest))]
pub fn sym_or<'py>(first: Object<'py>, rest: Vec<Object<'py>>) -> PyResult<Object<'py>> {
    rest.into_iter().try_fold(truth(first)?, |any, cond| any.bitor(truth(cond)?))
}

fn extreme<'py>(py: Python<'py>, ops: (IntOp, FloatOp), args: &[FloatArg<'py>]) -> Result<Object<'py>> {
    let [first, rest @ ..] = args else {
        return Err(PyTypeError::new_err("expected at least one number").into());
    };
    let symbolic = args.iter().find_map(FloatArg::home);
    let home = symbolic.cloned().unwrap_or_else(Home::default);
    let mut call = home.call();
    let ints: Option<Vec<_>> = args.iter().map(FloatArg::as_int).collect();
    if let Some(ints) = ints {
        let mut result = call.take_int(ints[0])?;
        for int in &ints[1..] {
            result = IntNode::Binary(ops.0, result, call.take_int(int)?).build(&mut call)?;
        }
        let size = call.home().size(result);
        drop(call);
        return Ok(size.into_bound_py_any(py)?);
    }
    if symbolic.is_none() {
        drop(call);
        let step = |best, arg: &FloatArg<'_>| Ok::<_, PyErr>(ops.1.apply(best, arg.constant(py)?));
        return Ok(rest.iter().try_fold(first.constant(py)?, step)?.into_bound_py_any(py)?);
    }
    let mut result = call.take_float(first)?;
    for arg in rest {
        result = FloatNode::Binary(ops.1, result, call.take_float(arg)?).build(&mut call)?;
    }
    let float = call.stored_float(result);
    drop(call);
    Ok(float.into_bound_py_any(py)?)
}

/// The least of the arguments, with no guard on which it is. One float makes it a float.
#[pyfunction]
#[pyo3(signature = (*args))]
pub fn sym_min<'py>(py: Python<'py>, args: Vec<FloatArg<'py>>) -> Result<Object<'py>> {
    extreme(py, (IntOp::Min, FloatOp::Min), &args)
}

/// The greatest of the arguments, with no guard on which it is. One float makes it a float.
#[pyfunction]
#[pyo3(signature = (*args))]
pub fn sym_max<'py>(py: Python<'py>, args: Vec<FloatArg<'py>>) -> Result<Object<'py>> {
    extreme(py, (IntOp::Max, FloatOp::Max), &args)
}
