//! What handlers share, and how they run blocking work off the async threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Bytes, HttpBody};
use axum::extract::Request;
use cells_platform::keys::Key;
use cells_platform::{Budget, Caller, Cancel, Code, Error, Platform, Read, Result, Settings};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::access::{Access, Door};
use super::observe::Metrics;
use super::onramp::Arrivals;
use super::reply::discreet;
use super::tenants::{Lane, Tenants, Turn};
use super::together::Queues;

/// Work for callers with no key that may run at once.
pub(super) const KEYLESS: usize = 16;
/// A body of up to this size is read without asking for room.
pub(super) const SMALL: usize = 64 << 10;
/// How long a body may take to arrive.
const BODY_TIME: Duration = Duration::from_mins(1);

/// The state of every route. Clones are one server.
#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub platform: Arc<Platform>,
    pub settings: Settings,
    /// The address that links give, with no final `/`.
    pub url: String,
    pub(super) door: Door,
    pub(super) tenants: Tenants,
    pub(super) queues: Queues,
    pub(super) arrivals: Arrivals,
    pub(super) metrics: Metrics,
    /// Connections and WebSockets, which shutdown waits for.
    pub(super) tasks: TaskTracker,
    /// Shutdown has begun.
    pub(super) stop: CancellationToken,
    /// Running calls have had their time.
    pub(super) abort: CancellationToken,
    keyless: Arc<Semaphore>,
}

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// Stops a call that nobody waits for any more.
pub(super) struct CancelOnDrop(Option<Cancel>);

impl CancelOnDrop {
    pub fn new(caller: &Caller) -> Self {
        Self(Some(caller.cancel.clone()))
    }

    /// Waits for the call to end, and stops it if `abort` comes first.
    pub async fn until<T>(mut self, abort: &CancellationToken, running: impl Future<Output = T>) -> T {
        let mut running = std::pin::pin!(running);
        if let Some(outcome) = abort.run_until_cancelled(&mut running).await {
            self.0 = None;
            return outcome;
        }
        drop(self);
        running.await
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
    }
}

