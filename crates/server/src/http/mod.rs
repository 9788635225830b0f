//! The HTTP server: its routes, and its life from binding to shutdown.

mod access;
mod app;
mod guard;
mod linger;
mod listen;
mod mcp;
mod observe;
mod onramp;
mod reply;
mod rpc;
mod socket;
mod tenants;
mod together;
mod tools;

use std::path::Path;
use std::sync::Arc;

pub use access::Access;
pub use app::App;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{any, get, post};
use axum::{Router, middleware};
use cells_gateway::lock;
use cells_platform::{Caller, Code, Error, Platform, Result, Settings};
pub use observe::log;
pub(crate) use reply::discreet;
pub use reply::{Failure, Reply, json, parse};
pub use rpc::Peer;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use cells_platform::keys::{Grant, Key};

fn router(app: &App) -> Router {
    let rpc = Router::new()
        .route("/rpc", post(rpc::post))
        .route("/mcp", any(mcp::serve))
        .route("/ws", get(socket::upgrade));
    Router::new()
        .route("/healthz", get(async || json(&serde_json::json!({"status": "ok"}))))
        .route("/metrics", get(observe::metrics))
        .nest("/servers/{gateway}", rpc.clone())
        .merge(rpc)
        .merge(tools::routes())
        .merge(crate::reactor::routes())
        .merge(onramp::routes())
        .merge(crate::console::routes())
        .fallback(async || Failure(Error::new(Code::NotFound, "there is no such route")))
        .method_not_allowed_fallback(async |method: Method| {
            let error = Error::new(Code::InvalidArgument, format!("this route does not take {method}"));
            (StatusCode::METHOD_NOT_ALLOWED, Failure(error)).into_response()
        })
        .layer(middleware::from_fn_with_state(app.clone(), observe::observe))
        .with_state(app.clone())
}

/// A server that has its address, and is ready to serve.
pub struct Server {
    listener: TcpListener,
    signals: listen::Signals,
    runtime: Runtime,
    /// The store blocks when it closes, so this last handle outlives the runtime.
    app: App,
    private_key: Option<String>,
}

impl Server {
    /// Takes the address in the settings. A `private` server also accepts a key that is stored nowhere.
    pub fn bind(home: &Path, mut settings: Settings, private: bool) -> Result<Self> {
        let address = settings.server.listen;
        let unable = |cause| {
            Error::new(Code::Io, format!("cannot listen on {address}: {cause}"))
                .hint("choose another address with --listen")
        };
        // Async threads only move bytes: the work is done on the threads of calls, and in workers.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.div_ceil(4))
            .max_blocking_threads(tenants::Tenants::threads(&settings.server) + 4 * app::KEYLESS)
            .thread_stack_size(8 << 20)
            .enable_all()
            .build()
            .map_err(unable)?;
        let entered = runtime.enter();
        let (listener, signals) =
            (listen::bind(address).map_err(unable)?, listen::Signals::new().map_err(unable)?);
        drop(entered);
        settings.server.listen = listener.local_addr().map_err(unable)?;
        let platform = Arc::new(Platform::open(home, &settings)?);
        // A mistake in the list of tools is told now, and not to the first MCP client.
        crate::mcp::Server::new(platform.clone(), Caller::default(), &settings.mcp)?;
        let grant = Grant { agent: Some(Caller::default().agent), ..Grant::default() };
        let (key, private_key) = private.then(|| Key::random(grant)).unzip();
        Ok(Self { listener, signals, runtime, app: App::new(platform, settings, key)?, private_key })
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    pub fn private_key(&self) -> Option<&str> {
        self.private_key.as_deref()
    }

    /// Gives what begins a shutdown, as a signal does.
    pub fn stopper(&self) -> impl FnOnce() + Send + use<> {
        let stop = self.app.stop.clone();
        move || stop.cancel()
    }

    /// Serves until it is stopped.
    pub fn serve(self) {
        let Self { listener, signals, runtime, app, .. } = self;
        log("started", serde_json::json!({"url": app.url, "version": env!("CARGO_PKG_VERSION")}));
        // Background work starts here.
        app.platform.embed_in_background();
        let fault =
            |error: &Error| log("fault", serde_json::json!({"code": error.code, "cause": error.message}));
        let runner = cells_platform::live::Runner::start(app.platform.clone(), fault).inspect_err(fault);
        runtime.block_on(listen::run(&app, router(&app), listener, signals));
        drop(runner);
        runtime.shutdown_timeout(listen::LAST_WORD);
        log("stopped", serde_json::json!({}));
    }
}
