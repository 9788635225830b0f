//! Lists the files of `batteries/`, which are embedded as the built-in registry.

use std::path::{Path, PathBuf};
use std::{env, error::Error, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("batteries");
    println!("cargo::rerun-if-changed={}", root.display());
    let mut table = String::new();
    for category in entries(&root)? {
        for folder in entries(&category)? {
            let example = folder.join("checks/example.pl");
            if !example.exists() {
                continue;
            }
            let rules =
                entries(&folder)?.into_iter().filter(|file| file.extension().is_some_and(|it| it == "pl"));
            let files: String =
                rules.map(|file| format!("({:?}, include_str!({file:?})),", name(&file))).collect();
            table += &format!(
                "Embedded {{ id: {:?}, category: {:?}, files: &[{files}], example: include_str!({example:?}) }},",
                name(&folder),
                name(&category)
            );
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("batteries.rs"), format!("&[{table}]"))?)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// In order of name. A file has none.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listed = folder.is_dir().then(|| folder.read_dir()).transpose()?.into_iter().flatten();
    let mut all = listed.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    all.sort();
    Ok(all)
}