/// A body, and the room that it takes until it is dropped.
struct Held {
    bytes: Vec<u8>,
    _room: Option<Turn>,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl App {
    pub(super) fn new(platform: Arc<Platform>, settings: Settings, private: Option<Key>) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            url: settings.server.url(),
            door: Door::new(&platform, private)?,
            tenants: Tenants::new(&settings.server),
            queues: Queues::new(),
            arrivals: Arrivals::default(),
            metrics: Metrics::new(),
            tasks: TaskTracker::new(),
            stop: CancellationToken::new(),
            abort: CancellationToken::new(),
            keyless: Arc::new(Semaphore::new(KEYLESS)),
            platform,
            settings,
        })))
    }

    /// Ends when shutdown begins.
    pub async fn stopping(&self) {
        self.stop.cancelled().await;
    }

    /// Calls a tool by name, in the caller's turn.
    pub async fn call(&self, caller: &Caller, name: String, arguments: Value) -> Result<Value> {
        self.call_with(caller, name, || Ok(arguments), |reply| reply).await
    }

    /// The same, where the arguments are read in the caller's turn, and the reply is written off the async threads.
    pub(super) async fn call_with<T: Send + 'static>(
        &self,
        caller: &Caller,
        name: String,
        read: impl FnOnce() -> Result<Value> + Send + 'static,
        write: fn(Value) -> T,
    ) -> Result<T> {
        let (began, tool) = (Instant::now(), self.tool_label(&name));
        let outcome = if tool == "logic.watch" {
            let _place = self.tenants.hold_open(caller)?;
            Box::pin(crate::live::poll(self, caller, read()?)).await.map(write)
        } else if Read::is_made_by(tool) {
            self.call_goal(caller, tool, read, write).await
        } else {
            let call = move |platform: &Platform, caller: &Caller| {
                platform.call(caller, Budget::UNLIMITED, &name, read()?).map(write)
            };
            self.run(caller, call).await
        };
        self.metrics.count_call(tool, outcome.as_ref().err().map(|error| error.code), began.elapsed());
        outcome
    }

    /// Calls a tool that runs a goal: with the others that read its cell now, if it can be.
    async fn call_goal<T: Send + 'static>(
        &self,
        caller: &Caller,
        tool: &'static str,
        read: impl FnOnce() -> Result<Value>,
        write: fn(Value) -> T,
    ) -> Result<T> {
        let turn = self.turn(caller).await?;
        let arguments = Arc::new(read()?);
        let presence = self.enter(caller, tool, &arguments);
        let turn = match presence.read_together(Budget::UNLIMITED, &arguments, turn, write).await {
            Ok(reply) => return reply,
            Err(Some(turn)) => turn,
            Err(None) => self.turn(caller).await?,
        };
        let call = move |platform: &Platform, caller: &Caller| {
            platform.call(caller, Budget::UNLIMITED, tool, Arc::unwrap_or_clone(arguments)).map(write)
        };
        self.run_in(turn, caller, call).await
    }

    /// A tool's name, where that is not text of the caller's choosing.
    pub(crate) fn tool_label(&self, name: &str) -> &'static str {
        self.platform.find(name).map_or("other", |tool| tool.about.name)
    }

    /// Runs blocking work in the caller's turn. Dropping the future cancels the work.
    pub async fn run<T: Send + 'static>(
        &self,
        caller: &Caller,
        work: impl FnOnce(&Platform, &Caller) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_in(self.turn(caller).await?, caller, work).await
    }

    async fn turn(&self, caller: &Caller) -> Result<Turn> {
        self.tenants.turn(caller, Lane::Call).await
    }

    async fn run_in<T: Send + 'static>(
        &self,
        turn: Turn,
        caller: &Caller,
        work: impl FnOnce(&Platform, &Caller) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.abort.is_cancelled() {
            return Err(Error::new(Code::Unavailable, "the server is shutting down"));
        }
        let caller = Caller { cancel: Cancel::default(), ..caller.clone() };
        let guard = CancelOnDrop::new(&caller);
        // The turn lasts as long as the thread is held, even if the client has gone.
        let running = self.spawn(move |platform| {
            let _turn = turn;
            work(platform, &caller)
        });
        guard.until(&self.abort, running).await
    }

    /// Runs a short lookup for a caller who has shown no key.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Platform) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.keyless.clone().acquire_owned().await;
        self.spawn(move |platform| {
            let _permit = permit;
            work(platform)
        })
        .await
    }

    pub(super) async fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Platform) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let platform = self.platform.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&platform)).await;
        outcome.unwrap_or_else(|_| Err(Error::new(Code::Io, "a call ended in a panic"))).map_err(discreet)
    }

    pub(crate) fn body_limit(&self) -> usize {
        usize::from(self.settings.server.body_mib.get()) << 20
    }

    /// Reads a request's body, within the limits on size and time.
    pub async fn body(&self, request: Request) -> Result<Bytes> {
        self.body_within(request, self.body_limit()).await
    }

    pub(crate) async fn body_within(&self, request: Request, limit: usize) -> Result<Bytes> {
        let too_large = || Error::new(Code::TooLarge, format!("this request may have {} KiB", limit >> 10));
        let (parts, body) = request.into_parts();
        let size = body.size_hint().exact().map_or(limit, |size| size.try_into().unwrap_or(usize::MAX));
        if size > limit {
            return Err(too_large());
        }
        let caller = parts.extensions.get::<Access>().map(|access| &access.caller);
        let read = async {
            let room = if size > SMALL { Some(self.tenants.room(caller, size).await) } else { None };
            let (mut bytes, mut chunks) = (Vec::with_capacity(size.min(SMALL)), body.into_data_stream());
            while let Some(chunk) = chunks.next().await {
                let chunk = chunk.map_err(|_| Error::new(Code::InvalidArgument, "the body is cut short"))?;
                if bytes.len() + chunk.len() > limit {
                    return Err(too_large());
                }
                bytes.extend_from_slice(&chunk);
            }
            Ok(Bytes::from_owner(Held { bytes, _room: room }))
        };
        let late = |_| Error::new(Code::InvalidArgument, "the body did not arrive within a minute");
        tokio::time::timeout(BODY_TIME, read).await.map_err(late)?
    }
}
