//! The routes of served rules. Each request is a call of `reactor.call`.

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use cells_platform::reactor::{self, Invoke, Public};
use cells_platform::{Code, Error, Result, Tool};
use serde_json::{Map, Value, json};

use crate::http::{Access, App, Failure, Reply, json, parse};

/// The largest body that a caller with no key may send.
const PUBLIC_BODY: usize = 64 << 10;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/r/{slug}", get(keyed).post(keyed).put(keyed))
        .route("/r/{slug}/openapi.json", get(keyed_document))
        .route("/public/{token}/{slug}", get(public).post(public).put(public))
        .route("/public/{token}/{slug}/openapi.json", get(public_document))
}

/// What a request asks.
struct Asked {
    inputs: Map<String, Value>,
    is_form: bool,
    is_safe: bool,
    idempotency_key: Option<String>,
}

impl Asked {
    async fn read(app: &App, request: Request, limit: usize) -> Result<Self> {
        let is_safe = matches!(*request.method(), Method::GET | Method::HEAD);
        let idempotency_key = header_text(&request, "idempotency-key").filter(|_| !is_safe);
        let may_be_form = header_text(&request, "content-type")
            .is_some_and(|it| it.starts_with("application/x-www-form-urlencoded"));
        let query = request.uri().query().unwrap_or_default().to_owned();
        let body = if is_safe { Default::default() } else { app.body_within(request, limit).await? };
        // curl calls JSON a form unless it is told otherwise.
        let is_form = body.is_empty() || (may_be_form && !body.trim_ascii_start().starts_with(b"{"));
        let inputs = match is_form {
            true => fields(&[query.as_bytes(), b"&", &body].concat())?,
            false if !query.is_empty() => {
                return Err(invalid("give the inputs in the body or the query, not both"));
            }
            false => match parse(&body)? {
                Value::Object(inputs) => inputs,
                // Lua cannot tell an empty object from an empty array.
                Value::Array(items) if items.is_empty() => Map::new(),
                _ => return Err(invalid("the body must be a JSON object")),
            },
        };
        Ok(Self { inputs, is_form, is_safe, idempotency_key })
    }

    fn arguments(self, slug: &str, namespace: Option<&str>) -> Value {
        let mut arguments = json!({
            "slug": slug, "namespace": namespace, "form": self.is_form,
            "read_only": self.is_safe, "idempotency_key": self.idempotency_key,
        });
        arguments["inputs"] = self.inputs.into();
        arguments
    }
}

fn header_text(request: &Request, name: &str) -> Option<String> {
    request.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}

fn fields(form: &[u8]) -> Result<Map<String, Value>> {
    let pairs: Vec<(String, String)> =
        serde_urlencoded::from_bytes(form).map_err(|it| invalid(it.to_string()))?;
    let mut inputs = Map::new();
    for (name, text) in pairs {
        if inputs.insert(name.clone(), text.into()).is_some() {
            return Err(invalid(format!("`{name}` is given twice")).with("field", name));
        }
    }
    Ok(inputs)
}

fn respond(outcome: Result<Value>) -> Response {
    let needs_post = outcome.as_ref().is_err_and(|error| error.code == Code::MethodNotAllowed);
    let mut response = outcome.map(|reply| json(&reply)).map_err(Failure).into_response();
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if needs_post {
        response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST, PUT"));
    }
    response
}

async fn keyed(State(app): State<App>, access: Access, Path(slug): Path<String>, request: Request) -> Reply {
    let (asked, mut namespace) = (Asked::read(&app, request, app.body_limit()).await?, None);
    if asked.idempotency_key.is_some() {
        // A reply that is kept for its key must end with its cell.
        let slug = slug.clone();
        namespace = app
            .run(&access.caller, move |platform, caller| reactor::cell_of(platform, caller, &slug))
            .await?;
    }
    let arguments = asked.arguments(&slug, namespace.as_deref());
    Ok(respond(app.call(&access.caller, Invoke::ABOUT.name.into(), arguments).await))
}

async fn public(
    State(app): State<App>,
    Path((token, slug)): Path<(String, String)>,
    request: Request,
) -> Reply {
    let mut asked = Asked::read(&app, request, PUBLIC_BODY).await?;
    // The keys of strangers are kept apart from the owner's own.
    asked.idempotency_key = asked.idempotency_key.map(|key| format!("{token} {key}"));
    let admit = move |platform: &cells_platform::Platform| {
        let endpoint = Public::find(platform, &token, &slug)?;
        endpoint.admit(platform, &asked.inputs, reactor::Sent::new(asked.is_form, asked.is_safe))?;
        Ok((asked.arguments(&slug, Some(endpoint.namespace())), endpoint.owner))
    };
    let (arguments, owner) = app.blocking(admit).await?;
    Ok(respond(app.call(&owner, Invoke::ABOUT.name.into(), arguments).await.map_err(for_strangers)))
}

/// Leaves out all that an error could tell of the cell.
fn for_strangers(error: Error) -> Error {
    match error.code {
        Code::MethodNotAllowed | Code::RateLimited => error,
        code => Error::new(code, "the rule gave no answer, for a cause that only its owner may see"),
    }
}

async fn keyed_document(State(app): State<App>, access: Access, Path(slug): Path<String>) -> Reply {
    let url = app.url.clone();
    let write = move |platform: &_, caller: &_| reactor::document(platform, caller, &slug, &url);
    Ok(json(&app.run(&access.caller, write).await?))
}

async fn public_document(State(app): State<App>, Path((token, slug)): Path<(String, String)>) -> Reply {
    let url = app.url.clone();
    let write = move |platform: &_| Public::find(platform, &token, &slug)?.document(platform, &url);
    Ok(json(&app.blocking(write).await?))
}
