//! Layouts from explicit sizes and strides.

use stridewise_symint::{Cond, Env, Int};

use crate::layout::Fidelity;
use crate::operator::{Operator, derive};
use crate::{Layout, MemoryFormat, Problem, Result};

impl Layout {
    /// `torch.empty(sizes)`: row-major.
    #[track_caller]
    pub fn contiguous(env: &mut Env, sizes: impl IntoIterator<Item: Into<Int>>) -> Result<Self> {
        Self::empty(env, sizes, MemoryFormat::Contiguous)
    }

    /// `torch.empty(sizes, memory_format=format)`
    #[track_caller]
    pub fn empty(
        env: &mut Env,
        sizes: impl IntoIterator<Item: Into<Int>>,
        format: MemoryFormat,
    ) -> Result<Self> {
        derive(env, "empty", &[], |op| {
            let sizes = op.naturals(sizes, Problem::Size)?;
            op.allocate(&sizes, format)
        })
    }

    /// `torch.empty_strided(sizes, strides)`
    #[track_caller]
    pub fn strided(
        env: &mut Env,
        sizes: impl IntoIterator<Item: Into<Int>>,
        strides: impl IntoIterator<Item: Into<Int>>,
    ) -> Result<Self> {
        derive(env, "empty_strided", &[], |op| explicit(op, sizes, strides))
    }

    /// A view with any sizes and strides, at `offset` or else at this layout's own.
    /// Storage has no size here, so no bound is checked.
    #[track_caller]
    pub fn as_strided(
        &self,
        env: &mut Env,
        sizes: impl IntoIterator<Item: Into<Int>>,
        strides: impl IntoIterator<Item: Into<Int>>,
        offset: Option<Int>,
    ) -> Result<Self> {
        derive(env, "as_strided", &[self], |op| {
            let mut view = explicit(op, sizes, strides)?;
            let (offset, exact) = match offset {
                Some(offset) => op.at_least(offset, 0, Problem::Offset).map(|()| (offset, true))?,
                // The view may have elements where this layout has none.
                None => self.eager_offset(op.env).map(|own| (own.value, own.exact))?,
            };
            (view.offset, view.eager.offset, view.aliases_input.value) = (offset, offset, Cond::TRUE);
            Ok(view.exact_if(exact, Fidelity::Sizes))
        })
    }
}

fn explicit(
    op: &mut Operator,
    sizes: impl IntoIterator<Item: Into<Int>>,
    strides: impl IntoIterator<Item: Into<Int>>,
) -> Result<Layout> {
    let (sizes, strides) = (op.naturals(sizes, Problem::Size)?, op.naturals(strides, Problem::Stride)?);
    if sizes.len() != strides.len() {
        return Err(op.mismatch(format!("there are {} sizes but {} strides", sizes.len(), strides.len())));
    }
    Ok(Layout::new(sizes, strides))
}
