//! A blocking PostgreSQL session that can send statements ahead, so that a transaction takes few round trips.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Waker};
use std::time::Duration;

use futures_util::future::{join, poll_fn};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinHandle;
use tokio_postgres::{AsyncMessage, Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

type Request<T> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send>>;

pub struct Session {
    client: Arc<Client>,
    /// Sent or queued, in order, and not yet answered.
    ahead: Vec<Request<()>>,
    notifications: UnboundedReceiver<String>,
    /// Last, so that it is dropped after the client.
    driver: Driver,
}

/// Runs the connection whenever something is waited for.
struct Driver {
    runtime: Runtime,
    task: JoinHandle<()>,
}

impl Driver {
    fn within<T>(runtime: &Runtime, patience: Duration, work: impl Future<Output = T>) {
        let _ = runtime.block_on(async { tokio::time::timeout(patience, work).await });
    }
}

impl Drop for Driver {
    /// Takes leave of the server, which otherwise logs a lost connection.
    fn drop(&mut self) {
        Self::within(&self.runtime, Duration::from_millis(100), &mut self.task);
    }
}

impl Session {
    pub fn connect(config: &Config, tls: MakeRustlsConnect) -> std::io::Result<Result<Self, Error>> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        // The driver's own timeout ends once a socket is open, and so leaves out TLS and the login.
        let hosts = config.get_hosts().len() as u32;
        let patience =
            config.get_connect_timeout().map_or(Duration::MAX, |each| each.saturating_mul(hosts + 1));
        let connected =
            runtime.block_on(async { tokio::time::timeout(patience, config.connect(tls)).await })?;
        Ok(connected.map(|(client, mut connection)| {
            let (notify, notifications) = unbounded_channel();
            let task = runtime.spawn(async move {
                while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                    if let AsyncMessage::Notification(heard) = message {
                        let _ = notify.send(heard.payload().into());
                    }
                }
            });
            Self { client: client.into(), ahead: Vec::new(), notifications, driver: Driver { runtime, task } }
        }))
    }

    pub fn client(&self) -> Arc<Client> {
        self.client.clone()
    }

    /// Queues a request, which leaves with the next that is waited for.
    pub fn queue<T: Send + 'static>(
        request: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Request<T> {
        let mut request: Request<T> = Box::pin(request);
        // The driver queues a request when it is first polled.
        match request.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            std::task::Poll::Ready(outcome) => Box::pin(std::future::ready(outcome)),
            std::task::Poll::Pending => request,
        }
    }

    /// Leaves a queued request's answer to the next [`Self::wait`], and gives the number that are left so.
    pub fn leave(&mut self, request: Request<()>) -> usize {
        self.ahead.push(request);
        self.ahead.len()
    }

    /// Gives the answer to a request, or the first failure among it and those that were left.
    pub fn wait<T>(&mut self, request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let ahead = std::mem::take(&mut self.ahead);
        let earlier = async {
            for request in ahead {
                request.await?;
            }
            Ok(())
        };
        let (earlier, own) = self.driver.runtime.block_on(join(earlier, request));
        earlier.and(own)
    }

    /// Whether the server has closed the connection, as far as is known without asking it.
    pub fn is_closed(&mut self) -> bool {
        self.driver.runtime.block_on(async {
            // One turn to read the socket, and one for the connection's task to end.
            tokio::task::yield_now().await;
            tokio::task::yield_now().await;
        });
        self.client.is_closed()
    }

    /// The payloads of the notifications that have come, after waiting a while for the first.
    pub fn notifications(&mut self, patience: Duration) -> Vec<String> {
        let mut heard = Vec::new();
        Driver::within(&self.driver.runtime, patience, self.notifications.recv_many(&mut heard, 1024));
        heard
    }
}
