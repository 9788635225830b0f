//! The SWI-Prolog that is installed here, if one is.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::system::{self, KERNEL};

const OLDEST: u32 = 90_004;

#[derive(Clone, Debug)]
pub struct Swipl {
    program: PathBuf,
    home: PathBuf,
}

/// Why there is no full tier.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Missing {
    #[error("SWI-Prolog was not found: `{}` does not run as it", .0.display())]
    NotFound(PathBuf),
    #[error("the SWI-Prolog at {} is older than 9.0.4", .0.display())]
    TooOld(PathBuf),
    #[error("this system has no Landlock and seccomp to confine SWI-Prolog with")]
    Unconfined,
}

impl Missing {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Unconfined => {
                "to rely on the allow-list alone, set `unconfined = true` under [full] in cells.toml"
            }
            _ => {
                "install SWI-Prolog 9 (`apt install swi-prolog-nox`, `brew install swi-prolog` or `conda install -c \
                 conda-forge swi-prolog`), and put `swipl` on the PATH or set `swipl` under [full] in cells.toml"
            }
        }
    }
}

impl Swipl {
    /// Finds `program`, by default `swipl` on the PATH.
    pub fn find(program: Option<&Path>, allow_unconfined: bool) -> Result<Self, Missing> {
        let named = program.unwrap_or(Path::new("swipl"));
        let (found, version) = Self::ask(named).ok_or_else(|| Missing::NotFound(named.into()))?;
        match version {
            ..OLDEST => Err(Missing::TooOld(found.program)),
            _ if allow_unconfined || KERNEL.landlock && KERNEL.seccomp => Ok(found),
            _ => Err(Missing::Unconfined),
        }
    }

    /// Asks the program itself, since what was named may be a link or a script.
    fn ask(named: &Path) -> Option<(Self, u32)> {
        let goal = "forall((F=executable;F=home;F=version),(current_prolog_flag(F,V),writeln(V)))";
        let mut command = Command::new(named);
        command.args(["-q", "-f", "none", "--no-packs", "-g", goal, "-t", "halt"]).stdin(Stdio::null());
        let said = String::from_utf8(command.output().ok()?.stdout).ok()?;
        let mut lines = said.lines();
        let mut path = || Path::new(lines.next()?).canonicalize().ok();
        Some((Self { program: path()?, home: path()? }, lines.next()?.parse().ok()?))
    }

    /// A command that runs it under all the confinement of the operating system, with no script yet.
    pub fn confined(&self) -> io::Result<Command> {
        let system = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"];
        // A packaged copy has its shared libraries beside its home.
        let beside = self.home.parent().filter(|folder| folder.ends_with("lib") || folder.ends_with("lib64"));
        let readable = system.map(Path::new).into_iter().chain([&*self.home]).chain(beside);
        let mut command =
            system::confined_command(&self.program, &Vec::from_iter(readable.map(PathBuf::from)))?;
        let mut home = OsString::from("--home=");
        home.push(&self.home);
        command.arg(home).args([
            "-q",
            "-f",
            "none",
            "--no-packs",
            "--no-tty",
            "--no-debug",
            "--threads=false",
        ]);
        Ok(command)
    }

    /// The arguments that tell a worker of it.
    pub(crate) fn arguments(&self) -> [OsString; 2] {
        [self.program.clone().into(), self.home.clone().into()]
    }

    pub(crate) fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        Some(Self { program: arguments.next()?.into(), home: arguments.next()?.into() })
    }
}
