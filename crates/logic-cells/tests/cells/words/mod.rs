//! Search, hydration and natural language.

mod hydrate;
mod search;
mod stored;
mod translation;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::Value;

/// A local server that answers each JSON request with a status and a body, and keeps what it was sent.
struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Mock {
    fn start(answer: impl FnMut(&Value) -> (u16, String) + Send + 'static) -> Self {
        Self::with_header("Retry-After: 0", answer)
    }

    fn with_header(
        header: &'static str,
        mut answer: impl FnMut(&Value) -> (u16, String) + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = mock.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(BufReader::new) {
                let mut head = String::new();
                while stream.read_line(&mut head).unwrap_or(0) > 2 {}
                let head = head.to_lowercase();
                let length =
                    head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let request =
                    serde_json::from_reader(stream.by_ref().take(length.unwrap_or(0))).unwrap_or_default();
                requests.lock().unwrap().push((head, Value::clone(&request)));
                let (status, body) = answer(&request);
                let head =
                    format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}", body.len());
                _ = write!(stream.get_mut(), "{head}\r\n{header}\r\n\r\n{body}");
            }
        });
        mock
    }

    /// The heads and bodies since it was last asked.
    fn received(&self) -> Vec<(String, Value)> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
