//! The operators, one family a file. Each checks just what eager PyTorch raises on.

mod cat;
mod copy;
mod elementwise;
mod expand;
mod make;
mod reorder;
mod slice;
mod split;
mod view;
mod view_strides;

pub use cat::cat;
pub use elementwise::elementwise;
pub use slice::Index;
use smallvec::SmallVec;
pub use split::MAX_PIECES;
use stridewise_symint::{Env, Int};

use crate::terms::list_text;

/// One size in the argument of `view`, `reshape`, `unflatten` or `expand`.
///
/// The constant -1 converts to [`Free`](Self::Free). A symbolic size that may be -1 does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// This size.
    Size(Int),
    /// PyTorch's -1: inferred from the element count or, in `expand`, kept.
    Free,
}

pub(crate) type Extents = SmallVec<[Extent; 8]>;

impl From<Int> for Extent {
    #[inline]
    fn from(size: Int) -> Self {
        if size.as_constant() == Some(-1) { Self::Free } else { Self::Size(size) }
    }
}

impl From<i64> for Extent {
    #[inline]
    fn from(size: i64) -> Self {
        Int::from(size).into()
    }
}

impl Extent {
    #[inline]
    pub(crate) fn size(&self) -> Option<Int> {
        match *self {
            Self::Size(size) => Some(size),
            Self::Free => None,
        }
    }

    #[inline]
    pub(crate) fn is_constant(&self) -> bool {
        self.size().is_none_or(|size| size.as_constant().is_some())
    }
}

#[inline(always)]
pub(crate) fn extents(sizes: impl IntoIterator<Item: Into<Extent>>) -> Extents {
    // Pushing inlines and `collect` does not, which shows in `can_view` on constants.
    let mut extents = Extents::new();
    sizes.into_iter().for_each(|size| extents.push(size.into()));
    extents
}

fn extents_text(env: &Env, extents: &[Extent]) -> String {
    list_text(
        env,
        &extents.iter().map(|extent| extent.size().unwrap_or(Int::constant(-1))).collect::<Vec<_>>(),
    )
}
