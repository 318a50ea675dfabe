//! New layouts: from sizes, or from a real tensor or array.

use pyo3::prelude::*;
use stridewise as sw;

use super::Layout;
use super::args::{Format, Several};
use super::geometry::Geometry;
use crate::env::Env;
use crate::error::Result;
use crate::int::IntArg;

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

    /// The constant layout of a `torch.Tensor` or a NumPy array. A view's offset is within its base.
    fn layout_of(&self, py: Python<'_>, tensor: Geometry<'_>) -> Result<Layout> {
        tensor.unsigned()?;
        let offset = tensor.offset()?;
        let mut call = self.home.logged_call(py).using_facts();
        let storage = sw::Layout::contiguous(&mut call, [0])?;
        let layout = storage.as_strided(&mut call, tensor.sizes, tensor.strides, Some(offset.into()))?;
        Ok(call.give_layout(layout))
    }
}
