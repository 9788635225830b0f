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
    /// What comes before a certificate's id in its `viewer_url`.
    pub viewer_url: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            idle: Duration::from_mins(5),
            awake: 1024,
            worker_program: None,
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
    pub rights: Rights,
    /// Whether calls spend a granted balance. They are counted either way.
    pub metered: bool,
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
            rights: Rights::default(),
            metered: false,
            cancel: Cancel::default(),
            gate: None,
        }
    }
}

/// What a caller may change, by any route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
