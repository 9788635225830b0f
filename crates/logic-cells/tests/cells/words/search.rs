//! `logic.search`, with no model, with an endpoint, and with the real model.

use std::process::Command;

use serde_json::{Value, json};

use super::Mock;
use crate::support::{CELLS, Home, Outcome, assert_contains, available, python_with, repository};

const NOTES: &str = "note(ada, 'Just adopted a labrador puppy'). note(bo, 'Runs the payroll on Fridays').
    depends_on(billingApi, auth_service). depends_on(web, billingApi). lives_in('Zoë Núñez', '東京都').
    relation(ada, works_at, acme). affects(Changed, Other) :- depends_on(Other, Changed).";

fn texts(reply: &Value) -> Vec<&str> {
    reply["results"].as_array().unwrap().iter().map(|hit| hit["text"].as_str().unwrap()).collect()
}

fn search(home: &Home, text: &str, kind: &str) -> Value {
    home.call("logic.search", json!({"text": text, "kind": kind}))
}

/// Its vectors count a text's letters.
fn embedding_endpoint(home: &Home) -> Mock {
    let mock = Mock::start(|request| {
        let counts =
            |text: &Value| ('a'..='z').map(|c| text.as_str().unwrap().matches(c).count()).collect::<Vec<_>>();
        let texts = request["input"].as_array().unwrap().iter().enumerate().rev();
        let data: Vec<_> =
            texts.map(|(index, text)| json!({"index": index, "embedding": counts(text)})).collect();
        (200, json!({"data": data}).to_string())
    });
    home.file("cells.toml", format!("[embeddings]\nurl = '{}'\nmodel = 'letters'", mock.url));
    mock
}

fn embedded(mock: &Mock) -> Vec<Value> {
    mock.received()
        .into_iter()
        .flat_map(|(_, request)| request["input"].as_array().unwrap().clone())
        .collect()
}

#[test]
fn keywords_find_each_kind_by_stem_and_by_part_of_a_name() {
    let home = Home::with(NOTES);
    let found = search(&home, "who is running payrolls?", "fact");
    assert_eq!(texts(&found), ["note(bo, 'Runs the payroll on Fridays')"]);
    assert_eq!(found["ranking"], json!(["keywords"]));
    assert_contains(&found["note"], &["cells fetch-model"]);
    assert_eq!(texts(&search(&home, "billing", "entity")), ["billingApi"]);
    assert_eq!(texts(&search(&home, "zoe nunez", "entity")), ["'Zoë Núñez'"]);
    assert_eq!(texts(&search(&home, "東京", "fact")).len(), 1);
    assert_eq!(texts(&search(&home, "working", "predicate")), ["relation(_, works_at, _)"]);
    assert_contains(texts(&search(&home, "affect", "rule"))[0], &["affects(Changed, Other)"]);
    assert_contains(home.ok(&["search", "default", "labrador"]), &["fact", "note(ada,"]);
    home.cells(&["search", "default", "zebra"]).with_status(1);
    assert_eq!(home.call("logic.search", json!({"namespace": "other", "text": "ada"}))["results"], json!([]));
    assert_eq!(home.error("logic.search", json!({"text": " "}))["code"], "invalid_argument");
    assert_eq!(home.error("logic.search", json!({"text": "a", "ranking": "meaning"}))["code"], "no_model");
}

#[test]
fn vectors_outlive_the_process_and_not_an_erasure() {
    let home = Home::with(NOTES);
    let mock = embedding_endpoint(&home);
    home.ok(&["assert", "default", "code(vault, zyzzyva)"]);
    assert!(embedded(&mock).is_empty(), "a write waits for no model");
    let found = home.call("logic.search", json!({"text": "yzzyvaz", "limit": 1}));
    assert_eq!((texts(&found), &found["ranking"]), (vec!["zyzzyva"], &json!(["keywords", "meaning"])));
    assert!(embedded(&mock).contains(&json!("vault code zyzzyva")));
    home.call("logic.search", json!({"text": "again"}));
    assert_eq!(embedded(&mock), ["again"]);
    for file in std::fs::read_dir(home.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("zyzzyva"));
    }

    // Had its vectors stayed, the same fact would need none.
    home.call("logic.forget", json!({"pattern": "code(vault, _)", "erase": true}));
    home.ok(&["assert", "default", "code(vault, zyzzyva)"]);
    home.call("logic.search", json!({"text": "again"}));
    assert!(embedded(&mock).contains(&json!("zyzzyva")));
}

#[test]
fn vectors_find_their_documents_in_a_stored_index() {
    let facts: String = (0..2600).map(|n| format!("item(i{n}).\n")).collect();
    let home = Home::with(&format!("{facts} code(vault, zyzzyva)."));
    search(&home, "vault", "fact");
    let mock = embedding_endpoint(&home);
    let best = || home.call("logic.search", json!({"text": "yzzyvaz", "limit": 1, "wait": true}));
    assert_eq!(texts(&best()), ["zyzzyva"]);
    assert!(embedded(&mock).len() > 5200);
    home.ok(&["forget", "default", "item(i7)"]);
    assert_eq!(texts(&best()), ["zyzzyva"]);
    assert_eq!(embedded(&mock), ["yzzyvaz"]);
}

