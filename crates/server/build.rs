//! Lists the console's files, for `src/console.rs` to embed.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=console/site");
    let site = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("console/site");
    let (mut open, mut rows): (Vec<PathBuf>, _) = (vec![site.clone()], Vec::new());
    while let Some(path) = open.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(&path)? {
                open.push(entry?.path());
            }
        } else if path.extension().is_some_and(|it| it != "ts") {
            let mut hasher = DefaultHasher::new();
            hasher.write(&fs::read(&path)?);
            let (name, tag) = (path.strip_prefix(&site)?, format!("\"{:016x}\"", hasher.finish()));
            rows.push(format!("({name:?}, {tag:?}, include_bytes!({path:?}))"));
        }
    }
    rows.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("console.rs"), format!("&[{}]", rows.join(",\n")))?)
}
