//! One WebSocket: its requests run at the same time, and end with it.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use cells_platform::{Code, Error};
use serde_json::{Value, json};
use tokio::sync::mpsc::{Sender, channel};
use tokio::task::{self, JoinSet};
use tokio::time::{Instant, interval_at, timeout};
use tokio_util::sync::CancellationToken;

use super::access::bearer;
use super::tenants::refusal;
use super::{Access, App, Reply, parse, rpc};
use cells_platform::keys::TRUST;

const PROTOCOLS: [&str; 2] = ["cells.v1", "datagrout-jsonrpc.v1"];
/// The requests that one socket may have under way.
const MOST_RUNNING: usize = 256;
/// How often a socket is pinged, so that proxies keep it, and how long its client may refuse to read.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) async fn upgrade(
    State(app): State<App>,
    access: Access,
    gateway: Option<Path<String>>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Reply {
    access.check_gateway(gateway.as_deref())?;
    let upgrade = upgrade.map_err(|fault| Error::new(Code::InvalidArgument, fault.body_text()))?;
    let (turn, task) = (app.tenants.hold_open(&access.caller)?, app.tasks.token());
    let (key, limit) = (bearer(&headers).unwrap_or_default().to_owned(), app.body_limit());
    let upgrade = upgrade.protocols(PROTOCOLS).read_buffer_size(8 << 10);
    Ok(upgrade.max_message_size(limit).max_frame_size(limit).on_upgrade(async move |mut socket| {
        let _held = (turn, task);
        app.metrics.sockets.inc();
        let session =
            Session { app: app.clone(), access, key, running: JoinSet::new(), stops: HashMap::new() };
        if let Some((code, reason)) = session.serve(&mut socket).await {
            send(&mut socket, Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
        }
        app.metrics.sockets.dec();
    }))
}

async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    timeout(PATIENCE, socket.send(message)).await.ok()?.ok()
}

struct Session {
    app: App,
    access: Access,
    key: String,
    running: JoinSet<()>,
    /// The id of each running request, what cancels it, and its size.
    stops: HashMap<task::Id, (Value, CancellationToken, usize)>,
}

impl Session {
    /// Gives the reason for closing, unless the client has gone.
    async fn serve(mut self, socket: &mut WebSocket) -> Option<(u16, &'static str)> {
        const REVOKED: Option<(u16, &str)> = Some((close_code::POLICY, "the key is no longer good"));
        let (frames, mut outgoing) = channel::<String>(16);
        let [mut checks, mut pings] =
            [TRUST, PATIENCE].map(|pause| interval_at(Instant::now() + pause, pause));
        checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let app = self.app.clone();
        loop {
            let is_idle = self.running.is_empty() && outgoing.is_empty();
            tokio::select! {
                Some(text) = outgoing.recv() => send(socket, text.into()).await?,
                Some(ended) = self.running.join_next_with_id() => {
                    self.stops.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
                }
                incoming = socket.recv() => match incoming? {
                    Ok(Message::Text(_) | Message::Binary(_)) if self.is_revoked().await => return REVOKED,
                    Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                        if let Some(reply) = self.start(&message.into_data(), &frames) {
                            send(socket, reply.into()).await?;
                        }
                    }
                    Ok(_) => {}
                    Err(_) => return Some((close_code::SIZE, "a frame is too large, or not well formed")),
                },
                _ = checks.tick(), if !is_idle => if self.is_revoked().await { return REVOKED },
                _ = pings.tick() => send(socket, Message::Ping(Default::default())).await?,
                () = app.stopping(), if is_idle => return Some((close_code::AWAY, "the server is shutting down")),
            }
        }
    }

    async fn is_revoked(&self) -> bool {
        self.app.authenticate(&self.key).await.is_err_and(|error| error.code == Code::Unauthorized)
    }

    /// Starts a request, or answers it at once.
    fn start(&mut self, frame: &[u8], frames: &Sender<String>) -> Option<String> {
        let message = parse(frame);
        let request = message.as_ref().unwrap_or(&Value::Null);
        let id = request["id"].clone();
        if request["method"] == "cancel" {
            let named = self.stops.values().filter(|(id, ..)| *id == request["params"]["id"]);
            let cancelled = named.map(|(_, stop, _)| stop.cancel()).count() > 0;
            let reply = json!({"jsonrpc": "2.0", "id": id, "result": {"cancelled": cancelled}});
            return (!id.is_null()).then(|| reply.to_string());
        }
        if self.app.stop.is_cancelled() {
            return Some(rpc::refusal(&id, &Error::new(Code::Unavailable, "the server is shutting down")));
        }
        let bytes: usize = self.stops.values().map(|(.., size)| size).sum();
        if self.running.len() >= MOST_RUNNING || bytes > self.app.body_limit() {
            let message = "this socket has too many requests under way, or too large ones".into();
            return Some(rpc::refusal(&id, &refusal(message, Duration::ZERO)));
        }
        let (app, access, frames) = (self.app.clone(), self.access.clone(), frames.clone());
        let stop = CancellationToken::new();
        let entry = (id.clone(), stop.clone(), frame.len());
        let task = self.running.spawn(async move {
            let answer = rpc::answer(&app, &access.caller, message, Some(&frames));
            let cancelled = || {
                let error =
                    Error::new(Code::Cancelled, "the request was cancelled, and may have taken effect");
                Some(rpc::refusal(&id, &error))
            };
            if let Some(reply) = stop.run_until_cancelled(answer).await.unwrap_or_else(cancelled) {
                drop(frames.send(reply).await);
            }
        });
        self.stops.insert(task.id(), entry);
        None
    }
}
