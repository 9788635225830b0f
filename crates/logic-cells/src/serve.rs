//! `cells serve` and `cells keys`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;

use cells_platform::keys::{self, Grant, Key};
use cells_platform::{Platform, Result, Rights, Settings, home};
use cells_server::http::Server;
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use crate::table::Table;
use crate::{diagnostic, output};

#[derive(Args)]
pub struct Serve {
    /// Where to listen. Port 0 takes a free one [default: 127.0.0.1:7420]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    listen: Option<SocketAddr>,
    /// Give an identity of its own to any client that asks
    #[arg(long)]
    onramp: bool,
    /// Serve the program that starts this one: take a free port, print `url` and a `key` that is stored nowhere as
    /// JSON, and stop when standard input closes
    #[arg(long, conflicts_with_all = ["listen", "onramp"])]
    private: bool,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected an address and a port, such as 127.0.0.1:7420")
}

pub fn serve(Serve { listen, onramp, private }: Serve) -> Result<()> {
    let home = home()?;
    let mut settings = Settings::read(&home)?;
    let own = &mut settings.server;
    own.listen = listen.unwrap_or(own.listen);
    own.onramp.enabled |= onramp;
    if private {
        (own.listen, own.public_url, own.onramp.enabled) = (([127, 0, 0, 1], 0).into(), None, false);
    }
    let server = Server::bind(&home, settings, private)?;
    let app = server.app();
    if let Some(key) = server.private_key() {
        output::line(json!({"url": app.url, "key": key}))?;
        let stop = server.stopper();
        std::thread::spawn(move || {
            drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
            stop();
        });
    } else {
        let keys = keys::Keys::of(&app.platform);
        let link = keys.is_first_start()?.then(|| keys.link(&app.url, Grant::default())).transpose()?;
        output::line(format_args!("listening on {}", app.settings.server.local_url()))?;
        // Whoever wanted only the address may have closed the pipe by now.
        drop(match link {
            Some(link) => {
                output::line(format_args!("open the console, with a key that is shown only now:\n{link}"))
            }
            None => output::line("`cells keys link` prints a link to the console"),
        });
    }
    server.serve();
    Ok(())
}

#[derive(Subcommand)]
pub enum Keys {
    /// Print a new key. It cannot be shown again
    Create(Scope),
    /// Print a link that opens the console with a new key
    Link(Scope),
    /// List the keys, without their secrets
    List {
        /// Only those of this user
        #[arg(long)]
        user: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End a key, with its tokens and its WebSockets
    Revoke {
        /// The key's id, or the key itself
        id: String,
    },
}

#[derive(Args)]
pub struct Scope {
    /// Whose cells it reaches
    #[arg(long, default_value = "local")]
    user: String,
    /// Through which of their gateways
    #[arg(long, default_value = "local")]
    gateway: String,
    /// Its name in policy and in the audit log [default: key-ID]
    #[arg(long)]
    agent: Option<String>,
    /// It may change nothing
    #[arg(long)]
    read_only: bool,
    /// It may change facts, and not rules
    #[arg(long, conflicts_with = "read_only")]
    facts_only: bool,
    /// It reaches only this cell or collection. A final * stands for any text. May be repeated
    #[arg(long, value_name = "PATTERN")]
    namespace: Vec<String>,
    /// Its calls spend the balance that `cells credits grant` gives
    #[arg(long)]
    metered: bool,
    /// It ends after so long
    #[arg(long, value_name = "SECONDS")]
    expires: Option<NonZeroU32>,
    /// A label
    #[arg(long, default_value = "", hide_default_value = true)]
    name: String,
}

pub fn rights(read_only: bool, facts_only: bool) -> Rights {
    match (read_only, facts_only) {
        (true, _) => Rights::Read,
        (_, true) => Rights::Facts,
        _ => Rights::Rules,
    }
}

impl From<Scope> for Grant {
    fn from(scope: Scope) -> Self {
        let Scope { user, gateway, agent, read_only, facts_only, namespace, metered, expires, name } = scope;
        let expires = expires.map(|seconds| keys::now() + i64::from(seconds.get()));
        let rights = rights(read_only, facts_only);
        Self { user, gateway, agent, rights, namespaces: namespace, metered, name, expires }
    }
}

pub fn keys(command: Keys) -> Result<()> {
    let home = home()?;
    let settings = Settings::read(&home)?;
    let platform = Platform::open(&home, &settings)?;
    let keys = keys::Keys::of(&platform);
    match command {
        Keys::Create(scope) => {
            let (key, text) = keys.create(scope.into())?;
            diagnostic::note(format_args!("made the key {}, which cannot be shown again", key.id));
            output::line(text)
        }
        Keys::Link(scope) => output::line(keys.link(&settings.server.url(), scope.into())?),
        Keys::Revoke { id } => output::line(format_args!("revoked the key {}", keys.revoke(&id)?.id)),
        Keys::List { user, json } => {
            let mut all = keys.list()?;
            all.retain(|key| user.as_ref().is_none_or(|user| *user == key.grant.user));
            print(&all.iter().map(describe).collect::<Vec<_>>(), json)
        }
    }
}

fn describe(key: &Key) -> Value {
    let (Grant { user, gateway, rights, namespaces, metered, name, expires, .. }, agent) =
        (&key.grant, key.caller().agent);
    json!({
        "id": key.id, "state": key.state(), "user": user, "gateway": gateway, "agent": agent, "rights": rights,
        "namespaces": namespaces, "metered": metered, "name": name, "created": key.created, "expires": expires,
    })
}

fn print(keys: &[Value], json: bool) -> Result<()> {
    if json {
        return output::json(&json!({"keys": keys}));
    }
    let columns = ["id", "state", "user", "gateway", "rights", "namespaces", "name"];
    let mut table = Table::new(&columns);
    for key in keys {
        let cells = columns.map(|column| match &key[column] {
            Value::Array(patterns) if patterns.is_empty() => "*".into(),
            Value::Array(patterns) => {
                patterns.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
            }
            text => text.as_str().unwrap_or_default().into(),
        });
        table.extend(&cells.each_ref().map(String::as_str));
    }
    output::print(|out| table.write(out))
}
