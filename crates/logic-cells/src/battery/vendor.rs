//! `cells battery vendor`: batteries as plain files in any Prolog project, under a lockfile of their checksums.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cells_cell::batteries::system;
use cells_platform::batteries::signing::checksum;
use cells_platform::batteries::{Battery, Registry, folder, is_same_id, resolve};
use cells_platform::{Code, Error, Result, TextFile};
use cells_syntax::Indicator;
use clap::Args;
use serde::{Deserialize, Serialize};

use super::{Workshop, unwritable, write_file};
use crate::output;

const LOCKFILE: &str = "batteries.lock.json";
pub const LOADER: &str = "batteries.pl";
const HEADING: &str = "% Loads the vendored batteries. `cells battery vendor` writes this file.\n";

#[derive(Args)]
pub struct Vendor {
    /// They come with core, and with all that they require
    ids: Vec<String>,
    /// Where the files go
    #[arg(long, default_value = ".")]
    dir: PathBuf,
    /// Take these batteries out instead
    #[arg(long, requires = "ids")]
    remove: bool,
    /// Overwrite or delete files that were edited, or that the lockfile does not list
    #[arg(long, short)]
    force: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Lock {
    batteries: BTreeMap<String, Locked>,
    version: u32,
}

#[derive(Default, Serialize, Deserialize)]
struct Locked {
    /// The checksum of each.
    files: BTreeMap<String, String>,
    version: String,
}

/// A folder that batteries are vendored into.
pub struct Project<'a> {
    folder: &'a Path,
    lock: Lock,
    force: bool,
}

impl Vendor {
    pub fn run(self) -> Result<bool> {
        let mut project = Project::open(&self.dir, self.force)?;
        if self.remove {
            project.remove(&self.ids)?;
        } else if !self.ids.is_empty() {
            project.add(&Workshop::open(&[])?, &self.ids)?;
        }
        let mut is_intact = true;
        for (id, locked) in &project.lock.batteries {
            let is_same = locked.files.iter().all(|(name, sum)| project.checksum(name).as_ref() == Some(sum));
            output::line(format_args!(
                "{id} {}{}",
                locked.version,
                if is_same { "" } else { " (modified)" }
            ))?;
            is_intact &= is_same;
        }
        Ok(is_intact || !self.ids.is_empty())
    }
}

fn calls(battery: &Battery, is_wanted: impl Fn(&Indicator) -> bool) -> bool {
    let mut terms = battery.clauses.iter().flat_map(|clause| clause.term.as_ref().subterms());
    terms.any(|term| term.indicator().is_some_and(|predicate| is_wanted(&predicate)))
}

/// A battery's own files, and the explainer if it calls that: other Prologs do not have it built in.
fn files(battery: &Battery) -> Vec<(&str, &str)> {
    let explains = calls(battery, |predicate| *predicate == Indicator::new("explanation_of", 2));
    let own = battery.files.iter().map(|file| (&*file.name, &*file.text));
    own.chain(cells_engine::EXPLAINER.into_iter().filter(|_| explains)).collect()
}

/// Git may check a file out with other line ends, which is no edit.
fn checksum_of_lines(text: &str) -> String {
    checksum(text.replace("\r\n", "\n"))
}

fn refusal(message: String) -> Error {
    Error::new(Code::Refused, format!("{message}, so nothing was changed"))
}

impl<'a> Project<'a> {
    pub fn open(folder: &'a Path, force: bool) -> Result<Self> {
        let path = folder.join(LOCKFILE);
        let invalid =
            |why: String| Error::new(Code::InvalidFile, format!("{} cannot be used: {why}", path.display()));
        let lock = match path.exists() {
            true => serde_json::from_str(&TextFile::read(&path)?.text)
                .map_err(|fault| invalid(fault.to_string()))?,
            false => Lock { version: 1, ..Lock::default() },
        };
        let mut names = lock.batteries.values().flat_map(|locked| locked.files.keys());
        if let Some(name) =
            names.find(|&name| folder::name(Path::new(name)) != *name || !name.ends_with(".pl"))
        {
            return Err(invalid(format!("{name} is not a Prolog file beside it")));
        } else if lock.version != 1 {
            return Err(invalid(format!("its version is {}, and not 1", lock.version)));
        }
        Ok(Self { folder, lock, force })
    }

