//! `cells battery sign`: makes a folder of batteries a registry that others can verify.

use std::io::Write;
use std::path::{Path, PathBuf};

use cells_platform::batteries::signing::Key;
use cells_platform::batteries::{Entry, INDEX, Index};
use cells_platform::{Code, Error, Result, TextFile, home};
use clap::Args;
use serde_json::json;

use super::{Workshop, lint, unwritable, write_file};
use crate::{diagnostic, output};

#[derive(Args)]
pub struct Sign {
    /// The registry's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Your private key. By default battery-signing.key in CELLS_HOME, which is made on first use
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

impl Sign {
    /// Prints the public key, unless a battery has errors.
    pub fn run(self) -> Result<bool> {
        let workshop = Workshop::open(std::slice::from_ref(&self.folder))?;
        let reports = lint::reports(&workshop)?;
        if reports.iter().any(|report| !report.errors.is_empty()) {
            return Ok(false);
        }
        let (key, mut modules) = (self.key()?, Vec::new());
        for ((path, battery), report) in workshop.own.iter().zip(reports) {
            let signature = Some(key.sign(battery, &report.analysis.into()));
            modules.push(Entry { signature, ..Entry::of(&self.folder, path, battery.listing.clone())? });
        }
        let index = self.folder.join(INDEX);
        write_file(&index, format!("{:#}\n", json!(Index { version: "1".into(), modules })))?;
        diagnostic::note(format_args!(
            "wrote {}. Those who use it list this key under `keys`:",
            index.display()
        ));
        output::line(key.public()).map(|()| true)
    }

    fn key(&self) -> Result<Key> {
        let path =
            self.key.clone().map_or_else(|| home().map(|home| home.join("battery-signing.key")), Ok)?;
        if self.key.is_none() && !path.exists() {
            make_key(&path, &Key::generate()).map_err(|cause| unwritable(&path, cause))?;
        }
        let file = TextFile::read(&path)?;
        Key::read(&file.text)
            .ok_or_else(|| Error::new(Code::InvalidFile, format!("{} is no signing key", file.name)))
    }
}

/// A temporary file is its owner's alone, and stays so when it is kept.
fn make_key(path: &Path, key: &Key) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", key.secret())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(())
}
