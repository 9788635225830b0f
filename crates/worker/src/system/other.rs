//! A system with no confinement that we know how to use. [`kernel`] says so, and nothing else here has any effect.

use std::io;
use std::path::PathBuf;

use super::{Kernel, Role};

pub fn kernel() -> Kernel {
    Kernel { landlock: false, seccomp: false }
}

pub struct Files;

impl Files {
    pub fn new(_: Role, _: &[PathBuf], _: &[PathBuf]) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn enforce(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub struct Calls;

impl Calls {
    pub fn new(_: Role) -> Self {
        Self
    }

    pub fn enforce(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub fn name_process() {}

pub fn end_with_parent() -> io::Result<()> {
    Ok(())
}
