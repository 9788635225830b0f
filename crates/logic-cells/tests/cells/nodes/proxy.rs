//! `deploy/nginx.conf`, in a real nginx in front of three nodes.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use serde_json::json;

use crate::server::Server;
use crate::support::{Home, Outcome, assert_contains, at_once, available, eventually, repository};

/// What Debian's own `nginx.conf` would put round the site, and a header that names the node.
const FRAME: &str = "daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; add_header X-Node $upstream_addr always; include site.conf;
           client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t; }";

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

#[test]
fn nginx_keeps_a_cell_on_one_node_until_that_dies() {
    if !available("nginx", Command::new("nginx").arg("-v")) {
        return;
    }
    let Some(home) = Home::on_postgres() else { return };
    let mut nodes = at_once(3, |_| Server::start(&home));
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut site = std::fs::read_to_string(repository("deploy/nginx.conf")).unwrap();
    for (n, node) in nodes.iter().enumerate() {
        site = site.replace(&format!("10.0.0.1{}:7420", n + 1), &node.url["http://".len()..]);
    }
    home.file(
        "site.conf",
        site.replace("listen 443", &format!("listen {address}")).replace("/etc/cells/tls/", ""),
    );
    let request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
                   -keyout key.pem -out certificate.pem";
    Outcome::of(home.command("openssl").args(request.split(' ')), "").with_status(0);
    let options = ["-e", "stderr", "-c", home.file("nginx.conf", FRAME), "-p"];
    let _nginx = Nginx(home.command("nginx").args(options).arg(home.path()).spawn().unwrap());
    eventually(|| TcpStream::connect(&address).is_ok());

    let bearer = format!("Authorization: Bearer {}", nodes[0].key);
    let curl = |path: &str, more: &[&str]| {
        let mut curl = home.command("curl");
        curl.args(["-si", "--noproxy", "*", "--cacert", "certificate.pem", "-H", &bearer]).args(more);
        Outcome::of(curl.arg(format!("https://{address}{path}")), "").stdout
    };
    let node_of = |cell: usize, tool: &str, goal: &str| {
        let body = json!({"prolog": goal, "namespace": format!("c{cell}")}).to_string();
        let reply = curl(&format!("/v1/tools/{tool}"), &["-d", &body]);
        assert_contains(&reply, &["200 OK", "\"revision\":1"]);
        // After a failure, the header lists every node that was tried.
        reply.lines().find(|it| it.starts_with("X-Node")).unwrap().rsplit(' ').next().unwrap().to_string()
    };
    let homes: Vec<_> = (0..16).map(|cell| node_of(cell, "logic.constrain", "n(1).")).collect();
    let readers = || (0..16).map(|cell| node_of(cell, "logic.query", "n(X)")).collect::<Vec<_>>();
    assert_eq!(readers(), homes);
    assert!(BTreeSet::from_iter(&homes).len() > 1, "{homes:?}");

    let upgrade = ["Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"];
    let headers = upgrade.into_iter().chain(["Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="]);
    let options: Vec<_> = headers.flat_map(|it| ["-H", it]).chain(["--max-time", "2"]).collect();
    assert_contains(curl("/ws", &options), &["101 Switching"]);

    nodes.retain(|node| !node.url.ends_with(&homes[0]));
    for (before, after) in homes.iter().zip(readers()) {
        assert_eq!(*before == after, *before != homes[0], "only the dead node's cells move");
    }
}
