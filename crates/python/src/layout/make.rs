//! New layouts: from sizes, or from a real tensor or array.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use stridewise as sw;

use super::Layout;
use super::args::{Format, Several};
use crate::env::Env;
use crate::error::{LayoutError, Result};
use crate::int::IntArg;

/// The sizes, strides and offset of a `torch.Tensor` or a NumPy array, in elements.
pub struct Geometry {
    pub sizes: Vec<i64>,
    pub strides: Vec<i64>,
    offset: i64,
}

fn concrete(values: &Bound<'_, PyAny>) -> PyResult<Vec<i64>> {
    let number = |value: IntArg<'_>| match value {
        IntArg::Constant(value) => value.to_i64(),
        IntArg::Symbolic(_) => None,
    };
    let values: Option<Vec<_>> = values.extract::<Several<_>>()?.0.into_iter().map(number).collect();
    values.ok_or_else(|| PyTypeError::new_err("expected a real tensor, whose sizes are plain integers"))
}

impl FromPyObject<'_, '_> for Geometry {
    type Error = PyErr;

    fn extract(tensor: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if tensor.hasattr("storage_offset")? {
            return Ok(Geometry {
                sizes: concrete(&tensor.getattr("shape")?)?,
                strides: concrete(&tensor.call_method0("stride")?)?,
                offset: concrete(&tensor.call_method0("storage_offset")?)?.into_iter().sum(),
            });
        }
        if !tensor.hasattr("strides")? {
            let found = tensor.get_type().name()?;
            return Err(PyTypeError::new_err(format!(
                "expected a torch.Tensor or a NumPy array, not {found}"
            )));
        }
        let item: i64 = tensor.getattr("itemsize")?.extract()?;
        let in_elements = |bytes: i64| match bytes.checked_rem(item) {
            Some(0) => Ok(bytes / item),
            _ => Err(LayoutError::new_err(format!("a stride of {bytes} bytes splits items of {item} bytes"))),
        };
        let strides = concrete(&tensor.getattr("strides")?)?.into_iter().map(in_elements);
        let sizes = concrete(&tensor.getattr("shape")?)?;
        Ok(Geometry { sizes, strides: strides.collect::<PyResult<_>>()?, offset: 0 })
    }
}

#[pymethods]
impl Env {
    /// The layout of `torch.empty`.
    #[pyo3(signature = (*size, memory_format=Format::CONTIGUOUS))]
    fn empty(&self, py: Python<'_>, size: Several<IntArg<'_>>, memory_format: Format) -> Result<Layout> {
        let format = memory_format.definite()?;
        let mut call = self.home.logged_call(py).using_facts();
        let sizes = call.take_ints(&size.0)?;
        let layout = sw::Layout::empty(&mut call, sizes, format)?;
        Ok(call.give_layout(layout))
    }

    /// The layout of `torch.empty_strided`.
    fn empty_strided(
        &self,
        py: Python<'_>,
        size: Vec<IntArg<'_>>,
        stride: Vec<IntArg<'_>>,
    ) -> Result<Layout> {
        let mut call = self.home.logged_call(py).using_facts();
        let (sizes, strides) = (call.take_ints(&size)?, call.take_ints(&stride)?);
        let layout = sw::Layout::strided(&mut call, sizes, strides)?;
        Ok(call.give_layout(layout))
    }

    /// The layout of `torch.empty_permuted`: dense, with dimensions in `order` from outermost to innermost.
    fn empty_permuted(&self, py: Python<'_>, size: Vec<IntArg<'_>>, order: Vec<i64>) -> Result<Layout> {
        let mut call = self.home.logged_call(py).using_facts();
        let sizes = call.take_ints(&size)?;
        let layout = sw::Layout::from_dim_order(&mut call, sizes, &order)?;
        Ok(call.give_layout(layout))
    }

    /// The constant layout of a `torch.Tensor` or a NumPy array. An array's offset is 0.
    fn layout_of(&self, py: Python<'_>, tensor: Geometry) -> Result<Layout> {
        let mut call = self.home.logged_call(py).using_facts();
        let storage = sw::Layout::contiguous(&mut call, [0])?;
        let layout =
            storage.as_strided(&mut call, tensor.sizes, tensor.strides, Some(tensor.offset.into()))?;
        Ok(call.give_layout(layout))
    }
}
