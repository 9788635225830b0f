//! Where the state lives, and what `cells.toml` there says.

pub mod server;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cells_gateway::{Budget, Code, Error, PolicyFile, Quota, Result, UpstreamSettings};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub limits: Limits,
    pub workers: Workers,
    pub full: cells_cell::FullTier,
    pub mcp: Mcp,
    pub server: server::Server,
    pub storage: Storage,
    pub credits: Credits,
    pub quota: Quota,
    pub search: crate::language::SearchSettings,
    pub embeddings: Option<crate::language::EndpointSettings>,
    pub language: Option<crate::language::EndpointSettings>,
    pub registry: BTreeMap<String, crate::batteries::RegistrySettings>,
    pub upstream: BTreeMap<String, UpstreamSettings>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Credits {
    /// Whether every caller spends a granted balance.
    pub metered: bool,
}

/// What each cell, and the log of the whole store, may keep. What is not set keeps its default.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    /// Of clauses.
    pub quota_mib: Option<NonZeroU32>,
    pub history_seconds: Option<Seconds>,
    pub history_mib: Option<NonZeroU32>,
    pub log_seconds: Option<Seconds>,
    pub log_mib: Option<NonZeroU32>,
}

/// What one query may spend. What is not set keeps its default.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub steps: Option<NonZeroU64>,
    pub seconds: Option<Seconds>,
    pub memory_mib: Option<NonZeroU32>,
    pub answers: Option<NonZeroUsize>,
    pub output_kib: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workers {
    pub idle_seconds: Option<Seconds>,
    pub awake: Option<NonZeroUsize>,
    /// For a program that embeds this library and does not serve as its own worker.
    #[serde(skip)]
    pub program: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mcp {
    /// The most that one reply takes.
    #[serde(deserialize_with = "token_budget")]
    pub token_budget: usize,
    /// Tools to list beside the everyday ones: names, families, or `all`.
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
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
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
        let bytes = |mib: NonZeroU32| u64::from(mib.get()) << 20;
        options.quota = self.storage.quota_mib.map_or(options.quota, bytes);
        options.history.bytes = self.storage.history_mib.map_or(options.history.bytes, bytes);
        options.history.age = self.storage.history_seconds.map_or(options.history.age, |seconds| seconds.0);
        options.log.bytes = self.storage.log_mib.map_or(options.log.bytes, bytes);
        options.log.age = self.storage.log_seconds.map_or(options.log.age, |seconds| seconds.0);
        options
    }

    pub(crate) fn for_cells(&self) -> cells_cell::Settings {
        let default = cells_cell::Settings::default();
        let (limits, usual) = (&self.limits, default.limits);
        let bytes =
            |units: Option<NonZeroU32>, size: usize| units.map(|n| (n.get() as usize).saturating_mul(size));
        let mut settings = default;
        settings.limits.steps = limits.steps.map_or(usual.steps, NonZeroU64::get);
        settings.limits.time = limits.seconds.map_or(usual.time, |seconds| seconds.0);
        settings.limits.memory = bytes(limits.memory_mib, 1 << 20).unwrap_or(usual.memory);
        settings.limits.answers = limits.answers.map_or(usual.answers, NonZeroUsize::get);
        settings.limits.output = bytes(limits.output_kib, 1 << 10).unwrap_or(usual.output);
        settings.idle = self.workers.idle_seconds.map_or(settings.idle, |seconds| seconds.0);
        settings.awake = self.workers.awake.map_or(settings.awake, NonZeroUsize::get);
        settings.viewer_url = format!("{}/certificates/", self.server.url());
        settings.full = self.full.or_environment();
        settings.worker_program.clone_from(&self.workers.program);
        settings
    }
}
