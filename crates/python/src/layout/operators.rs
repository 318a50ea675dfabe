//! Views and copies.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use stridewise as sw;

use super::Layout;
use super::args::{Format, IndexArg, Policy, Several};
use crate::call::Call;
use crate::error::Result;
use crate::int::IntArg;

type Sizes<'py> = Several<IntArg<'py>>;

impl Layout {
    fn derive(
        &self,
        py: Python<'_>,
        operator: impl FnOnce(&sw::Layout, &mut Call<'_>) -> Result<sw::Layout>,
    ) -> Result<Layout> {
        let mut call = self.call(py)?;
        let layout = operator(&self.inner, &mut call)?;
        Ok(call.give_layout(layout))
    }

    fn pieces<'py>(
        &self,
        py: Python<'py>,
        operator: impl FnOnce(&sw::Layout, &mut Call<'_>) -> Result<Vec<sw::Layout>>,
    ) -> Result<Bound<'py, PyTuple>> {
        let mut call = self.call(py)?;
        let pieces = operator(&self.inner, &mut call)?;
        let pieces: Vec<_> = pieces.into_iter().map(|piece| call.give_layout(piece)).collect();
        drop(call);
        Ok(PyTuple::new(py, pieces)?)
    }
}

enum Split<'py> {
    Sizes(Vec<IntArg<'py>>),
    Size(IntArg<'py>),
}

impl<'py> FromPyObject<'_, 'py> for Split<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.extract().map(Split::Sizes).or_else(|_| object.extract().map(Split::Size))
    }
}

#[pymethods]
impl Layout {
    /// The transpose of a matrix.
    fn t(&self, py: Python<'_>) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.t(call)?))
    }

    /// The dimensions in reverse order.
    #[getter(T)]
    fn reversed(&self, py: Python<'_>) -> Result<Layout> {
        let dims: Vec<i64> = (0..self.inner.rank() as i64).rev().collect();
        self.derive(py, |x, call| Ok(x.permute(call, &dims)?))
    }

    /// The last two dimensions swapped.
    #[getter(mT)]
    fn matrices_transposed(&self, py: Python<'_>) -> Result<Layout> {
        self.transpose(py, -2, -1)
    }

    /// Two dimensions swapped.
    fn transpose(&self, py: Python<'_>, dim0: i64, dim1: i64) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.transpose(call, dim0, dim1)?))
    }

    /// The dimensions in another order.
    #[pyo3(signature = (*args, dims=None))]
    fn permute(&self, py: Python<'_>, args: Several<i64>, dims: Option<Several<i64>>) -> Result<Layout> {
        let dims = args.or_keyword("dims", dims)?;
        self.derive(py, |x, call| Ok(x.permute(call, &dims)?))
    }

    /// Some dimensions moved, and the rest left in order.
    fn movedim(&self, py: Python<'_>, source: Several<i64>, destination: Several<i64>) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.movedim(call, &source.0, &destination.0)?))
    }

    /// A new dimension of size 1.
    fn unsqueeze(&self, py: Python<'_>, dim: i64) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.unsqueeze(call, dim)?))
    }

    /// Without dimensions of size 1. One that only may be 1 is kept, and the result is not exact.
    #[pyo3(signature = (dim=None, *, policy=Policy::UNGUARDED))]
    fn squeeze(&self, py: Python<'_>, dim: Option<Several<i64>>, policy: Policy) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.squeeze(call, dim.as_ref().map(|dims| &dims.0[..]), policy.0)?))
    }

