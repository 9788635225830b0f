//! Where the state lives, and what `cells.toml` there says.

pub mod server;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cells_gateway::{Budget, Code, Error, PolicyFile, Quota, Result, UpstreamSettings};
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::files::{TextFile, place_in};

/// `CELLS_HOME`, or by default a folder in the platform's data directory.
pub fn home() -> Result<PathBuf> {
    match std::env::var_os("CELLS_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Ok(home.into()),
        None => dirs::data_dir().map(|data| data.join("logic-cells")).ok_or_else(|| {
            Error::new(Code::InvalidSettings, "this account has no data directory").hint("set CELLS_HOME")
        }),
    }
}

/// The table of settings. `docs/settings.md` is generated from its comments and defaults.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub limits: Limits,
    pub storage: Storage,
    pub workers: Workers,
    pub full: cells_cell::FullTier,
    pub quota: Quota,
    pub credits: Credits,
    pub mcp: Mcp,
    pub server: server::Server,
    pub search: crate::language::SearchSettings,
    /// Search by meaning, with an OpenAI-compatible endpoint in place of a local model. It is sent every cell's facts.
    pub embeddings: Option<crate::language::EndpointSettings>,
    /// The OpenAI-compatible endpoint that translates statements, questions and rules.
    pub language: Option<crate::language::EndpointSettings>,
    pub registry: BTreeMap<String, crate::batteries::RegistrySettings>,
    pub upstream: BTreeMap<String, UpstreamSettings>,
}

/// Whether calls are paid for.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Credits {
    /// Whether every caller spends a granted balance.
    pub metered: bool,
}

/// What each cell, and the log of the whole store, may keep.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    /// The size of one cell's clauses.
    pub quota_mib: NonZeroU32,
    /// The age of one cell's history.
    pub history_seconds: Seconds,
    /// The size of one cell's history.
    pub history_mib: NonZeroU32,
    /// The age of query certificates and audit entries.
    pub log_seconds: Seconds,
    /// The size of all query certificates and audit entries.
    pub log_mib: NonZeroU32,
}

impl Default for Storage {
    fn default() -> Self {
        let cells_store::Options { quota, history, log, .. } = cells_store::Options::new("");
        Self {
            quota_mib: in_units(quota, MIB),
            history_seconds: Seconds(history.age),
            history_mib: in_units(history.bytes, MIB),
            log_seconds: Seconds(log.age),
            log_mib: in_units(log.bytes, MIB),
        }
    }
}

/// What one query may spend.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Its time. `--max-seconds` overrides it.
    pub seconds: Seconds,
    /// Its calls, exits and retries. `--max-steps` overrides it.
    pub steps: NonZeroU64,
    /// What the proof adds to its worker, and its answers. `--max-memory` overrides it.
    pub memory_mib: NonZeroU32,
    /// The answers in one reply. Past that, the reply is incomplete and has a cursor.
    pub answers: NonZeroUsize,
    /// What `write/1` and `format/2` print.
    pub output_kib: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let usual = cells_cell::Settings::default().limits;
        Self {
            seconds: Seconds(usual.time),
            steps: NonZeroU64::new(usual.steps).expect("not zero"),
            memory_mib: in_units(usual.memory as u64, MIB),
            answers: NonZeroUsize::new(usual.answers).expect("not zero"),
            output_kib: in_units(usual.output as u64, KIB),
        }
    }
}

/// A cell that is in use is awake, in a process of its own.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Workers {
    /// How long it stays awake with nothing to do.
    pub idle_seconds: Seconds,
    /// How many may be awake. The one idle longest sleeps first.
    pub awake: NonZeroUsize,
    /// For a program that embeds this library and does not serve as its own worker.
    #[serde(skip)]
    pub program: Option<PathBuf>,
}

impl Default for Workers {
    fn default() -> Self {
        let cells_cell::Settings { idle, awake, worker_program: program, .. } = Default::default();
        Self { idle_seconds: Seconds(idle), awake: NonZeroUsize::new(awake).expect("not zero"), program }
    }
}

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

