//! Closing a connection whose client is still sending.
//!
//! The kernel resets a socket that is closed with unread data, and the client then sees a broken pipe in place of the
//! refusal that it was sent. So what still comes is read and dropped, for a while.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::timeout;

const LONGEST_LINGER: Duration = Duration::from_secs(30);
/// A client that is silent for this long has sent all.
const SILENCE: Duration = Duration::from_secs(2);
/// Past this many, connections close at once, so that descriptors stay bounded.
static PLACES: Semaphore = Semaphore::const_new(256);

/// The stream, which lingers once it is dropped. That holds for a WebSocket too, which never gives its stream back.
pub(super) fn lingering(stream: TcpStream) -> impl AsyncRead + AsyncWrite + Send + Unpin {
    let (reader, writer) = stream.into_split();
    tokio::io::join(Reader(Some(reader)), writer)
}

struct Reader(Option<OwnedReadHalf>);

impl AsyncRead for Reader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(self.0.as_mut().expect("only `drop` takes it")).poll_read(context, buffer)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if let (Some(mut reader), Ok(place), Ok(runtime)) =
            (self.0.take(), PLACES.try_acquire(), Handle::try_current())
        {
            runtime.spawn(async move {
                let (_place, mut unread) = (place, Vec::with_capacity(16 << 10));
                let drain = async {
                    while let Ok(Ok(1..)) = timeout(SILENCE, reader.read_buf(&mut unread)).await {
                        unread.clear();
                    }
                };
                drop(timeout(LONGEST_LINGER, drain).await);
            });
        }
    }
}
