//! Connections: accepting them, and ending them gently.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::App;
use super::linger::lingering;
use super::observe::log;

/// More wait in the kernel's queue. It leaves descriptors for the workers.
const MOST_CONNECTIONS: usize = 6000;
/// How long a connection may be idle, stall a reply, or take over its headers. Proxies give theirs up after a minute.
const IDLE: Duration = Duration::from_secs(75);
/// How long cancelled calls get to say so.
pub(super) const LAST_WORD: Duration = Duration::from_secs(2);

pub(super) fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

/// The signals that ask the server to stop.
pub(super) struct Signals(Signal, Signal);

impl Signals {
    pub fn new() -> std::io::Result<Self> {
        Ok(Self(signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?))
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

/// Serves until a signal comes, and then until running calls have ended.
pub(super) async fn run(app: &App, router: Router, listener: TcpListener, mut signals: Signals) {
    tokio::select! {
        () = accept(app, router, listener) => {}
        () = signals.next() => app.stop.cancel(),
        () = app.stopping() => {}
    }
    log("stopping", json!({"calls": app.tenants.running().0}));
    app.tasks.close();
    tokio::select! {
        () = app.tasks.wait() => {}
        () = signals.next() => {}
        () = sleep(app.settings.server.shutdown_seconds.0) => {}
    }
    app.abort.cancel();
    drop(timeout(LAST_WORD, app.tasks.wait()).await);
}

async fn accept(app: &App, router: Router, listener: TcpListener) {
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let connection = converse(app.clone(), router.clone(), stream, peer);
                app.tasks.spawn(async move {
                    connection.await;
                    drop(place);
                });
            }
            Err(cause) => {
                log("fault", json!({"code": "io", "cause": format!("cannot accept a connection: {cause}")}));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// A connection that fails is its client's concern, so its errors are dropped.
async fn converse(app: App, router: Router, stream: TcpStream, peer: SocketAddr) {
    drop(stream.set_nodelay(true));
    let routes = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        routes.call(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(64 << 10);
    // A client that stops reading would otherwise keep its place, and its reply in memory, for ever.
    let mut stream = tokio_io_timeout::TimeoutWriter::new(lingering(stream));
    stream.set_timeout(Some(IDLE));
    let mut connection =
        std::pin::pin!(builder.serve_connection(TokioIo::new(Box::pin(stream)), service).with_upgrades());
    app.metrics.connections.inc();
    if app.stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        drop(connection.await);
    }
    app.metrics.connections.dec();
}
