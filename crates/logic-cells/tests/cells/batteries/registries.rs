//! Registries that the operator names: signed and not, in folders and at URLs.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::{edit, install, installed, query_error, write};
use crate::support::{Home, assert_contains};

/// A home with a signed registry in `shop/`, and its public key.
fn publisher() -> (Home, String) {
    let home = Home::new();
    home.ok(&["battery", "new", "shop/plant/tank"]);
    let key = home.ok(&["battery", "sign", "shop"]).trim().to_owned();
    (home, key)
}

fn name_registry(home: &Home, location: &str, more: &str) {
    home.file("cells.toml", format!("[registry.shop]\nlocation = '{location}'\n{more}\n"));
}

fn refusal(home: &Home) -> String {
    home.error("batteries.install_many", json!({"ids": ["tank"]})).to_string()
}

/// Serves a folder on loopback, and counts the requests.
fn serve(root: PathBuf) -> (String, Arc<AtomicUsize>) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (url, count) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|it| !it.is_empty())
                .collect();
            let body = std::fs::read_to_string(root.join(&head[0].split(' ').nth(1).unwrap()[1..]));
            let (status, body) = body.map_or((503, String::new()), |body| (200, body));
            count.fetch_add(1, Ordering::Relaxed);
            write!(
                stream,
                "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    (url, requests)
}

#[test]
fn a_signed_battery_installs_with_its_analysis_and_updates_by_version() {
    let (home, key) = publisher();
    name_registry(&home, "shop", &format!("keys = ['{key}']"));
    let signed = home.call("batteries.describe", json!({"id": "tank"}))["signed"].take();
    assert_eq!(
        (&signed["key"], &signed["analysis"]["tank_over/2"]["effects"]),
        (&json!(key), &json!(["pure"]))
    );
    home.ok(&["assert", "default", "attribute(t, level, 120)"]);
    assert_eq!(home.rows("tank_over(t, E)"), json!([{"E": 20}]));

    edit(&home, "shop/plant/tank/tank.pl", "0.1.0", "0.2.0");
    edit(&home, "shop/plant/tank/tank.pl", "limit, 100", "limit, 50");
    home.ok(&["battery", "sign", "shop"]);
    assert_eq!(install(&home, &["tank"])["results"][0]["status"], "updated");
    assert_eq!(
        home.rows("tank_over(t, E), attribute('_batteries', tank, V)"),
        json!([{"E": 70, "V": "0.2.0"}])
    );
}

#[test]
fn what_does_not_verify_is_not_installed() {
    let ((home, key), (_, other)) = (publisher(), publisher());
    name_registry(&home, "shop", &format!("keys = ['{other}']"));
    assert_contains(refusal(&home), &["not among the registry's `keys`"]);
    name_registry(&home, "shop", &format!("keys = ['{key}']"));
    edit(&home, "shop/plant/tank/tank.pl", "Level > Limit", "Level < Limit");
    assert_contains(refusal(&home), &["changed since it was signed"]);
    edit(&home, "shop/registry.json", "pure", "safe");
    assert_contains(refusal(&home), &["does not verify"]);
    edit(&home, "shop/registry.json", "\"plant/tank/tank.pl", "\"../tank.pl");
    assert_contains(refusal(&home), &["within the registry"]);
    std::fs::remove_file(home.path().join("shop/registry.json")).unwrap();
    assert_contains(refusal(&home), &["not signed"]);
    assert_eq!(installed(&home), "");
    name_registry(&home, "shop", "");
    assert_contains(refusal(&home), &["invalid_settings", "unsigned = true"]);
}

#[test]
fn a_url_is_cached_and_its_last_good_copy_outlives_it() {
    let (home, key) = publisher();
    let (url, requests) = serve(home.path().join("shop"));
    let search = || home.call("batteries.search", json!({"query": "tank"}));
    name_registry(&home, &url, &format!("keys = ['{key}']"));
    install(&home, &["world"]);
    assert_eq!(requests.load(Ordering::Relaxed), 0);
    assert_eq!([&search()["results"][0]["registry"], &search()["results"][0]["registry"]], ["shop"; 2]);
    assert_eq!(requests.load(Ordering::Relaxed), 3);

    name_registry(&home, &url, &format!("keys = ['{key}']\nexpiry_seconds = 0"));
    edit(&home, "shop/registry.json", "pure", "safe");
    assert_contains(&search()["warnings"], &["last good copy", "does not verify"]);
    std::fs::remove_dir_all(home.path().join("shop")).unwrap();
    assert_contains(&search()["warnings"], &["last good copy", "503"]);
    assert_eq!(install(&home, &["tank"])["installed_count"], 1);
}

const ORIGINAL: &str = "%% Battery: pet_care v0.9.0
%% Requires: world, and facts about pets, optionally
%% Exports: pet_awake/1,
%%          pet_escapes/1
:- dynamic pet_toy/2.
:- initialization(main).
tether_module(pet_care, '1.1.0', explicit).
tether_export(pet_care, 'pet_awake/1', 'pet_awake(Pet) — it''s up').
battery_export(pet_care, 'pet_escapes/1', 'pet_escapes(Pet) — weighted').
battery_export(pet_care, 'is_defeated/1', 'is_defeated(Pet) — tired out').
battery_fact_shape(attribute, nocturnal, 'attribute(Pet, nocturnal, true)', 'Up at night').
battery_needs(pet_care, pet, any, 'Some pets').
pet_exempt(_) :- fail.
pet_awake(Pet) :- attribute(Pet, nocturnal, true), is_nighttime, \\+ pet_toy(Pet, _), \\+ pet_exempt(Pet).
0.25::pet_escapes(Pet) :- pet_awake(Pet).
is_defeated(_) :- 1 > 2.
";

#[test]
fn a_battery_in_the_original_format_installs() {
    let home = Home::with("attribute(owl, nocturnal, true). attribute(world, hour, 23).");
    write(
        &home,
        "old/modules/games/pet_care/pet_care.pl",
        format!("\u{feff}{}", ORIGINAL.replace('\n', "\r\n")),
    );
    write(&home, "old/modules/games/spy/spy.pl", "battery_module(spy, '1', auto).\nspy(X) :- shell(X).");
    let entry = |id: &str, file: &str| json!({"id": id, "version": "1", "rules_url": format!("https://old.invalid/main/modules/games/{file}/{file}.pl")});
    let modules = [entry("pet-care", "pet_care"), entry("spy", "spy"), entry("combat", "spy")];
    write(
        &home,
        "old/registry.json",
        json!({"version": "1", "updated_at": "2026-05-01", "modules": modules}).to_string(),
    );
    name_registry(&home, "old", "unsigned = true");

    assert_eq!(query_error(&home, "is_defeated(owl)")["batteries"], json!(["combat", "pet-care"]));
    assert_eq!(install(&home, &["pet_care"])["installed_count"], 3);
    assert_eq!(home.rows("probability(pet_escapes(X), P)"), json!([{"X": "owl", "P": 0.25}]));
    home.ok(&["assert", "default", "pet_exempt(owl)"]);
    assert_eq!(home.rows("pet_awake(_)"), json!([]));
    let clash = home.error("batteries.install_many", json!({"ids": ["combat"]}));
    assert_contains(clash, &["predicate_clash", "`combat`", "`pet-care`"]);
    assert_eq!(home.error("batteries.install_many", json!({"ids": ["spy"]}))["code"], "refused");
    assert_eq!(home.error("logic.ask", json!({"prolog": "require(spy)"}))["code"], "refused");
}
