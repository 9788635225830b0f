//! The docs name every setting, and give the true defaults.

use std::fs;

use cells_platform::Settings;

use super::examples::blocks;
use crate::support::{Home, repository};

/// Each table of `cells.toml`, and the page that describes it.
const TABLES: [(&str, &str); 14] = [
    ("limits", "settings"),
    ("storage", "settings"),
    ("workers", "settings"),
    ("full", "settings"),
    ("quota", "settings"),
    ("credits", "settings"),
    ("mcp", "settings"),
    ("server", "server"),
    ("server.onramp", "server"),
    ("upstream.NAME", "gateway"),
    ("registry.NAME", "batteries"),
    ("search", "search"),
    ("embeddings", "search"),
    ("language", "search"),
];

fn page(name: &str) -> String {
    fs::read_to_string(repository(&format!("docs/{name}.md"))).unwrap()
}

fn read(text: &str) -> cells_platform::Result<Settings> {
    let home = Home::on(None);
    home.file("cells.toml", text);
    Settings::read(home.path())
}

/// The names that may stand under a heading, as the refusal of another lists them.
fn names_under(heading: &str) -> Vec<String> {
    let refusal = read(&format!("{heading}\nnonesuch = 1")).unwrap_err().to_string();
    refusal.split_once("expected").unwrap().1.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

#[test]
fn every_setting_is_described() {
    for name in names_under("") {
        assert!(TABLES.iter().any(|(table, _)| table.split('.').next() == Some(&name)), "[{name}] is new");
    }
    for (table, home_page) in TABLES {
        let (heading, text) = (format!("[{table}]"), page(home_page));
        assert!(page("settings").contains(&heading), "docs/settings.md lacks {heading}");
        for name in names_under(&heading) {
            let forms = [format!("{name} = "), format!("`{name}`"), format!(".{name}]")];
            assert!(forms.iter().any(|form| text.contains(form)), "docs/{home_page}.md lacks {table}.{name}");
        }
    }
}

#[test]
fn the_settings_shown_are_the_defaults() {
    let shown = read(blocks(&page("settings"), "toml").next().unwrap()).unwrap();
    let plain = |it: &Settings| format!("{:?}", (&it.full, &it.quota, &it.credits, &it.mcp));
    assert_eq!(plain(&shown), plain(&Settings::default()));

    let (limits, workers, cells) = (shown.limits, shown.workers, cells_cell::Settings::default());
    assert_eq!(limits.seconds.unwrap().0, cells.limits.time);
    assert_eq!(limits.steps.unwrap().get(), cells.limits.steps);
    assert_eq!((limits.memory_mib.unwrap().get() as usize) << 20, cells.limits.memory);
    assert_eq!(limits.answers.unwrap().get(), cells.limits.answers);
    assert_eq!((limits.output_kib.unwrap().get() as usize) << 10, cells.limits.output);
    assert_eq!(workers.idle_seconds.unwrap().0, cells.idle);
    assert_eq!(workers.awake.unwrap().get(), cells.awake);

    let (storage, store) = (shown.storage, cells_store::Options::new("unused"));
    assert_eq!(
        [storage.quota_mib, storage.history_mib, storage.log_mib]
            .map(|it| u64::from(it.unwrap().get()) << 20),
        [store.quota, store.history.bytes, store.log.bytes]
    );
    assert_eq!(
        [storage.history_seconds, storage.log_seconds].map(|it| it.unwrap().0),
        [store.history.age, store.log.age]
    );
}
