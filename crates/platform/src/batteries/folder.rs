//! Batteries on disk: a folder of `.pl` files, with its example and tests under `checks/`.

use std::path::{Path, PathBuf};

use cells_gateway::{Code, Error, Result};

use super::{Battery, Listing, SourceFile};
use crate::TextFile;

pub const EXAMPLE: &str = "checks/example.pl";

/// How far below a registry's root a battery may lie.
const DEEPEST: usize = 4;

/// What a folder holds that is not hidden, in order of name.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut all: Vec<PathBuf> =
        listed.map_err(|cause| Error::new(Code::Io, format!("cannot read {}: {cause}", folder.display())))?;
    all.retain(|path| !name(path).starts_with('.'));
    all.sort();
    Ok(all)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn prolog_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = entries(folder)?;
    files.retain(|file| file.is_file() && file.extension().is_some_and(|it| it == "pl"));
    Ok(files)
}

/// The folders at or below `root` that hold a manifest.
pub fn find(root: &Path) -> Result<Vec<PathBuf>> {
    let is_manifest = |line: &str| line.starts_with("battery_module(") || line.starts_with("tether_module(");
    let (mut found, mut open) = (Vec::new(), vec![(root.to_owned(), 0)]);
    while let Some((folder, depth)) = open.pop() {
        let texts =
            prolog_files(&folder)?.iter().map(|file| TextFile::read(file)).collect::<Result<Vec<_>>>()?;
        if texts.iter().any(|file| file.text.split(['\n', '\r']).map(str::trim_start).any(is_manifest)) {
            found.push(folder);
        } else if depth < DEEPEST {
            open.extend(
                entries(&folder)?.into_iter().rev().filter(|it| it.is_dir()).map(|it| (it, depth + 1)),
            );
        }
    }
    Ok(found)
}

/// The battery in a folder. Its category is the name of the folder above.
pub fn read(folder: &Path) -> Result<Battery> {
    let file = |path: &PathBuf| Ok(SourceFile { name: name(path), text: TextFile::read(path)?.text });
    let files = prolog_files(folder)?.iter().map(file).collect::<Result<_>>()?;
    let example = Some(folder.join(EXAMPLE)).filter(|path| path.exists());
    let example = example.map(|path| TextFile::read(&path)).transpose()?;
    let category = folder.canonicalize().ok().and_then(|path| path.parent().map(name)).unwrap_or_default();
    Battery::read(Listing { category, ..Listing::default() }, files, example.map(|file| file.text))
}
