//! Whoever makes a backup can seal anything in it. The check finds it malformed, or else the cell can be used.
//!
//! It lies here, and not in the suite, since it needs the cell's key.

#[expect(dead_code, reason = "nothing here is text")]
#[path = "../../../syntax/tests/suite/mutate.rs"]
mod mutate;

use cells_syntax::{Indicator, parse};

use crate::sql::params;
use crate::{Options, Result, Scope, Source, Store};

/// One that has pages and indexes, a small predicate in its catalogue, and commits before and after its base.
fn fill(store: &Store, scope: &Scope) -> Result<()> {
    let write = |source: &str, texts: &[String]| {
        let mut draft = store.view(scope)?.draft();
        draft.withdraw("guess")?;
        for text in texts {
            draft.append(parse(text).expect("a clause").as_ref(), &Source::new(source, "ada"))?;
        }
        store.commit(draft)
    };
    write(
        "file",
        &Vec::from_iter((0..12).map(|n| format!("p({n}, f([{}], \"text\", 2.5))", ["a"; 60].join(",")))),
    )?;
    let view = write("guess", &["p(X, Y) :- q(X), Y = 12345678901234567890123".into(), "q(1)".into()])?;
    store.shared.fold(view.state)?;
    write("late", &["p(x, y)".into(), "q(2)".into()]).map(drop)
}

/// Reads every revision, and drafts a change.
fn exercise(store: &Store, scope: &Scope) -> Result<()> {
    let view = store.view(scope)?;
    for revision in 0..=view.revision() {
        let then = view.at(revision)?;
        for (indicator, _) in then.predicates() {
            for page in then.pages(indicator) {
                page?.iter().for_each(|row| drop(row.term.to_term().to_string()));
            }
        }
    }
    view.changes(0)?.iter().flat_map(|commit| &commit.changes).for_each(|it| it.edits().for_each(drop));
    let mut draft = view.draft();
    draft.assert(parse("p(3, new)").expect("a clause").as_ref(), &Source::new("new", "ada"))?;
    draft.withdraw("file")?;
    draft.forget(&Indicator::new("q", 1)).map(drop)
}

#[test]
fn a_check_finds_what_was_sealed_malformed_or_else_it_can_be_read() -> Result<()> {
    let folder = tempfile::tempdir().expect("a folder");
    let (store, scope) = (Store::open(Options::new(folder.path()))?, Scope::new("ada", "local", "main"));
    fill(&store, &scope)?;
    let (cell, database) = (store.view(&scope)?.cell().clone(), &store.shared.database);
    let mut sealed = Vec::new();
    for row in database.query("SELECT sealed, kind, number FROM documents", params![])? {
        let place = [row.count(1), row.count(2), 0].map(u64::to_be_bytes).concat();
        sealed.push(("documents", [&place[..], b"document"].concat(), row.bytes(0).to_vec()));
    }
    for row in database.query("SELECT sealed, tree, high FROM pages", params![])? {
        sealed.push(("pages", [&row.int(1).to_be_bytes(), row.bytes(2)].concat(), row.bytes(0).to_vec()));
    }
    assert_eq!(sealed.len(), 7, "three commits, the catalogue, a page of clauses and two of indexes");
    let open = |(_, place, bytes): &(_, Vec<u8>, Vec<u8>)| cell.key.open(place, bytes.clone());
    let plain = sealed.iter().map(open).collect::<Result<Vec<_>>>()?;
    let swap = |table: &str, old: &Vec<u8>, new: &Vec<u8>| {
        let update = format!("UPDATE {table} SET sealed = ?2 WHERE sealed = ?1");
        assert_eq!(database.with(|sql| sql.execute(&update, params![old, new])), Ok(1));
        store.shared.heads.forget(&scope);
    };
    mutate::each_case(
        600,
        |rng| (rng.usize(..plain.len()), rng.fork()),
        |(which, rng)| {
            let (table, place, original) = &sealed[*which];
            let forged = cell.key.seal(place, mutate::bytes(&mut rng.clone(), &plain[*which..=*which]));
            swap(table, original, &forged);
            let is_sound = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                store.check().is_ok_and(|health| health.faults.is_empty()) && exercise(&store, &scope).is_ok()
            }));
            swap(table, &forged, original);
            is_sound.expect("no panic")
        },
    );
    Ok(())
}
