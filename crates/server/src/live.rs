//! Watches by long poll and on a WebSocket. Between two looks a watch is a sleeping task: no thread, and no turn.

use std::sync::Arc;
use std::time::Duration;

use cells_platform::live::Watcher;
use cells_platform::{Budget, Caller, Code, Error, Result};
use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout_at};

use crate::http::{App, Peer};

/// A watch of a cell that changes all the time looks no more often than this.
const PACE: Duration = Duration::from_millis(5);
/// How long a watch that is under way stands back from a busy server or a lost database.
const RETRY: Duration = Duration::from_millis(250);

/// Gives the first reply that has something to tell, or the last when the wait is over.
pub async fn poll(app: &App, caller: &Caller, arguments: Value) -> Result<Value> {
    let watching = Watching::new(app, caller, arguments)?;
    let deadline = Instant::now() + watching.watcher.lock().await.patience()?;
    let (mut reply, mut is_news) = watching.look().await?;
    while !is_news && let Ok(true) = timeout_at(deadline, watching.sleep()).await {
        if let Some(seen) = watching.look_again().await? {
            (reply, is_news) = seen;
        }
    }
    Ok(reply)
}

/// Sends each reply as a notification, until an error ends it.
pub async fn stream(app: &App, caller: &Caller, params: Value, peer: &Peer) -> Result<String> {
    let watching = Watching::new(app, caller, params)?;
    peer.notify("watch", watching.look().await?.0).await;
    while watching.sleep().await {
        if let Some((reply, true)) = watching.look_again().await? {
            peer.notify("watch", reply).await;
        }
    }
    Err(Error::new(Code::Unavailable, "the server is shutting down")
        .hint("watch again from the last revision"))
}

struct Watching<'a> {
    app: &'a App,
    caller: &'a Caller,
    watcher: Arc<tokio::sync::Mutex<Watcher>>,
    news: Arc<Notify>,
    _subscription: cells_store::Subscription,
}

impl<'a> Watching<'a> {
    fn new(app: &'a App, caller: &'a Caller, arguments: Value) -> Result<Self> {
        let (watcher, news) = (Watcher::new(&app.platform, caller, arguments)?, Arc::new(Notify::new()));
        let told = news.clone();
        let _subscription = watcher.subscribe(&app.platform, move || told.notify_one());
        Ok(Self { app, caller, watcher: Arc::new(watcher.into()), news, _subscription })
    }

    async fn look(&self) -> Result<(Value, bool)> {
        let mut watcher = self.watcher.clone().lock_owned().await;
        self.app
            .run(self.caller, move |platform, caller| watcher.look(platform, caller, Budget::UNLIMITED))
            .await
    }

    /// Gives nothing where it could not look now, and then the next sleep is short.
    async fn look_again(&self) -> Result<Option<(Value, bool)>> {
        let pause = match self.look().await {
            Err(error) if matches!(error.code, Code::RateLimited | Code::Store("store_unavailable")) => RETRY,
            seen => return seen.map(Some),
        };
        sleep(pause).await;
        self.news.notify_one();
        Ok(None)
    }

    /// Ends when there may be news, and says no if the server is shutting down.
    async fn sleep(&self) -> bool {
        let (is_behind, expiry) = {
            let watcher = self.watcher.lock().await;
            (watcher.is_behind(), watcher.next_look().map(Instant::from_std))
        };
        let woken = async {
            if !is_behind {
                sleep(PACE).await;
                match expiry {
                    Some(expiry) => drop(timeout_at(expiry, self.news.notified()).await),
                    None => self.news.notified().await,
                }
            }
        };
        tokio::select! {
            biased;
            () = self.app.stopping() => false,
            () = woken => true,
        }
    }
}
