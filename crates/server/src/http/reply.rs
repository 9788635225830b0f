//! JSON in and out, and the status of each error.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use cells_platform::{Budget, Code, Error, Result, failure};
use serde::Serialize;
use serde_json::{Value, json};

use super::app::SMALL;
use super::observe::log;

pub type Reply = Result<Response, Failure>;

/// An error, as a response.
pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = json(&failure(&self.0, Budget::UNLIMITED));
        *response.status_mut() = status(self.0.code);
        response.extensions_mut().insert(self.0.code);
        let headers = response.headers_mut();
        if self.0.code == Code::Unauthorized {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(seconds) = self.0.details.get("retry_after").and_then(Value::as_u64) {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        response
    }
}

pub fn json(value: &impl Serialize) -> Response {
    json_text(cells_gateway::encode(value))
}

pub(super) fn json_text(text: Vec<u8>) -> Response {
    let mut response = Response::new(text.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// Reads a JSON body. An empty one is `{}`.
pub fn parse(body: &[u8]) -> Result<Value> {
    // Windows tools write a byte order mark, which RFC 8259 lets a reader ignore.
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let parsed = match body.len() {
        0 => Ok(json!({})),
        1..=SMALL => serde_json::from_slice(body),
        _ => tokio::task::block_in_place(|| serde_json::from_slice(body)),
    };
    parsed.map_err(|fault| {
        Error::new(Code::InvalidArgument, format!("the body is not valid JSON: {fault}"))
            .with("line", fault.line())
            .with("column", fault.column())
    })
}

fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        InvalidArgument | UnknownParameter | SyntaxError | InvalidClause | InvalidCursor | InvalidFile => {
            StatusCode::BAD_REQUEST
        }
        Unauthorized => StatusCode::UNAUTHORIZED,
        InsufficientCredits => StatusCode::PAYMENT_REQUIRED,
        Forbidden => StatusCode::FORBIDDEN,
        UnknownTool | UnknownCell | NotFound => StatusCode::NOT_FOUND,
        Conflict | IntegrityViolation => StatusCode::CONFLICT,
        HistoryExpired => StatusCode::GONE,
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        ContractBroken => StatusCode::INTERNAL_SERVER_ERROR,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        RateLimited => StatusCode::TOO_MANY_REQUESTS,
        ToolFailed | OutcomeUnknown => StatusCode::BAD_GATEWAY,
        Timeout => StatusCode::GATEWAY_TIMEOUT,
        Unavailable | Cancelled | Store("store_unavailable" | "store_moved") => {
            StatusCode::SERVICE_UNAVAILABLE
        }
        _ if is_ours(code) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

/// Whether the fault is the operator's to mend.
fn is_ours(code: Code) -> bool {
    match code {
        Code::Store(name) => name != "quota_exceeded",
        _ => matches!(code, Code::WorkerFailed | Code::StoreFailed | Code::InvalidSettings | Code::Io),
    }
}

/// Moves to the log a message that may name the server's files, database or policy.
pub(crate) fn discreet(error: Error) -> Error {
    if !is_ours(error.code) {
        return error;
    }
    log("fault", json!({"code": error.code, "cause": error.message}));
    let mut quiet = Error::new(error.code, "the server could not do this, and its log says why");
    if let Some(sent) = error.details.get("sent") {
        quiet = quiet.with("sent", sent.clone());
    }
    quiet
}
