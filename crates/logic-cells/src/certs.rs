//! `cells certs`: the signing keys. Certificates themselves are reached through `cells call certs.…`.

use cells_platform::Result;
use cells_platform::tools::certs::{Keys, Rotate};
use clap::Subcommand;

use crate::commands::Session;
use crate::output;

#[derive(Subcommand)]
pub enum Certs {
    /// Print the public keys, as a JSON Web Key Set
    Keys,
    /// Sign with a new key from now on. Older certificates still verify
    Rotate,
}

pub fn run(session: &Session, command: &Certs) -> Result<()> {
    output::json(&match command {
        Certs::Keys => session.platform.run(&session.caller, Keys {})?,
        Certs::Rotate => session.platform.run(&session.caller, Rotate)?,
    })
}
