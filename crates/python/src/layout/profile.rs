//! Profiles: what several runs of a program had in common.

use pyo3::prelude::*;
use stridewise::layout::profile;

use super::Layout;
use super::geometry::Geometry;
use crate::env::Env;
use crate::error::Result;

/// What some tensors have in common: static and equal sizes, and the order and density of strides.
#[pyclass(frozen, eq, hash, module = "stridewise")]
#[derive(PartialEq, Hash)]
pub struct Profile(profile::Profile);

#[pymethods]
impl Profile {
    #[new]
    fn new(tensor: Geometry<'_>) -> Result<Profile> {
        let [sizes, strides] = tensor.unsigned()?;
        Ok(Profile(profile::Profile::observe(&sizes, &strides)?))
    }

    /// What this profile and `other` agree on.
    fn merge(&self, other: &Profile) -> Profile {
        Profile(self.0.merge(&other.0))
    }

    /// Whether a tensor or an array fits.
    fn accepts(&self, tensor: Geometry<'_>) -> bool {
        tensor.unsigned().is_ok_and(|[sizes, strides]| self.0.accepts(&sizes, &strides))
    }

    /// A layout with a new symbol, such as `name.size()[0]`, for each size or stride left open.
    ///
    /// The symbols are backed by `example` if there is one.
    #[pyo3(signature = (env, name, example=None))]
    fn to_layout(
        &self,
        py: Python<'_>,
        env: &Env,
        name: &str,
        example: Option<Geometry<'_>>,
    ) -> Result<Layout> {
        let example = example.as_ref().map(Geometry::unsigned).transpose()?;
        let example = example.as_ref().map(|[sizes, strides]| (&sizes[..], &strides[..]));
        let mut call = env.home.logged_call(py).using_facts();
        let layout = self.0.to_layout(&mut call, name, example)?;
        Ok(call.give_layout(layout))
    }

    fn __repr__(&self) -> String {
        format!("Profile({})", self.0)
    }
}
