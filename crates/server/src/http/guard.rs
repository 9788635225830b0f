//! Keeps other sites' pages out: `Host` against DNS rebinding, and `Origin` with CORS for those that are let in.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cells_platform::{Code, Error, Result};

use super::{App, Failure};

pub(super) async fn guard(app: &App, request: Request, next: Next) -> Response {
    let foreign = match check(app, request.headers()) {
        Ok(foreign) => foreign,
        Err(refusal) => return Failure(refusal).into_response(),
    };
    let mut response = match foreign {
        Some(_) if request.method() == Method::OPTIONS => preflight(request.headers()),
        _ => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    if let Some(origin) = foreign {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
        headers.append(header::VARY, HeaderValue::from_static("Origin"));
    }
    response
}

/// Gives the origin of a request from another site that is allowed.
fn check(app: &App, headers: &HeaderMap) -> Result<Option<HeaderValue>> {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // No browser leaves `Host` out, and some health checks do.
    if headers.contains_key(header::HOST) && !host.parse().is_ok_and(|host| is_ours(app, &host)) {
        return Err(Error::new(Code::Forbidden, "this server does not answer to that Host")
            .hint("the operator sets `public_url` or `hosts`, under [server] in cells.toml"));
    }
    let Some(value) = headers.get(header::ORIGIN) else { return Ok(None) };
    let origin = value.to_str().unwrap_or_default();
    let is_allowed = |it: &String| it == "*" || it.trim_end_matches('/').eq_ignore_ascii_case(origin);
    if origin == app.url || origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host))
    {
        Ok(None)
    } else if app.settings.server.origins.iter().any(is_allowed) {
        Ok(Some(value.clone()))
    } else {
        Err(Error::new(Code::Forbidden, "pages of that Origin may not call this server")
            .hint("the operator adds it to `origins`, under [server] in cells.toml"))
    }
}

/// Rebinding needs a name that another controls, so any IP address is safe.
fn is_ours(app: &App, host: &Authority) -> bool {
    let name = host.host();
    let names = |it: &str| it.parse::<Authority>().is_ok_and(|it| it.host().eq_ignore_ascii_case(name));
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || name.eq_ignore_ascii_case("localhost")
        || app.url.split_once("://").is_some_and(|(_, public)| names(public))
        || app.settings.server.hosts.iter().any(|it| names(it))
}

fn preflight(asked: &HeaderMap) -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"),
        (header::ACCESS_CONTROL_MAX_AGE, "3600"),
    ];
    let mut response = (StatusCode::NO_CONTENT, allowed).into_response();
    if let Some(names) = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    response
}
