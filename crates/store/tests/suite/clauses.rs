//! Clauses, their order and their sources.

use cells_store::{Edit, Error, Replaced, Scope, Source, Store, now};
use cells_syntax::{Indicator, Properties, Term};

use crate::support::*;

on_both! {
    an_unwritten_cell_is_empty_and_stays_unwritten,
    a_known_clause_gains_a_source_and_no_copy,
    a_file_is_replaced_in_place,
    a_file_that_keeps_growing_in_one_spot_keeps_its_order,
    an_emptied_predicate_stays_known_until_the_cell_is_cleared,
    clauses_are_found_by_handle_and_by_first_argument,
    a_write_to_a_large_cell_reads_only_a_few_pages,
    a_bulk_load_is_not_repeated_in_the_changes,
    a_stale_draft_is_a_conflict,
    a_clause_goes_when_its_last_source_expires,
    cells_are_apart_and_a_destroyed_one_starts_afresh,
    a_cell_cannot_outgrow_its_quota,
}

fn an_unwritten_cell_is_empty_and_stays_unwritten(place: &Place) -> Outcome {
    let store = place.open()?;
    let view = change(&store, |draft| draft.withdraw("nobody"))?;
    assert_eq!((view.revision(), view.id(), listing(&view)?), (0, None, vec![]));
    assert_eq!(view.at(1).err(), Some(Error::NoSuchRevision { head: 0 }));
    assert_eq!(view.draft().append(term("7").as_ref(), &source("a")), Err(Error::NotCallable));
    assert!(store.scopes()?.is_empty());
    Ok(())
}

fn a_known_clause_gains_a_source_and_no_copy(place: &Place) -> Outcome {
    let store = place.open()?;
    assert_all(&store, "a", &["p(1)", "p(2)", "p(1)", "p(X) :- q(X, _)"])?;
    assert_eq!(assert_all(&store, "a", &["p(1)"])?.revision(), 1);
    let view = assert_all(&place.open()?, "b", &["p(2)", "p(Y) :- q(Y, _)"])?;
    assert_eq!(view.predicate(&p(1)).map(|it| (it.facts, it.rules)), Some((2, 1)));
    assert!(view.changes(1)?[0].changes[0].edits().all(|edit| matches!(edit, Edit::Amended(_))));
    let (gone, view) = store.write(&scope("main"), |draft| draft.withdraw("a"))?;
    assert_eq!(gone.iter().map(|(_, clause)| &clause.term).collect::<Vec<_>>(), [&term("p(1)")]);
    assert_eq!(listing(&view)?.len(), 2);
    assert_eq!(view.rules()?[0].1.held.sources[0].name, "b");
    Ok(())
}

fn reload(store: &Store, clauses: &[impl AsRef<str>]) -> Outcome<(Replaced, Vec<String>)> {
    let terms: Vec<_> = clauses.iter().map(|clause| term(clause.as_ref())).collect();
    let (counts, view) =
        store.write(&scope("main"), |it| it.replace(&source("file"), terms.iter().map(Term::as_ref)))?;
    Ok((counts, listing(&view)?))
}

fn a_file_is_replaced_in_place(place: &Place) -> Outcome {
    let store = place.open()?;
    assert_all(&store, "other", &["p(before)"])?;
    reload(&store, &["p(a)", "p(b)", "p(b)", "p(c)", "q(x)"])?;
    let before = assert_all(&store, "other", &["p(after)"])?;
    assert_eq!(
        reload(&store, &["p(a)", "p(b)", "p(b)", "p(c)", "q(x)"])?.0,
        Replaced { added: 0, kept: 5, removed: 0 }
    );
    assert_eq!(store.view(&scope("main"))?.revision(), before.revision());

    let (counts, clauses) = reload(&store, &["p(top)", "p(c)", "p(b)", "p(end)"])?;
    assert_eq!(clauses, ["p(before)", "p(top)", "p(c)", "p(b)", "p(end)", "p(after)"]);
    assert_eq!(counts, Replaced { added: 2, kept: 2, removed: 3 });
    Ok(())
}

fn a_file_that_keeps_growing_in_one_spot_keeps_its_order(place: &Place) -> Outcome {
    let (store, mut file) = (place.open()?, vec!["p(first)".to_owned(), "p(last)".into()]);
    reload(&store, &file)?;
    assert_all(&store, "other", &["p(after)"])?;
    for n in 0..45 {
        file.insert(1, format!("p({n})"));
        assert_eq!(reload(&store, &file)?.1, [&file[..], &["p(after)".into()]].concat());
    }
    Ok(())
}

