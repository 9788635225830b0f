//! The commands that choose a cell's engine.

use cells_platform::Result;
use cells_platform::tools::logic::{self, Engine, Namespace};
use clap::{Subcommand, ValueEnum};

use crate::commands::Session;
use crate::memory::{On, show};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Tiers {
    /// Choose the engine that runs a cell
    Configure {
        #[command(flatten)]
        on: On,
        #[arg(long)]
        engine: Choice,
    },
    /// Hold a cell to the built-in engine, for good
    Pin {
        #[command(flatten)]
        on: On,
    },
    /// Copy a cell into a new one
    Fork {
        #[command(flatten)]
        on: On,
        /// The new cell
        into: String,
        #[arg(long, default_value = "auto")]
        engine: Choice,
        /// Pin the new cell
        #[arg(long)]
        pin: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Choice {
    /// The built-in engine, until the cell's content needs more
    Auto,
    /// The built-in engine
    Iso,
    /// SWI-Prolog
    Full,
}

impl From<Choice> for Engine {
    fn from(choice: Choice) -> Self {
        match choice {
            Choice::Auto => Self::Auto,
            Choice::Iso => Self::Iso,
            Choice::Full => Self::Full,
        }
    }
}

impl Tiers {
    fn on(&self) -> &On {
        let (Self::Configure { on, .. } | Self::Pin { on } | Self::Fork { on, .. }) = self;
        on
    }

    pub fn prints_json(&self) -> bool {
        self.on().format.json
    }

    pub fn run(self, session: &Session) -> Result<()> {
        let On { namespace: name, format } = self.on();
        let namespace = Namespace(name.clone());
        let (name, placed) = match self {
            Self::Configure { engine, .. } => {
                let (engine, expected_revision) = (engine.into(), Default::default());
                (name, session.run(logic::Configure { namespace, engine, expected_revision })?)
            }
            Self::Pin { .. } => (name, session.run(logic::Pin { namespace, ..Default::default() })?),
            Self::Fork { ref into, engine, pin, .. } => {
                let fork = logic::Fork {
                    namespace,
                    into: into.clone(),
                    engine: engine.into(),
                    pin,
                    expected_revision: None,
                };
                (into, session.run(fork)?)
            }
        };
        show(*format, &placed, |out, placed| {
            let how = if placed.outcome.pinned { "is pinned to" } else { "runs on" };
            writeln!(out, "{name} {how} the {} engine", placed.outcome.engine)
        })
    }
}