    /// Broadcast to `size`, where -1 keeps a size.
    #[pyo3(signature = (*args, size=None))]
    fn expand<'py>(&self, py: Python<'py>, args: Sizes<'py>, size: Option<Sizes<'py>>) -> Result<Layout> {
        let size = args.or_keyword("size", size)?;
        self.derive(py, |x, call| {
            let sizes = call.take_extents(&size)?;
            Ok(x.expand(call, sizes)?)
        })
    }

    /// `length` indices of one dimension, from `start`.
    fn narrow(&self, py: Python<'_>, dim: i64, start: IntArg<'_>, length: IntArg<'_>) -> Result<Layout> {
        self.derive(py, |x, call| {
            let (start, length) = (call.take_int(&start)?, call.take_int(&length)?);
            Ok(x.narrow(call, dim, start, length)?)
        })
    }

    /// One index of a dimension, which is dropped.
    fn select(&self, py: Python<'_>, dim: i64, index: IntArg<'_>) -> Result<Layout> {
        self.derive(py, |x, call| {
            let index = call.take_int(&index)?;
            Ok(x.select(call, dim, index)?)
        })
    }

    fn __getitem__(&self, py: Python<'_>, index: &Bound<'_, PyAny>) -> Result<Layout> {
        let items: Vec<IndexArg<'_>> =
            if index.is_instance_of::<PyTuple>() { index.extract()? } else { vec![index.extract()?] };
        self.derive(py, |x, call| {
            let items = items.iter().map(|item| call.take_index(item)).collect::<Result<Vec<_>>>()?;
            Ok(x.index(call, &items)?)
        })
    }

    // Python would otherwise iterate by indexing, which checks an ever larger symbolic size.
    fn __iter__(&self) -> PyResult<()> {
        Err(PyTypeError::new_err("a Layout is not iterable: use .shape, or .split()"))
    }

    /// The diagonal of two dimensions, as a new last one.
    #[pyo3(signature = (offset=None, dim1=0, dim2=1))]
    fn diagonal(&self, py: Python<'_>, offset: Option<IntArg<'_>>, dim1: i64, dim2: i64) -> Result<Layout> {
        self.derive(py, |x, call| {
            let offset = call.take_optional_int(&offset)?.unwrap_or(sw::Int::ZERO);
            Ok(x.diagonal(call, offset, dim1, dim2)?)
        })
    }

    /// Windows of `size`, `step` apart, along one dimension.
    fn unfold(&self, py: Python<'_>, dimension: i64, size: IntArg<'_>, step: IntArg<'_>) -> Result<Layout> {
        self.derive(py, |x, call| {
            let (size, step) = (call.take_int(&size)?, call.take_int(&step)?);
            Ok(x.unfold(call, dimension, size, step)?)
        })
    }

    /// Any view of the same storage.
    #[pyo3(signature = (size, stride, storage_offset=None))]
    fn as_strided(
        &self,
        py: Python<'_>,
        size: Vec<IntArg<'_>>,
        stride: Vec<IntArg<'_>>,
        storage_offset: Option<IntArg<'_>>,
    ) -> Result<Layout> {
        self.derive(py, |x, call| {
            let (sizes, strides) = (call.take_ints(&size)?, call.take_ints(&stride)?);
            let offset = call.take_optional_int(&storage_offset)?;
            Ok(x.as_strided(call, sizes, strides, offset)?)
        })
    }

    /// The same elements with another shape, checking that no copy is needed. One size may be -1.
    #[pyo3(signature = (*args, size=None))]
    fn view<'py>(&self, py: Python<'py>, args: Sizes<'py>, size: Option<Sizes<'py>>) -> Result<Layout> {
        let size = args.or_keyword("size", size)?;
        self.derive(py, |x, call| {
            let sizes = call.take_extents(&size)?;
            Ok(x.view(call, sizes)?)
        })
    }

    /// One dimension as several.
    fn unflatten(&self, py: Python<'_>, dim: i64, sizes: Vec<IntArg<'_>>) -> Result<Layout> {
        self.derive(py, |x, call| {
            let sizes = call.take_extents(&sizes)?;
            Ok(x.unflatten(call, dim, sizes)?)
        })
    }

    /// Pieces of one size, or of each of a list of sizes.
    #[pyo3(signature = (split_size, dim=0, *, policy=Policy::UNGUARDED))]
    fn split<'py>(
        &self,
        py: Python<'py>,
        split_size: Split<'py>,
        dim: i64,
        policy: Policy,
    ) -> Result<Bound<'py, PyTuple>> {
        self.pieces(py, |x, call| {
            Ok(match &split_size {
                Split::Sizes(sizes) => {
                    call.take_ints(sizes).map(|sizes| x.split_with_sizes(call, sizes, dim))
                }
                Split::Size(size) => call.take_int(size).map(|size| x.split(call, size, dim, policy.0)),
            }??)
        })
    }

    /// At most `chunks` pieces of equal size, but for the last.
    #[pyo3(signature = (chunks, dim=0, *, policy=Policy::UNGUARDED))]
    fn chunk<'py>(
        &self,
        py: Python<'py>,
        chunks: i64,
        dim: i64,
        policy: Policy,
    ) -> Result<Bound<'py, PyTuple>> {
        self.pieces(py, |x, call| Ok(x.chunk(call, chunks, dim, policy.0)?))
    }

    /// A view with another shape if there is one, else a copy. One size may be -1.
    #[pyo3(signature = (*args, shape=None, policy=Policy::UNGUARDED))]
    fn reshape<'py>(
        &self,
        py: Python<'py>,
        args: Sizes<'py>,
        shape: Option<Sizes<'py>>,
        policy: Policy,
    ) -> Result<Layout> {
        let shape = args.or_keyword("shape", shape)?;
        self.derive(py, |x, call| {
            let sizes = call.take_extents(&shape)?;
            Ok(x.reshape(call, sizes, policy.0)?)
        })
    }

    /// `view` to the shape of `other`.
    fn view_as(&self, py: Python<'_>, other: Layout) -> Result<Layout> {
        self.derive(py, |x, call| {
            let sizes = call.take_shape(&other)?;
            Ok(x.view(call, sizes)?)
        })
    }

    /// `expand` to the shape of `other`.
    fn expand_as(&self, py: Python<'_>, other: Layout) -> Result<Layout> {
        self.derive(py, |x, call| {
            let sizes = call.take_shape(&other)?;
            Ok(x.expand(call, sizes)?)
        })
    }

    /// `reshape` to the shape of `other`.
    #[pyo3(signature = (other, *, policy=Policy::UNGUARDED))]
    fn reshape_as(&self, py: Python<'_>, other: Layout, policy: Policy) -> Result<Layout> {
        self.derive(py, |x, call| {
            let sizes = call.take_shape(&other)?;
            Ok(x.reshape(call, sizes, policy.0)?)
        })
    }

    /// A run of dimensions as one, by `reshape`.
    #[pyo3(signature = (start_dim=0, end_dim=-1, *, policy=Policy::UNGUARDED))]
    fn flatten(&self, py: Python<'_>, start_dim: i64, end_dim: i64, policy: Policy) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.flatten(call, start_dim, end_dim, policy.0)?))
    }

    /// This layout if it is contiguous in `memory_format`, else a copy that is.
    #[pyo3(signature = (memory_format=Format::CONTIGUOUS, *, policy=Policy::UNGUARDED))]
    fn contiguous(&self, py: Python<'_>, memory_format: Format, policy: Policy) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.to_contiguous(call, memory_format.definite()?, policy.0)?))
    }

    /// The layout of a copy, which is also that of `torch.empty_like`.
    #[pyo3(name = "clone", signature = (*, memory_format=Format::PRESERVE, policy=Policy::UNGUARDED))]
    fn copied(&self, py: Python<'_>, memory_format: Format, policy: Policy) -> Result<Layout> {
        self.derive(py, |x, call| Ok(x.empty_like(call, memory_format.0, policy.0)?))
    }
}

