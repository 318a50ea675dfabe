//! Lists the pages of the manual, so that the examples of a new page are tested without being registered.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..").canonicalize()?;
    let (readme, docs) = (root.join("README.md"), root.join("docs"));
    let mut pages: Vec<PathBuf> =
        fs::read_dir(&docs)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    pages.extend(readme.exists().then(|| readme.clone()));

    let (mut doctests, mut texts) = (String::new(), String::new());
    for page in &pages {
        let name = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase().replace('-', "_");
        writeln!(doctests, "#[cfg(doctest)] #[doc = include_str!({page:?})] mod {name} {{}}")?;
        writeln!(texts, "({name:?}, include_str!({page:?})),")?;
    }
    let list = format!(
        "/// The name and text of each page of the manual.\npub const PAGES: &[(&str, &str)] = &[{texts}];"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), doctests + &list)?;
    println!("cargo::rerun-if-changed={}\ncargo::rerun-if-changed={}", docs.display(), readme.display());
    Ok(())
}
