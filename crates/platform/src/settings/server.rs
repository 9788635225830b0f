//! The `[server]` section.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seconds;

/// `cells serve`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    /// The address and port. `--listen` overrides it.
    pub listen: SocketAddr,
    /// The address in links, such as a certificate's `viewer_url`. By default, that of `listen`.
    pub public_url: Option<Url>,
    /// Names that `Host` may give, beside `localhost`, any IP address and the host of `public_url`.
    pub hosts: Vec<String>,
    /// Other sites whose pages may call the server (CORS), or `"*"`. Any other `Origin` is refused.
    pub origins: Vec<String>,
    /// Whether the end of `X-Forwarded-For` is the client's address.
    pub behind_proxy: bool,
    /// The largest request or WebSocket message.
    pub body_mib: NonZeroU16,
    /// Calls a second, for each tenant.
    pub rate: NonZeroU32,
    /// Calls that one tenant runs at once.
    pub calls: NonZeroU16,
    /// Calls of one tenant that wait their turn. More get 429.
    pub queue: u16,
    /// The time that running calls get to end.
    pub shutdown_seconds: Seconds,
    /// Which requests are logged: `"none"`, `"failures"` or `"all"`.
    pub log: Log,
    pub onramp: Onramp,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Log {
    None,
    Failures,
    All,
}

/// Identities for the installations of a game or an app.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Onramp {
    /// Whether anyone may ask for one. `--onramp` sets it.
    pub enabled: bool,
    /// The daily allowance of an installation.
    pub credits: u32,
    /// Its calls a second.
    pub rate: NonZeroU32,
    /// New identities an hour from one address.
    pub per_address: NonZeroU32,
    /// New identities an hour in all.
    pub per_hour: NonZeroU32,
}

/// The root of a site, with no final `/`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Url(String);

impl TryFrom<String> for Url {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim_end_matches('/').to_ascii_lowercase();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte);
        match text.split_once("://") {
            Some(("http" | "https", host)) if !host.is_empty() && host.bytes().all(is_plain) => {
                Ok(Self(text))
            }
            _ => Err("expected an address with no path, such as https://cells.example.com"),
        }
    }
}

impl Server {
    /// The address that links give.
    pub fn url(&self) -> String {
        self.public_url.as_ref().map_or_else(|| self.local_url(), |url| url.0.clone())
    }

    /// Where this machine reaches the server.
    pub fn local_url(&self) -> String {
        match self.listen.ip().is_unspecified() {
            true => format!("http://localhost:{}", self.listen.port()),
            false => format!("http://{}", self.listen),
        }
    }
}

impl Default for Server {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 7420).into(),
            public_url: None,
            hosts: Vec::new(),
            origins: Vec::new(),
            behind_proxy: false,
            body_mib: NonZeroU16::new(16).expect("not zero"),
            rate: NonZeroU32::new(100_000).expect("not zero"),
            calls: NonZeroU16::new(64).expect("not zero"),
            queue: 1024,
            shutdown_seconds: Seconds(Duration::from_secs(15)),
            log: Log::Failures,
            onramp: Onramp::default(),
        }
    }
}

impl Default for Onramp {
    fn default() -> Self {
        let [rate, per_address, per_hour] = [200, 60, 1000].map(|n| NonZeroU32::new(n).expect("not zero"));
        Self { enabled: false, credits: 100_000, rate, per_address, per_hour }
    }
}
