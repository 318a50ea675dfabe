//! The arguments of layout methods, in the forms that PyTorch takes.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyList, PySlice, PyTuple};
use stridewise::layout::{Extent, Index};
use stridewise::{MemoryFormat, StridePolicy};

use crate::call::Call;
use crate::error::{Result, choice};
use crate::int::IntArg;

/// One value or a sequence of them. As `*args`, it takes `f(2, 3)` and `f([2, 3])` alike.
pub struct Several<T>(pub Vec<T>);

fn is_sequence(object: &Bound<'_, PyAny>) -> bool {
    object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyList>()
}

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Several<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if !is_sequence(&object) {
            return Ok(Several(vec![object.extract().map_err(Into::into)?]));
        }
        let only = (object.len()? == 1).then(|| object.get_item(0)).transpose()?;
        only.filter(is_sequence).as_ref().unwrap_or(&object).extract().map(Several)
    }
}

impl<T> Several<T> {
    /// These `*args`, or the same argument given by its `name`.
    pub fn or_keyword(self, name: &str, keyword: Option<Several<T>>) -> PyResult<Vec<T>> {
        match keyword {
            None => Ok(self.0),
            Some(keyword) if self.0.is_empty() => Ok(keyword.0),
            Some(_) => Err(PyTypeError::new_err(format!("got {name} both by position and by name"))),
        }
    }
}

pub struct Policy(pub StridePolicy);

impl Policy {
    pub const UNGUARDED: Policy = Policy(StridePolicy::Unguarded);
}

impl FromPyObject<'_, '_> for Policy {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let policies = [
            ("unguarded", StridePolicy::Unguarded),
            ("guarded", StridePolicy::Guarded),
            ("agnostic", StridePolicy::Agnostic),
        ];
        choice("policy", &object.extract::<String>()?, &policies).map(Policy)
    }
}

const FORMATS: [(&str, Option<MemoryFormat>); 4] = [
    ("contiguous_format", Some(MemoryFormat::Contiguous)),
    ("channels_last", Some(MemoryFormat::ChannelsLast)),
    ("channels_last_3d", Some(MemoryFormat::ChannelsLast3d)),
    ("preserve_format", None),
];

pub fn format_name(format: MemoryFormat) -> Option<&'static str> {
    FORMATS.iter().find(|named| named.1 == Some(format)).map(|named| named.0)
}

/// A `torch.memory_format`, or its name.
pub struct Format(pub Option<MemoryFormat>);

impl Format {
    pub const CONTIGUOUS: Format = Format(Some(MemoryFormat::Contiguous));
    pub const PRESERVE: Format = Format(None);

    pub fn definite(&self) -> PyResult<MemoryFormat> {
        self.0.ok_or_else(|| PyValueError::new_err("only clone and empty_like take preserve_format"))
    }
}

impl FromPyObject<'_, '_> for Format {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let name = object.str()?.to_string();
        choice("memory format", name.strip_prefix("torch.").unwrap_or(&name), &FORMATS).map(Format)
    }
}

/// One item between the brackets of `x[...]`.
pub enum IndexArg<'py> {
    At(IntArg<'py>),
    Slice([Option<IntArg<'py>>; 3]),
    NewAxis,
    Ellipsis,
}

impl<'py> FromPyObject<'_, 'py> for IndexArg<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if object.is_none() {
            IndexArg::NewAxis
        } else if object.is_instance_of::<PyEllipsis>() {
            IndexArg::Ellipsis
        } else if object.is_instance_of::<PySlice>() {
            let part = |name| object.getattr(name)?.extract::<Option<IntArg<'py>>>();
            IndexArg::Slice([part("start")?, part("stop")?, part("step")?])
        } else if object.is_instance_of::<pyo3::types::PyBool>() {
            return Err(PyTypeError::new_err("a bool index is a mask, which is not a view"));
        } else {
            IndexArg::At(object.extract()?)
        })
    }
}

impl Call<'_> {
    /// Sizes in which the literal `-1` means "infer" or "keep".
    pub(super) fn take_extents(&mut self, sizes: &[IntArg<'_>]) -> Result<Vec<Extent>> {
        let extent = |int: stridewise::Int| int.as_constant().map_or(Extent::Size(int), Extent::from);
        sizes.iter().map(|size| self.take_int(size).map(extent)).collect()
    }

    pub(super) fn take_index(&mut self, index: &IndexArg<'_>) -> Result<Index> {
        Ok(match index {
            IndexArg::At(at) => Index::At(self.take_int(at)?),
            IndexArg::Slice([start, stop, step]) => Index::Slice {
                start: self.take_optional_int(start)?,
                stop: self.take_optional_int(stop)?,
                step: self.take_optional_int(step)?,
            },
            IndexArg::NewAxis => Index::NewAxis,
            IndexArg::Ellipsis => Index::Ellipsis,
        })
    }
}
