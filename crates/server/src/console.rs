//! The console's files, which the binary holds. They need no key: all that they show, they ask of the tools.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use cells_platform::{Code, Error};

use crate::http::{App, Reply};

/// Each file of `console/site`: its path, its entity tag and its bytes.
const FILES: &[(&str, &str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/console.rs"));

/// Nothing inline and nothing from outside. With no Trusted Types policy, no script can turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

pub fn routes() -> Router<App> {
    let page = get(async |headers: HeaderMap| file("index.html", &headers));
    Router::new().route("/", page.clone()).route("/certificates/{id}", page).route(
        "/console/{*path}",
        get(async |Path(path): Path<String>, headers: HeaderMap| file(&path, &headers)),
    )
}

fn file(path: &str, asked: &HeaderMap) -> Reply {
    let found = FILES.iter().find(|file| file.0 == path);
    let &(_, tag, bytes) = found.ok_or_else(|| Error::new(Code::NotFound, "the console has no such file"))?;
    let media_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, tag),
    ];
    Ok(match asked.get(header::IF_NONE_MATCH).is_some_and(|held| held == tag) {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, bytes).into_response(),
    })
}
