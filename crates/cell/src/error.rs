//! The one error of this crate: a stable code, a message, and where known a place and what to do next.

use cells_syntax::{SyntaxError, TermRef, error_message};
use cells_worker::Fault;
use serde::Serialize;
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to match on. The names are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    SyntaxError,
    /// A clause or a directive that reads well but cannot be stored.
    InvalidClause,
    UnknownTool,
    UnknownParameter,
    InvalidArgument,
    InvalidCursor,
    /// Admission or the run-time check refused a goal or a rule.
    Refused,
    UnknownPredicate,
    /// A battery and someone else would both define one predicate.
    PredicateClash,
    /// A Prolog exception that nothing caught. The detail `term` holds it.
    Exception,
    /// The detail `limit` names which.
    LimitExceeded,
    Cancelled,
    /// The caller may not make this change.
    Forbidden,
    /// The cell is not at the revision that the write needs.
    Conflict,
    /// The write would break a key or an integrity rule. The detail `violations` has the facts that clash.
    IntegrityViolation,
    HistoryExpired,
    NotFound,
    InsufficientCredits,
    /// A proof's call needs the cell whose proof waits for it.
    Reentrant,
    /// Proofs that call each other are nested past the limit.
    TooDeep,
    UnknownCell,
    /// An upstream tool could not be reached, so nothing was sent.
    Unavailable,
    /// An upstream tool answered with an error, or with what cannot be used.
    ToolFailed,
    /// Words need a model, and none is set.
    NoModel,
    Timeout,
    /// Nobody knows whether the call took effect.
    OutcomeUnknown,
    /// The full tier is needed, and SWI-Prolog is missing or cannot be confined.
    EngineUnavailable,
    WorkerFailed,
    StoreFailed,
    InvalidSettings,
    /// A table or a JSON file cannot be read as it is.
    InvalidFile,
    /// A file or a stream could not be read or written.
    Io,
    /// A server was given no good key.
    Unauthorized,
    /// Nothing was run. The detail `retry_after` is in seconds.
    RateLimited,
    /// A request is larger than a server takes.
    TooLarge,
    /// A served rule can reach an effect, and the request may only read.
    MethodNotAllowed,
    /// A served rule is gone, or gave what its modes do not allow.
    ContractBroken,
    /// One of the store's own codes, such as `disk_full` or `wrong_key`.
    #[serde(untagged, skip_deserializing)]
    Store(#[serde(skip_deserializing)] &'static str),
}

impl Code {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

/// A place in Prolog text. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    /// The file, or for an item of a list its name, such as `facts[2]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
    /// The text of that line.
    pub excerpt: String,
}

impl Place {
    /// The place of a byte in any text.
    pub fn at_offset(file: &str, text: &str, offset: usize) -> Option<Self> {
        let span = cells_syntax::Span::at(text, text.floor_char_boundary(offset));
        Some(Self::of(SyntaxError::new(text, span, "", String::new()), Some(file.into())))
    }

    pub fn of(error: SyntaxError, file: Option<String>) -> Self {
        Self { file, line: error.line, column: error.column, excerpt: error.excerpt }
    }
}

/// Serialises as the object under a failed reply's `error`.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Failure>);

/// The fields of an [`Error`].
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Every error of a text that has several. The fields above repeat the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Error>,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let (message, details) = (abridged(message.into()), Map::new());
        Self(Box::new(Failure { code, message, place: None, hint: None, errors: Vec::new(), details }))
    }

    /// The refusal of the value that a call gave for a parameter.
    pub fn bad_parameter(name: &str, message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message).with("parameter", name)
    }

    pub fn at(mut self, place: Option<Place>) -> Self {
        self.0.place = place;
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(abridged(hint.into()));
        self
    }

    pub fn with(mut self, name: &str, detail: impl Into<Value>) -> Self {
        self.0.details.insert(name.into(), detail.into());
        self
    }

    pub fn syntax(mut error: SyntaxError, file: Option<String>) -> Self {
        let readable = matches!(&*error.code, "invalid_clause" | "invalid_directive");
        let code = if readable { Code::InvalidClause } else { Code::SyntaxError };
        Self::new(code, std::mem::take(&mut error.message)).at(Some(Place::of(error, file)))
    }

    pub(crate) fn invalid_clause(error: TermRef<'_>) -> Self {
        Self::new(Code::InvalidClause, format!("invalid clause: {}", error_message(error)))
    }

    /// The first of these errors, listing them all if there are several.
    pub fn all(errors: Vec<Self>) -> Option<Self> {
        let mut first = errors.first()?.clone();
        if errors.len() > 1 {
            first.0.errors = errors;
        }
        Some(first)
    }
}

/// A message may quote input of any size. The cause stands at its start or its end.
fn abridged(text: String) -> String {
    const LONGEST_MESSAGE: usize = 8192;
    if text.len() <= LONGEST_MESSAGE {
        return text;
    }
    let kept = LONGEST_MESSAGE / 4;
    let (start, end) = (text.floor_char_boundary(kept), text.ceil_char_boundary(text.len() - kept));
    format!("{} … ({} bytes left out) … {}", &text[..start], end - start, &text[end..])
}

impl From<cells_store::Error> for Error {
    fn from(error: cells_store::Error) -> Self {
        let code = match error.code() {
            "conflict" => Code::Conflict,
            "history_expired" => Code::HistoryExpired,
            "not_found" => Code::NotFound,
            "invalid_clause" => Code::InvalidClause,
            "store_failed" => Code::StoreFailed,
            "outcome_unknown" => Code::OutcomeUnknown,
            "insufficient" => {
                return Self::new(Code::InsufficientCredits, "the balance does not cover this call");
            }
            other => Code::Store(other),
        };
        Self::new(code, error.to_string())
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Cancelled => Self::new(Code::Cancelled, fault.to_string()),
            _ => Self::new(Code::WorkerFailed, fault.to_string())
                .hint("nothing was changed, and the next request gets a new worker"),
        }
    }
}

impl std::ops::Deref for Error {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

/// Something that was accepted but is probably a mistake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Warning {
    /// `singleton`, `undefined_predicate`, `unbounded`, `ignored_directive` and the like.
    pub code: String,
    pub message: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Warning {
    pub fn of_table(message: String) -> Self {
        Self { code: "table".into(), message, place: None, hint: None }
    }
}
