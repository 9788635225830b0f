//! MCP's messages on standard input and output. A request that cannot be read is refused by its id, so that no client
//! waits for it. `rmcp`'s own transport drops such a request.

use std::io::{self, BufRead, Read, Write};

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::mpsc::{Receiver, Sender, channel};

const LONGEST_MESSAGE: usize = 64 << 20;

pub(crate) struct Stdio(Receiver<ClientJsonRpcMessage>);

impl Stdio {
    pub fn open() -> Self {
        let (messages, received) = channel(1);
        std::thread::spawn(move || listen(&mut io::stdin().lock(), &messages));
        Self(received)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = tokio::task::spawn_blocking(move || write(&message));
        async { written.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}

fn listen(input: &mut impl BufRead, messages: &Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_MESSAGE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if line.len() > LONGEST_MESSAGE && !line.ends_with(b"\n") {
            let mut rest = RestOfLine { input, has_ended: false };
            let envelope = serde_json::from_reader(io::BufReader::new(text.chain(&mut rest)));
            io::copy(&mut rest, &mut io::sink())?;
            let most = LONGEST_MESSAGE >> 20;
            refuse(
                envelope.ok(),
                format!("a message may have at most {most} MiB: send its content in parts"),
            )?;
        } else if !text.trim_ascii().is_empty() {
            match serde_json::from_slice(text) {
                Ok(message) => messages.blocking_send(message).map_err(io::Error::other)?,
                Err(cause) => {
                    refuse(
                        serde_json::from_slice(text).ok(),
                        format!("the message cannot be read: {cause}"),
                    )?;
                }
            }
        }
    }
}

/// What says whether a message awaits a reply. The rest is passed over, in no memory and at any depth.
#[derive(Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
}

fn refuse(envelope: Option<Envelope>, why: String) -> io::Result<()> {
    let id = match envelope {
        Some(Envelope { id: Some(id), method: Some(_) }) => Some(id),
        // Notifications and responses are never answered.
        Some(_) => return Ok(()),
        None => None,
    };
    write(&ServerJsonRpcMessage::error(ErrorData::invalid_request(why, None), id))
}

struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut part = Vec::new();
        let length = self.input.take(buffer.len() as u64).read_until(b'\n', &mut part)?;
        buffer[..length].copy_from_slice(&part);
        self.has_ended = part.ends_with(b"\n");
        Ok(length)
    }
}
