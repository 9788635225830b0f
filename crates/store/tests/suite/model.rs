//! Random changes, checked against a plain list of clauses: now, in every view kept from before, and by replay.

use std::collections::{BTreeMap, BTreeSet};

use cells_store::{Draft, Edit, Error, Rows, Source, View};
use cells_syntax::{Indicator, Term};
use fastrand::Rng;

use crate::support::*;

on_both! { random_changes_agree_with_a_plain_list }

const SOURCES: [&str; 3] = ["a", "b", "file"];

/// The clauses of `p/2` in order, each with its sources.
type Model = Vec<(Term, BTreeSet<String>)>;

fn read(pages: impl Iterator<Item = Result<Rows, Error>>) -> Outcome<(Vec<i64>, Model)> {
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    let rows = pages.iter().flat_map(Rows::iter);
    let sources = |sources: &[Source]| sources.iter().map(|source| source.name.clone()).collect();
    let (positions, model): (Vec<_>, _) =
        rows.map(|row| (row.position, (row.term.to_term(), sources(&row.held.sources)))).unzip();
    assert!(positions.is_sorted_by(|a, b| a < b));
    Ok((positions, model))
}

/// In a large cell some are long, so that a few dozen fill a page.
fn clause(rng: &mut Rng, is_large: bool) -> Term {
    let key = if is_large { rng.i64(0..150) } else { rng.i64(0..12) * 3 };
    let fact = Term::compound("p", [Term::int(key / 3), Term::atom(&"x".repeat(key as usize % 3 * 1500))]);
    if key % 10 == 0 { Term::compound(":-", [fact, Term::atom("q")]) } else { fact }
}

fn held(model: &Model, name: &str) -> Vec<Term> {
    model.iter().filter(|(_, sources)| sources.contains(name)).map(|(term, _)| term.clone()).collect()
}

fn step(
    rng: &mut Rng,
    draft: &mut Draft,
    model: &mut Model,
    past: &[(View, Model)],
    is_large: bool,
) -> Outcome {
    let (name, term) = (SOURCES[rng.usize(..3)], clause(rng, is_large));
    // Some expire, though not within the test.
    let holder = Source { expires: rng.bool().then(|| i64::MAX - rng.i64(1..20)), ..source(name) };
    let alone = BTreeSet::from([name.to_owned()]);
    match rng.u32(..100) {
        0..40 => {
            let known = model.iter_mut().find(|(known, _)| *known == term);
            assert_eq!(draft.assert(term.as_ref(), &holder)?.new, known.is_none());
            match known {
                Some((_, sources)) => sources.extend(alone),
                None => model.push((term, alone)),
            }
        }
        40..50 => model.push((draft.append(term.as_ref(), &holder).map(|_| term)?, alone)),
        50..56 => model.insert(0, (draft.prepend(term.as_ref(), &holder).map(|_| term)?, alone)),
        56..80 => {
            let copies = draft.find(term.as_ref())?;
            assert_eq!(copies.len(), model.iter().filter(|(known, _)| *known == term).count());
            if let Some(index) = model.iter().position(|(known, _)| *known == term) {
                assert_eq!(
                    draft.remove(&p(2), copies[0].position)?.map(|it| it.term),
                    Some(model.remove(index).0)
                );
            }
        }
        80..82 => {
            draft.withdraw(name)?;
            model.retain_mut(|(_, sources)| !sources.remove(name) || !sources.is_empty());
        }
        82..92 => {
            let mut file = held(model, "file");
            file.retain(|_| rng.u32(..8) > 0);
            for _ in 0..if is_large && rng.u32(..25) == 0 { 400 } else { 3 } {
                file.insert(rng.usize(..=file.len()), clause(rng, is_large));
            }
            let (a, b) = (rng.usize(..file.len()), rng.usize(..file.len()));
            file.swap(a, b);
            draft.replace(&source("file"), file.iter().map(Term::as_ref))?;
            let before = std::mem::replace(model, read(draft.pages(&p(2)))?.1);
            let sorted =
                |model, name| BTreeSet::from_iter(held(model, name).iter().map(|it| it.bytes().to_vec()));
            assert_eq!(held(model, "file"), file);
            assert_eq!(
                [sorted(model, "a"), sorted(model, "b")],
                [sorted(&before, "a"), sorted(&before, "b")]
            );
        }
        92 if !past.is_empty() => {
            let (view, then) = &past[rng.usize(..past.len())];
            draft.restore(view)?;
            model.clone_from(then);
        }
        93 if rng.u32(..4) == 0 => assert_eq!(draft.clear()?, model.drain(..).count() as u64),
        _ => assert_eq!(
            Vec::from_iter(draft.held_by(name)?.into_iter().map(|it| it.1.term)),
            held(model, name)
        ),
    }
    Ok(())
}

