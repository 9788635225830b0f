//! The onramp, where an installation of a client gets a tenant of its own, and the exchange of a key for a token.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Mutex;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Path, Request, State};
use axum::http::{HeaderMap, header};
use axum::routing::post;
use cells_platform::{Code, Error, Result};
use cells_store::{Batch, Shelf};
use serde_json::{Value, json};

use super::access::bearer;
use super::app::SMALL;
use super::observe::log;
use super::tenants::{Pace, Table, refusal};
use super::{App, Reply, json, lock, parse};
use cells_platform::keys::{self, Grant, Key, Keys};

/// The gateway, and the agent, of every identity that the onramp gives.
pub(super) const GATEWAY: &str = "onramp";

const SESSION_SECONDS: i64 = 600;
const TOKEN_SECONDS: i64 = 3600;
const DAY_SECONDS: i64 = 86_400;
const HOUR: Duration = Duration::from_hours(1);

/// How fast new identities are being asked for: from each address, and in all.
#[derive(Default)]
pub(super) struct Arrivals(Mutex<(Table<IpAddr, Pace>, Pace)>);

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/onramp", post(begin))
        .route("/onramp/complete", post(complete))
        .route("/servers/{gateway}/oauth/token", post(token))
}

fn check_open(app: &App) -> Result<()> {
    let closed = || {
        Error::new(Code::Forbidden, "this server's onramp is off")
            .hint("ask its operator for a key, or start it with --onramp")
    };
    app.settings.server.onramp.enabled.then_some(()).ok_or_else(closed)
}

async fn begin(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
) -> Reply {
    check_open(&app)?;
    let address = address(&app, peer, request.headers());
    let body = parse(&app.body_within(request, SMALL).await?)?;
    admit(&app, address)?;
    let name = body["agent_name"].as_str().unwrap_or_default().chars().filter(|it| !it.is_control());
    let name: String = name.take(64).collect();
    // Nothing is stored until step 2: the token carries the identity's seed and its label.
    let stem = format!("session_{}_{}", hex::encode(cells_store::random::<16>()), hex::encode(name));
    let token = app.door.signer.seal(&stem, SESSION_SECONDS);
    Ok(json(&json!({"session_token": token, "expires_in": SESSION_SECONDS})))
}

/// The client's address. One customer has a whole IPv6 network.
fn address(app: &App, peer: SocketAddr, headers: &HeaderMap) -> IpAddr {
    let last =
        headers.get_all("x-forwarded-for").iter().next_back().filter(|_| app.settings.server.behind_proxy);
    let forwarded = last.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    match forwarded.unwrap_or(peer.ip()).to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

fn admit(app: &App, address: IpAddr) -> Result<()> {
    let (settings, (each, all)) = (app.settings.server.onramp, &mut *lock(&app.arrivals.0));
    let own = each.entry(address, Pace::default, Pace::is_rested).admit(settings.per_address, HOUR);
    own.and_then(|()| all.admit(settings.per_hour, HOUR))
        .map_err(|wait| refusal("too many new identities have been asked for".into(), wait))
}

async fn complete(State(app): State<App>, headers: HeaderMap) -> Reply {
    check_open(&app)?;
    let signer = &app.door.signer;
    let session =
        bearer(&headers).and_then(|token| signer.open(token)?.strip_prefix("session_")?.split_once('_'));
    let (seed, name) = session.ok_or_else(|| {
        Error::new(Code::Unauthorized, "the session token is wrong or expired").hint("POST /onramp gives one")
    })?;
    // The identity follows from the seed, so a client whose reply was lost can ask again.
    let id = *signer.derive(&format!("id:{seed}")).first_chunk().expect("a digest is longer than an id");
    let user = format!("agt_{}", hex::encode(id));
    let grant = Grant {
        user: user.clone(),
        gateway: GATEWAY.into(),
        agent: Some(GATEWAY.into()),
        metered: true,
        name: String::from_utf8_lossy(&hex::decode(name).unwrap_or_default()).into(),
        ..Grant::default()
    };
    let (key, secret) = Key::new(grant, &id, &signer.derive(&format!("secret:{seed}")));
    let shared = app.clone();
    app.blocking(move |platform| match Keys::of(platform).insert(&key) {
        Ok(()) | Err(cells_store::Error::RecordChanged) => renew(&shared, &key),
        Err(error) => Err(error.into()),
    })
    .await?;
    let url = |route| format!("{}/servers/{GATEWAY}/{route}", base(&app, &headers));
    Ok(json(&json!({
        "client_id": user, "client_secret": secret, "token_url": url("oauth/token"), "rpc_url": url("rpc"),
        "mcp_url": url("mcp"), "ws_url": url("ws").replacen("http", "ws", 1),
    })))
}

/// The public address, or else the one by which this client came.
fn base(app: &App, headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).filter(|_| app.settings.server.public_url.is_none());
    host.and_then(|host| host.to_str().ok()).map_or_else(|| app.url.clone(), |host| format!("http://{host}"))
}

/// Renews the allowance of a key from the onramp. A store that cannot be written still lets the key in.
pub(super) fn top_up(app: &App, key: &Key) {
    if key.grant.gateway == GATEWAY
        && key.grant.metered
        && let Err(error) = renew(app, key)
    {
        log("fault", json!({"code": error.code, "cause": error.message}));
    }
}

/// Fills a balance up to the allowance, once a day among all servers.
fn renew(app: &App, key: &Key) -> Result<()> {
    let (store, caller, day) = (app.platform.store(), key.caller(), keys::now() / DAY_SECONDS);
    let shelf = Shelf::new(&caller.user, &caller.gateway, "server.allowance");
    let last = store.get(&shelf, "day")?;
    if last.as_ref().is_some_and(|record| record.value.as_slice() >= day.to_be_bytes().as_slice()) {
        return Ok(());
    }
    let mut batch = Batch::default();
    batch.put_if(&shelf, "day", day.to_be_bytes(), None, last.map(|record| record.version));
    match store.apply(batch) {
        Err(cells_store::Error::RecordChanged) => return Ok(()),
        outcome => outcome?,
    }
    let lacking = i64::from(app.settings.server.onramp.credits) - app.platform.credits(&caller)?.balance;
    u32::try_from(lacking).map_or(Ok(()), |credits| app.platform.grant(&caller, credits).map(drop))
}

async fn token(State(app): State<App>, Path(gateway): Path<String>, request: Request) -> Reply {
    let body = app.body_within(request, SMALL).await?;
    // Clients send JSON under a form's media type, as curl does by default.
    let fields: Value = match body.trim_ascii_start().first() {
        Some(b'{') => parse(&body)?,
        _ => json!(serde_urlencoded::from_bytes::<HashMap<String, String>>(&body).unwrap_or_default()),
    };
    if fields["grant_type"] != "client_credentials" {
        return Err(Error::new(Code::InvalidArgument, "`grant_type` must be client_credentials").into());
    }
    let secret = fields["client_secret"].as_str().unwrap_or_default();
    let access = app.authenticate(secret).await?;
    // A token must not buy its own successor.
    let is_named = [&access.key.id, &access.caller.user].iter().any(|name| fields["client_id"] == **name);
    if !is_named || !access.key.is_opened_by(secret) {
        return Err(
            Error::new(Code::Unauthorized, "`client_secret` is not the key of that `client_id`").into()
        );
    }
    access.check_gateway(Some(&gateway))?;
    let token = app.door.signer.seal(&keys::token_stem(&access.key.id), TOKEN_SECONDS);
    Ok(json(&json!({"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_SECONDS})))
}
