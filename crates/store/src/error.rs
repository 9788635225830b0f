//! What can go wrong, each with a stable code and a message that says what to do.

use std::io;
use std::path::{Path, PathBuf};

use crate::Revision;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing was written. Read the cell again and retry.
    #[error("another writer changed the cell first")]
    Conflict,
    #[error("that revision is no longer kept: the oldest is {oldest}")]
    HistoryExpired { oldest: Revision },
    #[error("that revision does not exist yet: the newest is {head}")]
    NoSuchRevision { head: Revision },
    #[error("the cell was dropped while it was in use")]
    Dropped,
    #[error("another writer changed the record first")]
    RecordChanged,
    #[error("the counter would fall below its floor")]
    Insufficient,
    #[error("the cell would hold {size} bytes of clauses, and its quota is {quota}")]
    Quota { size: u64, quota: u64 },
    #[error("a clause must be an atom or a compound term")]
    NotCallable,
    #[error("the store is encrypted and its key {} is missing: restore that file, or set CELLS_MASTER_KEY", .0.display())]
    MissingKey(PathBuf),
    #[error("the master key in {0} is not the one that this store was encrypted with")]
    WrongKey(String),
    #[error("{0}")]
    Setting(String),
    #[error("the store has format {found}, and this program knows only up to {known}: upgrade the program")]
    NewerFormat { found: i64, known: i64 },
    #[error(
        "the store has format {found}, and this program reads only {oldest} or later; nothing was changed. Run `cells \
         export` on each cell with the version that wrote it, and `cells load` the files into a new CELLS_HOME"
    )]
    OlderFormat { found: i64, oldest: i64 },
    #[error(
        "`cells migrate` has closed this store in favour of {0}: use that one, by setting or unsetting \
         CELLS_DATABASE_URL, or open this one again with `cells migrate --undo`"
    )]
    Moved(String),
    #[error("the store is damaged ({0}): restore it from a backup")]
    Damaged(String),
    #[error("cannot write to {}: make it writable, or set CELLS_HOME to a directory that is", .0.display())]
    ReadOnly(PathBuf),
    #[error("the disk that holds the store is full; nothing was written")]
    Full,
    #[error("the database stayed locked by another writer; nothing was written")]
    Busy,
    #[error("the database undid this write to end a deadlock with another; nothing was written")]
    Deadlock,
    #[error("the data is deleted, but a long read kept copies in the database's files: repeat the request")]
    NotScrubbed,
    #[error("cannot reach the database: {0}")]
    Unreachable(String),
    #[error("the database was lost during a commit, which may or may not have happened: {0}")]
    OutcomeUnknown(String),
    #[error("the store failed: {0}")]
    Failed(String),
}

impl Error {
    /// A stable name for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Conflict | Self::Dropped | Self::RecordChanged => "conflict",
            Self::HistoryExpired { .. } => "history_expired",
            Self::NoSuchRevision { .. } => "not_found",
            Self::Insufficient => "insufficient",
            Self::Quota { .. } => "quota_exceeded",
            Self::NotCallable => "invalid_clause",
            Self::MissingKey(_) => "missing_key",
            Self::WrongKey(_) => "wrong_key",
            Self::Setting(_) => "invalid_setting",
            Self::NewerFormat { .. } => "newer_format",
            Self::OlderFormat { .. } => "older_format",
            Self::Moved(_) => "store_moved",
            Self::Damaged(_) => "store_damaged",
            Self::ReadOnly(_) => "store_read_only",
            Self::Full => "disk_full",
            Self::Busy | Self::Deadlock | Self::NotScrubbed | Self::Unreachable(_) => "store_unavailable",
            Self::OutcomeUnknown(_) => "outcome_unknown",
            Self::Failed(_) => "store_failed",
        }
    }

    pub(crate) fn damaged(what: impl std::fmt::Display) -> Self {
        Self::Damaged(what.to_string())
    }

    /// For `map_err` on an operation that writes at `path`.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                Self::ReadOnly(path.into())
            }
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Failed(format!("{}: {error}", path.display())),
        }
    }

    /// Whether the whole transaction is lost, and not only the write that met this.
    pub(crate) fn ends_transaction(&self) -> bool {
        matches!(
            self,
            Self::Moved(_)
                | Self::ReadOnly(_)
                | Self::Full
                | Self::Busy
                | Self::Deadlock
                | Self::Unreachable(_)
                | Self::Failed(_)
        )
    }
}

impl From<postcard::Error> for Error {
    fn from(error: postcard::Error) -> Self {
        Self::damaged(error)
    }
}