    fn text(&self, name: &str) -> Option<String> {
        TextFile::read(&self.folder.join(name)).ok().map(|file| file.text)
    }

    fn checksum(&self, name: &str) -> Option<String> {
        self.text(name).map(|text| checksum_of_lines(&text))
    }

    /// Refuses to lose a file, unless it is as one of these checksums says.
    fn check_expendable(&self, name: &str, known: [Option<&String>; 2]) -> Result<()> {
        if self.force
            || !self.folder.join(name).exists()
            || self.checksum(name).is_some_and(|sum| known.contains(&Some(&sum)))
        {
            return Ok(());
        }
        let message = format!("{} was edited, or is not a vendored file", self.folder.join(name).display());
        Err(refusal(message).hint("--force gives it up"))
    }

    pub fn add(&mut self, registry: &dyn Registry, ids: &[String]) -> Result<()> {
        let wanted = resolve(registry, ids)?;
        let is_used = |module: &Arc<Battery>| {
            module.id == "core" || wanted.iter().any(|it| calls(it, |predicate| module.provides(predicate)))
        };
        let modules = system::modules().filter(is_used).map(|module| module.id.clone());
        let batteries = resolve(registry, &Vec::from_iter(modules.chain(ids.iter().cloned())))?;
        let (mut written, mut obsolete) = (Vec::new(), Vec::new());
        for battery in &batteries {
            let mut old = self.lock.batteries.remove(&battery.id).unwrap_or_default().files;
            let mut new = BTreeMap::new();
            for (name, text) in files(battery) {
                if let Some((other, _)) =
                    self.lock.batteries.iter().find(|(_, it)| it.files.contains_key(name))
                {
                    return Err(refusal(format!("`{}` and `{other}` both have a file {name}", battery.id)));
                }
                let sum = checksum_of_lines(text);
                self.check_expendable(name, [Some(&sum), old.remove(name).as_ref()])?;
                new.insert(name.to_owned(), sum);
                written.push((name, text));
            }
            obsolete.extend(old);
            self.lock
                .batteries
                .insert(battery.id.clone(), Locked { files: new, version: battery.version.clone() });
        }
        self.save(&written, &obsolete)
    }

    fn remove(&mut self, ids: &[String]) -> Result<()> {
        let mut obsolete = Vec::new();
        for id in ids {
            let gone = self.lock.batteries.extract_if(.., |own, _| is_same_id(own, id)).next();
            obsolete.extend(gone.ok_or_else(|| refusal(format!("`{id}` is not vendored here")))?.1.files);
        }
        self.save(&[], &obsolete)
    }

    fn save(&self, written: &[(&str, &str)], obsolete: &[(String, String)]) -> Result<()> {
        obsolete.iter().try_for_each(|(name, sum)| self.check_expendable(name, [Some(sum), None]))?;
        if !self.text(LOADER).is_some_and(|text| text.starts_with(HEADING.trim_end())) {
            self.check_expendable(LOADER, [None, None])?;
        }
        let delete = |name: &str| {
            let path = self.folder.join(name);
            if path.exists() {
                fs::remove_file(&path).map_err(|cause| unwritable(&path, cause))
            } else {
                Ok(())
            }
        };
        obsolete.iter().try_for_each(|(name, _)| delete(name))?;
        written.iter().try_for_each(|(name, text)| write_file(&self.folder.join(name), text))?;
        if self.lock.batteries.is_empty() {
            return [LOADER, LOCKFILE].into_iter().try_for_each(delete);
        }
        // Core declares what the others share, so it comes first.
        let mut batteries = Vec::from_iter(&self.lock.batteries);
        batteries.sort_by_key(|(id, _)| *id != "core");
        let names = batteries.into_iter().flat_map(|(_, locked)| locked.files.keys());
        let loads: String =
            names.map(|name| format!(":- ensure_loaded({}).\n", cells_syntax::Term::atom(name))).collect();
        write_file(&self.folder.join(LOADER), format!("{HEADING}{loads}"))?;
        write_file(&self.folder.join(LOCKFILE), format!("{:#}\n", serde_json::json!(self.lock)))
    }
}