fn an_emptied_predicate_stays_known_until_the_cell_is_cleared(place: &Place) -> Outcome {
    let (store, dynamic) = (place.open()?, Properties { dynamic: true, ..Properties::default() });
    assert_all(&store, "a", &["p(1)"])?;
    change(&store, |draft| {
        draft.declare(&p(2), &dynamic);
        draft.set_settings(*b"operators");
        draft.withdraw("a")
    })?;
    let view = place.open()?.view(&scope("main"))?;
    assert_eq!(view.predicates().iter().map(|(it, _)| it.arity).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(
        (view.predicate(&p(2)).map(|it| &it.properties), view.settings()),
        (Some(&dynamic), &b"operators"[..])
    );
    assert!(change(&store, |draft| draft.clear())?.predicates().is_empty());
    assert_eq!(view.at(1)?.settings(), b"");
    Ok(())
}

fn clauses_are_found_by_handle_and_by_first_argument(place: &Place) -> Outcome {
    let store = place.open()?;
    load_pairs(&store, 30_000)?;
    let view = assert_all(&store, "a", &["p(7, new)", "p(_, any)"])?;
    let mut draft = view.draft();
    let found = draft.with_first_argument(&p(2), term("7").as_ref())?.into_iter().map(|it| it.term);
    assert_eq!(found.collect::<Vec<_>>(), [term("p(7, 0)"), term("p(7, new)"), term("p(_, any)")]);
    let handle = view.handle(pair(29_000, 0).as_ref());
    assert_eq!(draft.by_handle(&handle)?[0].1.term, pair(29_000, 0));
    for wrong in ["", "é", &handle[..20], &view.handle(pair(29_000, 1).as_ref())] {
        assert_eq!(draft.by_handle(wrong)?, []);
    }
    Ok(())
}

fn a_write_to_a_large_cell_reads_only_a_few_pages(place: &Place) -> Outcome {
    load_pairs(&place.open()?, 50_000)?;
    // Spoil every page of clauses but the first and the last.
    place.tamper(
        "UPDATE pages SET sealed = high WHERE tree = 0 AND high IN (SELECT high FROM pages WHERE tree = 0 ORDER BY high LIMIT 999 OFFSET 1)
         AND high IN (SELECT high FROM pages WHERE tree = 0 ORDER BY high DESC LIMIT 999 OFFSET 1)",
    )?;
    let store = place.open()?;
    assert_all(&store, "a", &["p(3, 0)", "p(50000, 0)", "p(X, X) :- true"])?;
    assert_eq!(store.view(&scope("main"))?.rules()?.len(), 1);
    let view = change(&store, |draft| draft.withdraw("a"))?;
    assert_eq!(view.predicate(&p(2)).map(|it| it.facts), Some(50_000));
    assert!(matches!(listing(&view), Err(Error::Damaged(_))));
    Ok(())
}

fn a_bulk_load_is_not_repeated_in_the_changes(place: &Place) -> Outcome {
    let store = place.open()?;
    assert_all(&store, "a", &["p(a, a)"])?;
    let view = load_pairs(&store, 30_000)?;
    assert!(view.changes(1)?[0].changes[0].is_partial());
    assert_eq!((listing(&view)?.len(), listing(&view.at(1)?)?), (30_001, vec!["p(a,a)".into()]));
    let cleared = change(&store, |draft| draft.clear())?;
    assert_eq!((listing(&cleared)?.len(), listing(&cleared.at(2)?)?), (0, listing(&view)?));
    assert_eq!(place.count("SELECT COUNT(*) FROM pages")?, 0);
    Ok(())
}

fn a_stale_draft_is_a_conflict(place: &Place) -> Outcome {
    let store = place.open()?;
    for other in ["p(1)", "p(2)"] {
        let mut draft = store.view(&scope("main"))?.draft();
        draft.append(term("p(lost)").as_ref(), &source("a"))?;
        assert_all(&place.open()?, "b", &[other])?;
        assert_eq!(store.commit(draft).err(), Some(Error::Conflict));
    }
    assert_eq!(listing(&store.view(&scope("main"))?)?, ["p(1)", "p(2)"]);
    Ok(())
}

fn a_clause_goes_when_its_last_source_expires(place: &Place) -> Outcome {
    let store = place.open()?;
    load_pairs(&store, 30_000)?;
    let until = |expires| Source { expires: Some(expires), ..source("weather") };
    let written = change(&store, |draft| {
        draft.assert(term("rain").as_ref(), &until(now() - 1))?;
        draft.assert(pair(5, 0).as_ref(), &until(now() - 1))?;
        draft.assert(term("sun").as_ref(), &until(now() + 3_600_000_000))
    })?;
    let view = place.open()?.view(&scope("main"))?;
    let count = |name| view.predicate(&Indicator::new(name, 0)).map(|it| it.facts);
    assert_eq!((view.revision(), count("rain"), count("sun")), (written.revision() + 1, Some(0), Some(1)));
    assert!(!view.draft().find(pair(5, 0).as_ref())?[0].held.is_by("weather"));
    assert_eq!(store.view(&scope("main"))?.revision(), view.revision());
    Ok(())
}

fn cells_are_apart_and_a_destroyed_one_starts_afresh(place: &Place) -> Outcome {
    let (store, neighbour) = (place.open()?, Scope::new("ad", "alocal", "main"));
    let old = load_pairs(&store, 30_000)?;
    store.write(&neighbour, |draft| draft.append(term("p(theirs)").as_ref(), &source("a")))?;
    assert_eq!(store.namespaces("ada", "local")?, ["main"]);
    assert_eq!((place.open()?.destroy(&scope("main"))?, store.destroy(&scope("main"))?), (true, false));
    assert_eq!(listing(&old), Err(Error::Dropped));
    let new = assert_all(&store, "a", &["p(new)"])?;
    assert_eq!((new.revision(), listing(&new)?), (1, vec!["p(new)".into()]));
    assert_ne!(new.id(), old.id());
    assert_eq!(listing(&store.view(&neighbour)?)?, ["p(theirs)"]);
    Ok(())
}

fn a_cell_cannot_outgrow_its_quota(place: &Place) -> Outcome {
    load_pairs(&place.open()?, 100)?;
    let store = place.open_with(|options| options.quota = 500)?;
    assert!(matches!(assert_all(&store, "a", &["q"]), Err(Error::Quota { quota: 500, .. })));
    assert_eq!(change(&store, |draft| draft.withdraw("bulk"))?.bytes(), 0);
    Ok(())
}
