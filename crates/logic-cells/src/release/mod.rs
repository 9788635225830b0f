//! `cells test`, `promote`, `rollback`, `release` and `verify`.

mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cells_platform::release::{Export, List, Promote, Protect, Rollback, Termination, Test};
use cells_platform::release::{verify_artifact, verify_offline};
use cells_platform::tools::logic::{ExpectedRevision, Namespace};
use cells_platform::{Code, Error, Result, TextFile, require_distinct_keys};
use clap::{Args, Subcommand};
use report::{write_promotion, write_protection, write_releases, write_rollback, write_tests, write_verdict};
use serde_json::{Map, Value, json};

use crate::args::{self, Format, LimitOptions};
use crate::commands::Session;
use crate::{NO_ANSWER, output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run a cell's tests, and show which rules none reached. The status is 1 if any fails
    Test {
        namespace: String,
        /// Tests or rules to try as if they were loaded. Nothing is stored
        files: Vec<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Replace a live cell's rules with a development cell's, if every check passes. Its facts stay
    Promote {
        /// The development cell
        namespace: String,
        #[command(flatten)]
        target: Target,
    },
    /// Put back the rules that a cell had before its latest release
    Rollback {
        namespace: String,
        #[command(flatten)]
        write: args::Write,
    },
    /// List, export and deploy releases, or protect a cell's rules
    #[command(subcommand)]
    Release(Release),
    /// Verify a release's artifact or a certificate offline, with no store
    Verify {
        /// What `cells release export` or `cells call certs.get` printed
        file: PathBuf,
        /// What `cells certs keys` printed
        #[arg(long, value_name = "FILE")]
        keys: PathBuf,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Subcommand)]
pub enum Release {
    /// List a cell's releases
    List {
        namespace: String,
        #[command(flatten)]
        format: Format,
    },
    /// Print a release's signed artifact
    Export {
        namespace: String,
        /// Its number. By default, the current one
        release: Option<u64>,
    },
    /// Verify an artifact, and promote its rules into a cell
    Deploy {
        artifact: PathBuf,
        #[command(flatten)]
        target: Target,
        /// The signer's public keys. By default, this home's
        #[arg(long, value_name = "FILE")]
        keys: Option<PathBuf>,
    },
    /// Make a cell accept rule changes only by promotion
    Protect {
        namespace: String,
        #[command(flatten)]
        classes: Classes,
        /// Lift the protection
        #[arg(long, conflicts_with = "termination")]
        off: bool,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Args)]
pub struct Target {
    /// The live cell
    into: String,
    /// Show which answers to this goal flip
    #[arg(long, value_name = "GOAL")]
    goal: Vec<String>,
    /// Show the diff, the flips and the checks, and change nothing. The status is 1 if a check fails
    #[arg(long)]
    dry_run: bool,
    /// Promote only if the change is still the one that the dry run with this digest showed
    #[arg(long)]
    digest: Option<String>,
    /// Let one of the live cell's tests go
    #[arg(long, value_name = "TEST")]
    retire: Vec<String>,
    #[command(flatten)]
    classes: Classes,
    #[command(flatten)]
    write: args::Write,
}

impl From<Target> for Promote {
    fn from(Target { into, goal: goals, dry_run, digest, retire, classes, write }: Target) -> Self {
        let (termination, expected_revision) = (classes.into(), ExpectedRevision(write.expected_revision));
        let operators = Self { is_operator: true, ..Self::default() };
        Self { into, goals, dry_run, digest, retire, termination, expected_revision, ..operators }
    }
}

#[derive(Args)]
pub struct Classes {
    /// The termination classes that rules may have. By default, all but unbounded
    #[arg(long, value_delimiter = ',', value_parser = ["datalog", "well_founded", "generator", "unbounded"])]
    termination: Option<Vec<String>>,
}

impl From<Classes> for Termination {
    fn from(classes: Classes) -> Self {
        serde_json::from_value(json!(classes.termination)).unwrap_or_default()
    }
}

impl Command {
    pub fn prints_json(&self) -> bool {
        match self {
            Self::Test { format, .. }
            | Self::Verify { format, .. }
            | Self::Rollback { write: args::Write { format, .. }, .. }
            | Self::Release(Release::List { format, .. } | Release::Protect { format, .. }) => format.json,
            Self::Promote { target, .. } | Self::Release(Release::Deploy { target, .. }) => {
                target.write.format.json
            }
            Self::Release(Release::Export { .. }) => false,
        }
    }

    pub fn run(self) -> Result<ExitCode> {
        let (json, session) = (self.prints_json(), || Session::open(LimitOptions::default()));
        let (reply, print): (Result<Value>, Print) = match self {
            Self::Test { namespace, files, .. } => {
                let report = session()?.run(Test { namespace: Namespace(namespace), files, prolog: None })?;
                (Ok(json!(report)), write_tests)
            }
            Self::Promote { namespace, target } => {
                (session()?.run(Promote { namespace: Some(namespace), ..target.into() }), write_promotion)
            }
            Self::Release(Release::Deploy { artifact, keys, target }) => {
                let (artifact, keys) =
                    (Some(read_object(&artifact)?), keys.as_deref().map(read_object).transpose()?);
                (session()?.run(Promote { artifact, keys, ..target.into() }), write_promotion)
            }
            Self::Rollback { namespace, write } => {
                let (namespace, expected_revision) =
                    (Namespace(namespace), ExpectedRevision(write.expected_revision));
                (session()?.run(Rollback { namespace, expected_revision, is_operator: true }), write_rollback)
            }
            Self::Release(Release::List { namespace, .. }) => {
                (session()?.run(List { namespace: Namespace(namespace) }), write_releases)
            }
            Self::Release(Release::Export { namespace, release }) => {
                let artifact = session()?.run(Export { namespace: Namespace(namespace), release })?;
                (Ok(artifact), |out, artifact| writeln!(out, "{artifact:#}"))
            }
            Self::Release(Release::Protect { namespace, classes, off, .. }) => {
                let (namespace, termination) = (Namespace(namespace), classes.into());
                (
                    session()?.run(Protect { namespace, termination, is_operator: true, lift: off }),
                    write_protection,
                )
            }
            Self::Verify { file, keys, .. } => (verify(&file, &keys), write_verdict),
        };
        let reply = reply.inspect_err(|error| {
            // A refused promotion shows its diff and its evidence too, and is an error whether or not that prints.
            if !json && error.details.contains_key("diff") {
                drop(output::print(|out| write_promotion(out, &error.details.clone().into())));
            }
        })?;
        if json { output::json(&reply) } else { output::print(|out| print(out, &reply)) }?;
        let failed =
            reply["failed"].as_u64().is_some_and(|cases| cases > 0) || reply["evidence"]["passed"] == false;
        Ok(if failed { NO_ANSWER.into() } else { ExitCode::SUCCESS })
    }
}

type Print = fn(&mut dyn Write, &Value) -> io::Result<()>;

fn read_object(path: &Path) -> Result<Map<String, Value>> {
    let file = TextFile::read(path)?;
    require_distinct_keys(&file.text)
        .and_then(|()| serde_json::from_str(&file.text))
        .map_err(|cause| Error::new(Code::InvalidFile, format!("{} is no JSON object: {cause}", file.name)))
}

fn verify(file: &Path, keys: &Path) -> Result<Value> {
    let (signed, keys) = (Value::from(read_object(file)?), read_object(keys)?.into());
    if signed["kind"] == "release" {
        let content = verify_artifact(&signed, &keys)?;
        let mut verdict = json!({"valid": true, "kind": "release"});
        ["namespace", "release", "revision", "time", "evidence"]
            .iter()
            .for_each(|&name| verdict[name] = content[name].clone());
        return Ok(verdict);
    }
    let claims = verify_offline(&signed, &keys)?;
    Ok(json!({"valid": true, "kind": claims["kind"], "claims": claims, "content": signed["content"]}))
}