#[test]
fn a_failing_embedding_model_leaves_keywords_and_says_so() {
    let (home, mock) = (Home::with(NOTES), Mock::start(|_| (429, "slow down".into())));
    let endpoint = format!("[embeddings]\nurl = '{}'\nmodel = 'm'", mock.url);
    for (settings, why) in [(endpoint.as_str(), "429"), ("[search]\nmodel_folder = 'nowhere'", "config.json")]
    {
        home.file("cells.toml", settings);
        let found = search(&home, "puppy", "fact");
        assert_eq!((texts(&found).len(), &found["ranking"]), (1, &json!(["keywords"])));
        assert_contains(&found["note"], &[why]);
    }
}

#[test]
fn an_embedding_that_is_empty_endless_or_misnumbered_is_a_failure_of_the_model() {
    let home = Home::with(NOTES);
    let items: [fn(usize) -> Value; 3] = [
        |index| json!({"index": index, "embedding": []}),
        |index| json!({"index": index, "embedding": [1e300, 1]}),
        |index| json!({"index": index / 2, "embedding": [1, 2]}),
    ];
    for item in items {
        let mock = Mock::start(move |request| {
            let each = (0..request["input"].as_array().unwrap().len()).map(item);
            (200, json!({"data": Vec::from_iter(each)}).to_string())
        });
        home.file("cells.toml", format!("[embeddings]\nurl = '{}'\nmodel = 'm'", mock.url));
        assert_contains(&search(&home, "p", "fact")["note"], &["an embedding for each text"]);
    }
}

#[test]
fn only_a_search_that_waits_tries_a_busy_endpoint_again() {
    let (home, mock) = (Home::with(NOTES), Mock::start(|_| (503, "loading".into())));
    home.file("cells.toml", format!("[embeddings]\nurl = '{}'\nmodel = 'm'", mock.url));
    search(&home, "puppy", "fact");
    assert_eq!(mock.received().len(), 1);
    assert_contains(home.error("logic.search", json!({"text": "puppy", "wait": true})), &["loading"]);
    assert_eq!(mock.received().len(), 3);
}

#[test]
fn a_models_files_are_read_however_they_were_saved() {
    let home = Home::with(NOTES);
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": 4, "intermediate_size": 4, "vocab_size": 3,
        "num_attention_heads": 1, "num_hidden_layers": 1, "type_vocab_size": 1, "max_position_embeddings": 8,
        "layer_norm_eps": 0.1,
    });
    home.file("cells.toml", "[search]\nmodel_folder = '.'");
    home.file("config.json", format!("\u{feff}{config}"));
    let words = "\u{feff}[CLS]\r\n[SEP]\r\n[UNK]\r\n".encode_utf16();
    home.file("vocab.txt", Vec::from_iter(words.flat_map(u16::to_le_bytes)));
    assert_contains(&search(&home, "puppy", "fact")["note"], &["model.safetensors"]);
    home.file("tokenizer_config.json", "{");
    assert_contains(&search(&home, "puppy", "fact")["note"], &["tokenizer_config.json"]);
}

#[test]
fn a_download_with_the_wrong_checksum_installs_nothing() {
    let (home, hub) = (Home::new(), Mock::start(|_| (200, "{}".into())));
    let mut fetch = home.command(CELLS);
    fetch.arg("fetch-model").env("HF_ENDPOINT", &hub.url).env("HF_HUB_CACHE", home.path());
    assert_contains(Outcome::of(&mut fetch, "").with_status(2).stderr, &["config.json", "checksum"]);
    assert!(!home.path().join("model").exists());
}

#[test]
fn the_real_model_finds_by_meaning_and_agrees_with_its_makers_figures() {
    let folder = std::env::var("CELLS_TEST_EMBEDDING_MODEL").unwrap_or_default();
    if !available("the folder CELLS_TEST_EMBEDDING_MODEL", Command::new("test").args(["-d", &folder])) {
        return;
    }
    let home = Home::with(&format!(
        "{NOTES} entity('It\\'s so sunny outside!'). entity('He drove to the stadium.')."
    ));
    home.file("cells.toml", format!("[search]\nmodel_folder = '{folder}'"));
    let found = home.call("logic.search", json!({"text": "Who has a dog?", "kind": "fact", "wait": true}));
    assert_eq!(texts(&found)[0], "note(ada, 'Just adopted a labrador puppy')");
    // The quick start of sentence-transformers gives 0.6660 for this pair.
    let weather =
        home.call("logic.search", json!({"text": "The weather is lovely today.", "ranking": "meaning"}));
    assert!((weather["results"][0]["score"].as_f64().unwrap() - 0.666).abs() < 0.005, "{weather}");
}

#[test]
fn a_running_server_embeds_writes_follows_changes_and_offers_summaries() {
    let Some(python) = python_with("mcp") else { return };
    let home = Home::new();
    let mock = embedding_endpoint(&home);
    let script = repository("crates/logic-cells/tests/cells/words/client.py");
    Outcome::of(home.command(python).arg(script).arg(CELLS), "").with_status(0);
    let texts = embedded(&mock);
    let place = |text| texts.iter().position(|it| it == text).unwrap();
    assert!(place("ada likes quiz") < place("zqiu"), "the fact was embedded before any search");
}