/// Calls `operator` in the environment that `tensors` share.
pub fn over<T>(
    py: Python<'_>,
    tensors: &[Layout],
    operator: impl FnOnce(&mut Call<'_>, &[&sw::Layout]) -> Result<T>,
) -> Result<T> {
    let first = tensors.first().ok_or_else(|| PyTypeError::new_err("expected at least one layout"))?;
    let mut call = first.call(py)?;
    let layouts = call.take_layouts(tensors)?;
    operator(&mut call, &layouts)
}

/// The output of a pointwise operator, with its inputs broadcast.
#[pyfunction]
#[pyo3(signature = (*inputs, policy=Policy::UNGUARDED))]
pub fn elementwise(py: Python<'_>, inputs: Several<Layout>, policy: Policy) -> Result<Layout> {
    over(py, &inputs.0, |call, inputs| {
        Ok(sw::layout::elementwise(call, inputs, policy.0).map(|layout| call.give_layout(layout))?)
    })
}

/// The output of `torch.cat`.
#[pyfunction]
#[pyo3(signature = (tensors, dim=0, *, policy=Policy::UNGUARDED))]
pub fn cat(py: Python<'_>, tensors: Vec<Layout>, dim: i64, policy: Policy) -> Result<Layout> {
    over(py, &tensors, |call, tensors| {
        Ok(sw::layout::cat(call, tensors, dim, policy.0).map(|layout| call.give_layout(layout))?)
    })
}
