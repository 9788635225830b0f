//! What the operator sets, and who is calling.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct Settings {
    pub limits: Limits,
    /// How long a worker stays awake with nothing to do.
    pub idle: Duration,
    /// How many workers may be awake. The one idle longest sleeps first.
    pub awake: usize,
    /// A program whose `main` starts with [`crate::serve_if_worker`]. By default, the running one.
    pub worker_program: Option<PathBuf>,
    pub full: crate::FullTier,
    /// What comes before a certificate's id in its `viewer_url`.
    pub viewer_url: String,
    pub batteries: Arc<dyn crate::batteries::Registry>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            idle: Duration::from_mins(5),
            awake: 1024,
            worker_program: None,
            batteries: Arc::new(crate::batteries::Empty),
            full: crate::FullTier::default(),
            viewer_url: "http://127.0.0.1:7420/certificates/".into(),
        }
    }
}

/// What one query may spend.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub steps: u64,
    pub time: Duration,
    /// Bytes that the proof adds to its worker, and bytes of answers.
    pub memory: usize,
    /// Answers in one reply. Past it the reply is incomplete and has a cursor.
    pub answers: usize,
    /// Bytes of output.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 1_000_000_000,
            time: Duration::from_secs(10),
            memory: 1 << 30,
            answers: 1_000_000,
            output: 1 << 20,
        }
    }
}

/// Who makes a request, and what they may do.
#[derive(Clone, Debug)]
pub struct Caller {
    /// With `gateway`, the owner of the cells that are reached. Also the default source of a clause.
    pub user: String,
    pub gateway: String,
    /// The caller's name in policy and in the audit log.
    pub agent: String,
    /// The id of the key by which a remote caller came.
    pub key: Option<String>,
    pub rights: Rights,
    /// The cells and collections that may be reached, where a final `*` stands for any text. Empty is all.
    pub namespaces: Vec<String>,
    /// Whether calls spend a granted balance. They are counted either way.
    pub metered: bool,
    /// Which chain of triggers and schedules led to the request. It is 0 for a client's.
    pub lineage: u64,
    /// For a trigger, a schedule or a public endpoint: when the caller left it to run in their name.
    pub unattended_since: Option<cells_store::Time>,
    pub cancel: Cancel,
    /// The gateway sets it, in the caller that it gives to a tool.
    pub gate: Option<Arc<dyn crate::Gate>>,
}

impl Default for Caller {
    /// Whoever runs the program on their own machine.
    fn default() -> Self {
        Self {
            user: "local".into(),
            gateway: "local".into(),
            agent: "local".into(),
            key: None,
            rights: Rights::default(),
            namespaces: Vec::new(),
            metered: false,
            lineage: 0,
            unattended_since: None,
            cancel: Cancel::default(),
            gate: None,
        }
    }
}

impl Caller {
    /// Whether the name of a cell or a collection is among the caller's `namespaces`.
    pub fn reaches(&self, name: &str) -> bool {
        let fits =
            |pattern: &String| pattern.strip_suffix('*').map_or(pattern == name, |it| name.starts_with(it));
        self.namespaces.is_empty() || self.namespaces.iter().any(fits)
    }
}

/// What a caller may change, by any route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rights {
    Read,
    Facts,
    #[default]
    Rules,
}

/// Stops a request from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