fn in_units(bytes: u64, unit: u64) -> NonZeroU32 {
    NonZeroU32::new((bytes / unit) as u32).expect("no default is less than its unit")
}

fn in_bytes(count: NonZeroU32, unit: u64) -> u64 {
    u64::from(count.get()) * unit
}

/// What agents are offered over MCP.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mcp {
    /// The most that one reply takes.
    #[serde(deserialize_with = "token_budget")]
    pub token_budget: usize,
    /// Tools to list beside the everyday ones: names, families, or `"all"`.
    pub tools: Vec<String>,
}

impl Default for Mcp {
    fn default() -> Self {
        Self { token_budget: 8000, tools: Vec::new() }
    }
}

fn token_budget<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<usize, D::Error> {
    let too_small = || D::Error::custom(format!("the token budget must be at least {}", Budget::LEAST));
    Some(usize::deserialize(input)?).filter(|&tokens| tokens >= Budget::LEAST).ok_or_else(too_small)
}

/// A span of time that is more than none, and that a clock can add.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "f64", into = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> std::result::Result<Self, Self::Error> {
        let in_range = seconds > 0.0 && seconds <= 1e9;
        in_range
            .then(|| Self(Duration::from_secs_f64(seconds)))
            .ok_or("seconds must be above 0 and at most 1e9")
    }
}

impl From<Seconds> for f64 {
    fn from(seconds: Seconds) -> Self {
        seconds.0.as_secs_f64()
    }
}

impl std::str::FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        text.parse::<f64>().map_err(|_| "expected a number of seconds")?.try_into()
    }
}

impl Settings {
    /// The settings in `home`, or the defaults if it has no `cells.toml`.
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join("cells.toml");
        if matches!(path.try_exists(), Ok(false)) || !home.is_dir() {
            return Ok(Self::default());
        }
        let file = TextFile::read(&path)?;
        toml::from_str(&file.text).map_err(|fault| {
            let place = place_in(&file.name, &file.text, fault.span().map_or(0, |span| span.start));
            Error::new(Code::InvalidSettings, cells_gateway::arguments::plainly(fault.message())).at(place)
        })
    }

    /// With the policy in `home`, if it has one.
    pub(crate) fn for_gateway(&self, home: &Path) -> Result<cells_gateway::Settings> {
        let path = home.join("policy.cedar");
        // A link that leads nowhere is an error, and not the absence of a policy.
        let file = path.symlink_metadata().is_ok().then(|| TextFile::read(&path)).transpose()?;
        Ok(cells_gateway::Settings {
            policy: file.map(|file| PolicyFile { name: file.name, text: file.text }),
            metered: self.credits.metered,
            quota: self.quota,
            upstream: self.upstream.clone(),
        })
    }

    pub(crate) fn for_store(&self, home: &Path) -> cells_store::Options {
        let mut options = cells_store::Options::from_env(home);
        let Storage { quota_mib, history_seconds, history_mib, log_seconds, log_mib } = self.storage;
        options.quota = in_bytes(quota_mib, MIB);
        (options.history.bytes, options.history.age) = (in_bytes(history_mib, MIB), history_seconds.0);
        (options.log.bytes, options.log.age) = (in_bytes(log_mib, MIB), log_seconds.0);
        options
    }

    pub(crate) fn for_cells(&self) -> cells_cell::Settings {
        let (mut settings, limits) = (cells_cell::Settings::default(), &self.limits);
        let bytes = |count, unit| usize::try_from(in_bytes(count, unit)).unwrap_or(usize::MAX);
        settings.limits.steps = limits.steps.get();
        settings.limits.time = limits.seconds.0;
        settings.limits.memory = bytes(limits.memory_mib, MIB);
        settings.limits.answers = limits.answers.get();
        settings.limits.output = bytes(limits.output_kib, KIB);
        settings.idle = self.workers.idle_seconds.0;
        settings.awake = self.workers.awake.get();
        settings.viewer_url = format!("{}/certificates/", self.server.url());
        settings.full = self.full.or_environment();
        settings.worker_program.clone_from(&self.workers.program);
        settings
    }
}
