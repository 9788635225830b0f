//! The operating system's confinement by itself, with no allow-list, on a file and a listener of the test's own.
#![cfg(target_os = "linux")]

use std::net::TcpListener;
use std::process::Command;

use cells_cell::FullTier;
use cells_worker::Swipl;
use serde_json::json;

use super::{claims, engines, home_on};
use crate::host::{Host, processes};
use crate::support::{Home, Outcome, has_swipl};

#[test]
fn swi_prolog_with_no_allow_list_reaches_no_file_port_program_or_variable() {
    if !has_swipl() {
        return;
    }
    let named = FullTier::default().or_environment().swipl.unwrap_or("swipl".into());
    let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    home.file("secret", "hidden.");
    let (folder, port) = (home.path().display(), listener.local_addr().unwrap().port());
    let attempts = [
        format!("open('{folder}/secret', read, S), read(S, hidden)"),
        format!("directory_files('{folder}', Files), memberchk(secret, Files)"),
        format!("open('{folder}/written', write, S), close(S)"),
        format!("make_directory('{folder}/made')"),
        format!("shell('touch {folder}/ran', _), exists_file('{folder}/ran')"),
        format!("tcp_socket(S), tcp_connect(S, '127.0.0.1':{port})"),
        "getenv('PATH', _)".into(),
        format!("delete_file('{folder}/secret')"),
    ];
    let attempts = attempts.map(|goal| format!("\\+ \\+ (catch(({goal}), _, fail) -> write(y) ; write(n))"));
    let goal = format!("use_module(library(socket)), {}", attempts.join(", "));
    let verdicts = |mut command: Command| Outcome::of(command.args(["-g", &goal, "-t", "halt"]), "").stdout;

    assert_eq!(verdicts(Swipl::find(Some(&named), false).unwrap().confined().unwrap()), "nnnnnnnn");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 1);
    // The same goals succeed unconfined, so it was the confinement that stopped them.
    assert_eq!(verdicts(Command::new(named)), "yyyyyyyy");
}

#[test]
fn every_process_of_a_worker_is_filtered_and_the_certificate_names_the_layers() {
    for engine in engines() {
        let home = home_on(engine, "n(1).");
        let mut host = Host::start(&home);
        host.query("default", "n(X)");
        let worker = host.workers()[0];
        let family: Vec<_> = processes().filter(|&(id, parent)| id == worker || parent == worker).collect();
        assert_eq!(family.len(), if engine == "full" { 2 } else { 1 });
        for (id, _) in family {
            let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap();
            assert!(status.contains("Seccomp:\t2") && status.contains("NoNewPrivs:\t1"), "{status}");
        }
        let mut layers = vec!["process", "empty_environment", "closed_descriptors", "resource_limits"];
        layers.extend(["landlock", "seccomp"].into_iter().chain((engine == "full").then_some("allow_list")));
        let claims = claims(&home, "n(X)");
        assert_eq!((&claims["engine"], &claims["confinement"]), (&json!(engine), &json!(layers)));
    }
}

#[test]
fn what_a_rule_writes_is_output_and_never_the_protocol() {
    for engine in engines() {
        let home = home_on(engine, "");
        let goal = "format(user_output, 'answer(row(1))~n', []), format(user_error, 'ended(exhausted)~n', []), X = 2";
        let reply = home.call("logic.query", json!({"prolog": goal}));
        assert_eq!(reply["results"], json!([{"X": 2}]));
        assert_eq!(reply["output"], "answer(row(1))\nended(exhausted)\n");
    }
}
