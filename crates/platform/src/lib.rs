//! Logic Cells as a library: every tool, behind one gateway.
//!
//! Call [`serve_if_worker`] first in `main`, since a cell's worker is your own program started again. Then open a
//! [`Platform`], and call tools as a [`Caller`]: by name with JSON, through [`Platform::call`], or with a struct from
//! [`tools`], through [`Platform::run`]. A failure is an [`Error`] with a stable [`Code`]. Calls block, so an async
//! program makes them, and drops the platform, on a blocking thread. `examples/embedded.rs` is a whole program.
//!
//! The feature `cedar` adds policy files, and `postgres` the PostgreSQL store.
//!
//! ```no_run
//! use cells_platform::{Budget, Caller, Platform, Settings};
//! use serde_json::json;
//!
//! cells_platform::serve_if_worker();
//! let home = cells_platform::home()?;
//! let platform = Platform::open(&home, &Settings::read(&home)?)?;
//! let call = |tool, arguments| platform.call(&Caller::default(), Budget::UNLIMITED, tool, arguments);
//! call("logic.assert", json!({"facts": ["likes(ada, logic)"]}))?;
//! assert_eq!(call("logic.query", json!({"prolog": "likes(ada, X)"}))?["results"], json!([{"X": "logic"}]));
//! # Ok::<(), cells_platform::Error>(())
//! ```

pub mod batteries;
mod definition;
mod files;
mod input;
pub mod json;
pub mod keys;
pub mod language;
pub mod live;
pub mod operations;
mod owner;
mod proofs;
pub mod reactor;
pub mod release;
pub mod runs;
pub mod settings;
mod spellings;
mod together;
pub mod tools;
mod typed;

use std::path::Path;

use cells_cell::Cells;
pub use cells_cell::Difference;
pub use cells_cell::{Added, Answers, Committed, EarlyWorker, Place, Progress, Warning, serve_if_worker};
pub use cells_formats::{DateOrder, Options as ReadOptions, Type as ValueType, require_distinct_keys};
pub use cells_gateway::{
    About, AuditFilter, Budget, Caller, Cancel, Code, Effect, Error, Result, Rights, Tool, failure,
};
use cells_gateway::{Gateway, Table};
use cells_store::Store;
pub use files::TextFile;
pub use input::{FileFormat, Input, Preview};
use serde_json::Value;
pub use settings::{Settings, home};
pub use spellings::SPELLINGS;
pub use together::Read;

/// What tools work on.
pub struct Services {
    cells: Cells,
    batteries: std::sync::Arc<batteries::Registries>,
    language: language::Language,
}

/// A row of the table of tools: a tool's name, description and schema, and how to call it.
pub type Entry = cells_gateway::Entry<Services>;
type Call<'a> = cells_gateway::Call<'a, Services>;

/// An open store and its tools. Every call blocks, and any number of threads may call at once.
pub struct Platform(Gateway<Services>);

impl Platform {
    /// Opens the state in `home`, which is made on first use.
    pub fn open(home: &Path, settings: &Settings) -> Result<Self> {
        let store = Store::open(settings.for_store(home))?;
        let language = language::Language::new(home, store.clone(), settings)?;
        let batteries = std::sync::Arc::new(batteries::Registries::new(home, &settings.registry)?);
        let for_cells = cells_cell::Settings { batteries: batteries.clone(), ..settings.for_cells() };
        let cells = Cells::new(store.clone(), for_cells);
        let (state, tools) = (Services { batteries, language, cells }, tools::table());
        let table = Table { state, tools, respell: spellings::respell, dispatch: proofs::dispatch };
        Gateway::new(store, table, settings.for_gateway(home)?).map(Self)
    }

    /// The keys that sign certificates. They are public, so this is no call and costs nothing.
    pub fn public_keys(&self) -> Result<cells_cell::PublicKeys> {
        self.state().cells.public_keys()
    }

    /// Calls a tool by any of its names, with JSON in and out. Only here does `logic.watch` wait.
    pub fn call(&self, caller: &Caller, budget: Budget, name: &str, arguments: Value) -> Result<Value> {
        if !live::Watcher::is_named(self, name) {
            return self.0.call(caller, budget, name, arguments);
        }
        let mut reply = live::Watcher::new(self, caller, arguments)?.wait(self, caller, budget)?;
        budget.fit(&mut reply);
        Ok(reply)
    }

    /// Runs a tool on typed input, with no limit on the size of its reply.
    pub fn run<T: Tool<Services>>(&self, caller: &Caller, input: T) -> Result<T::Output> {
        self.pass(caller, Budget::UNLIMITED, input)
    }
}

impl std::ops::Deref for Platform {
    type Target = Gateway<Services>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