fn check(view: &View, model: &Model) -> Outcome {
    assert!(read(view.pages(&p(2)))?.1 == *model, "revision {} differs", view.revision());
    let rules = model
        .iter()
        .map(|(term, _)| term)
        .filter(|it| it.as_ref().indicator() == Some(Indicator::new(":-", 2)));
    assert!(view.rules()?.iter().map(|(_, rule)| &rule.term).eq(rules));
    assert_eq!(view.predicate(&p(2)).map_or(0, |it| it.facts + it.rules), model.len() as u64);
    Ok(())
}

/// Follows the changes, as a worker does.
fn follow(copy: &mut BTreeMap<i64, Term>, view: &View, since: u64) -> Outcome {
    for change in view.changes(since)?.iter().flat_map(|commit| &commit.changes) {
        for edit in change.edits() {
            match edit {
                Edit::Added(row) => assert!(copy.insert(row.position, row.term.to_term()).is_none()),
                Edit::Removed(row) => assert!(copy.remove(&row.position) == Some(row.term.to_term())),
                Edit::Amended(row) => assert!(copy[&row.position].as_ref() == row.term),
            }
        }
        if change.is_partial() {
            let (positions, model) = read(view.pages(&p(2)))?;
            *copy = positions.into_iter().zip(model.into_iter().map(|(term, _)| term)).collect();
        }
    }
    Ok(())
}

fn random_changes_agree_with_a_plain_list(place: &Place) -> Outcome {
    let seeds = std::env::var("CELLS_TEST_SEEDS").map_or(Ok(2), |count| count.parse())?;
    for seed in 0..seeds {
        let (mut rng, stores, cell) =
            (Rng::with_seed(seed), [place.open()?, place.open()?], scope(&seed.to_string()));
        let (mut model, mut past, mut copy) = (Model::new(), Vec::new(), BTreeMap::new());
        let is_large = seed % 2 == 0;
        for round in 0..160 {
            let store = &stores[rng.usize(..2)];
            let mut draft = store.view(&cell)?.draft();
            let since = draft.view().revision();
            (0..rng.u32(1..6)).try_for_each(|_| step(&mut rng, &mut draft, &mut model, &past, is_large))?;
            assert!(read(draft.pages(&p(2)))?.1 == model, "seed {seed}, round {round}");
            let view = store.commit(draft)?;
            check(&view, &model)?;
            follow(&mut copy, &view, since)?;
            assert!(copy.values().eq(model.iter().map(|(term, _)| term)), "seed {seed}, round {round}");
            if round % 15 == 0 && view.revision() > 0 {
                view.snapshot(&round.to_string())?;
                past.push((view, model.clone()));
            }
            if rng.u32(..if is_large { 90 } else { 3 }) == 0 {
                place.open_with(|options| options.history = NO_TIME)?.sweep()?;
            }
        }
        let fresh = place.open()?.view(&cell)?;
        for (view, model) in &past {
            check(view, model)?;
            check(&fresh.at(view.revision())?, model)?;
        }
    }
    assert_eq!(place.open()?.check()?.faults, [""; 0]);
    Ok(())
}
