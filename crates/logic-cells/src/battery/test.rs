//! `cells battery test`: each file of `checks/`, in a scratch cell that has the battery, or in bare SWI-Prolog.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use cells_cell::batteries::system;
use cells_cell::{Caller, Cells, Engine, Merge, Query, Settings, Text};
use cells_platform::batteries::{Battery, folder};
use cells_platform::{Code, Error, Result, TextFile};
use cells_store::{Options, Store};
use clap::{Args, ValueEnum};

use super::vendor::{LOADER, Project};
use super::{Folders, Workshop, write_file};
use crate::output::{self, count};

const HARNESS: &str = include_str!("harness.pl");

#[derive(Args)]
pub struct Test {
    #[command(flatten)]
    folders: Folders,
    /// Where to run them
    #[arg(long, value_delimiter = ',', default_value = "iso")]
    on: Vec<Target>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// A cell on the built-in engine
    Iso,
    /// A cell on the full tier
    Full,
    /// Bare SWI-Prolog, vendored, and outside any sandbox
    Swipl,
}

struct Bench {
    workshop: Arc<Workshop>,
    cells: Cells,
    /// Last, so that it outlives the store.
    scratch: tempfile::TempDir,
}

impl Test {
    pub fn run(self) -> Result<bool> {
        let workshop = Arc::new(Workshop::open(&self.folders.folders)?);
        let scratch = tempfile::tempdir()
            .map_err(|cause| Error::new(Code::Io, format!("no scratch folder: {cause}")))?;
        let settings = Settings { batteries: workshop.clone(), awake: 1, ..Settings::default() };
        let bench = Bench {
            cells: Cells::new(Store::open(Options::new(scratch.path()))?, settings),
            workshop,
            scratch,
        };
        let (mut passed, mut failed, mut runs) = (0, 0, 0..);
        for (path, battery) in &bench.workshop.own {
            let checks = path.join("checks");
            let files = if checks.is_dir() { folder::prolog_files(&checks)? } else { Vec::new() };
            if files.is_empty() {
                output::line(format_args!(
                    "FAILED {}: there is no .pl file in {}",
                    battery.id,
                    checks.display()
                ))?;
                failed += 1;
            }
            for (file, target) in
                files.iter().flat_map(|file| self.on.iter().map(move |target| (file, *target)))
            {
                let name = runs.next().unwrap_or(0).to_string();
                let said = match target {
                    Target::Iso => bench.in_cell(&name, battery, file, Engine::Iso),
                    Target::Full => bench.in_cell(&name, battery, file, Engine::Full),
                    Target::Swipl => bench.in_swipl(&name, battery, file),
                };
                let said = said.unwrap_or_else(|error| error.to_string());
                let ran = said
                    .trim()
                    .strip_prefix("passed(")
                    .and_then(|rest| rest.strip_suffix(')')?.parse::<u64>().ok());
                passed += ran.unwrap_or(0);
                if ran.is_none() {
                    let on =
                        target.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default();
                    output::line(format_args!("FAILED {} on {on}:\n{}", file.display(), said.trim()))?;
                    failed += 1;
                }
            }
        }
        output::line(format_args!("{} passed, {} failed", count(passed, "check"), count(failed, "file")))?;
        Ok(failed == 0)
    }
}

impl Bench {
    /// What the harness writes.
    fn in_cell(&self, name: &str, battery: &Battery, checks: &Path, engine: Engine) -> Result<String> {
        if system::module(&battery.id).is_some_and(|built_in| built_in.files != battery.files) {
            return Err(Error::new(
                Code::Refused,
                format!("`{}` is a system module, and differs from this program's", battery.id),
            ));
        }
        let caller = Caller::default();
        let cell = self.cells.cell(&caller, name)?;
        cell.configure(engine)?;
        cell.install(std::slice::from_ref(&battery.id))?;
        let text =
            |name: String, text| Text { text, file: Some(name), merge: Merge::Append, ..Text::default() };
        let checks = TextFile::read(checks)?;
        cell.load(&[text("harness.pl".into(), HARNESS.into()), text(checks.name, checks.text)], &|_| ())?;
        Ok(cell.query(&Query::new("check_battery"))?.output)
    }

    /// The same, with any warning.
    fn in_swipl(&self, name: &str, battery: &Battery, checks: &Path) -> Result<String> {
        let folder = self.scratch.path().join(name);
        Project::open(&folder, false)?.add(&*self.workshop, std::slice::from_ref(&battery.id))?;
        let harness = self.scratch.path().join("harness.pl");
        write_file(&harness, HARNESS)?;
        let files: [PathBuf; 3] = [folder.join(LOADER), harness, checks.into()];
        let mut swipl = Command::new("swipl");
        let done =
            swipl.args(["-q", "-g", "check_battery", "-t", "halt"]).args(files).stdin(Stdio::null()).output();
        let done = done.map_err(|cause| Error::new(Code::Io, format!("cannot run swipl: {cause}")))?;
        Ok(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into())
    }
}
