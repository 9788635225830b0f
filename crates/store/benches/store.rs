//! Times the store on its own: `cargo bench -p cells-store`. With `CELLS_DATABASE_URL`, on that empty database.

use std::io::Write;
use std::time::{Duration, Instant};

use cells_store::{Batch, EntryId, Error, Options, Scope, Shelf, Source, Store};
use cells_syntax::{Builder, Indicator, Term};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// `attribute(entityN, size, Value)`.
fn fact(builder: &mut Builder, entity: usize, value: usize) {
    builder.clear();
    builder.compound("attribute", 3);
    builder.atom(&format!("entity{entity}"));
    builder.atom("size");
    builder.int(value as i64);
}

/// Prints the median and the longest of some runs.
fn time<T>(what: &str, runs: usize, mut work: impl FnMut(usize) -> Outcome<T>) -> Outcome {
    let mut times = Vec::new();
    for run in 0..runs {
        let start = Instant::now();
        let _kept = work(run)?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{what:<58} {:>10.2?}   longest of {runs}: {:.2?}", times[runs / 2], times[runs - 1]);
    Ok(())
}

fn cell(options: &Options, size: usize) -> Outcome {
    let (store, scope) = (Store::open(options.clone())?, Scope::new("bench", "local", &size.to_string()));
    let (source, attribute, mut builder) =
        (Source::new("file", "bench"), Indicator::new("attribute", 3), Builder::default());
    let mut draft = Some(store.view(&scope)?.draft());
    time(&format!("{size} facts: build and draft"), 1, |_| {
        let draft = draft.as_mut().ok_or("no draft")?;
        for entity in 0..size {
            fact(&mut builder, entity, entity);
            draft.append(builder.as_ref(), &source)?;
        }
        Ok(())
    })?;
    time("  commit", 1, |_| Ok(store.commit(draft.take().ok_or("no draft")?)?))?;
    time("  open, and read them all", 5, |_| {
        let pages = Store::open(options.clone())?.view(&scope)?.pages(&attribute);
        assert_eq!(pages.map(|page| page.map(|rows| rows.len())).sum::<Result<usize, _>>()?, size);
        Ok(())
    })?;
    let mut overwrite = |store: &Store, run: usize| {
        let entity = run * 7919 % size;
        fact(&mut builder, entity, size + run);
        store.write(&scope, |draft| {
            for old in
                draft.with_first_argument(&attribute, Term::atom(&format!("entity{entity}")).as_ref())?
            {
                draft.remove(&attribute, old.position)?;
            }
            draft.assert(builder.as_ref(), &Source::new("agent", "bench"))
        })
    };
    time("  overwrite one by its key", 1000, |run| Ok(overwrite(&store, run)?))?;
    time("  check the revision", 1000, |_| Ok(store.view(&scope)?))?;
    drop(store);
    time("  open, overwrite one, close", 100, |run| {
        Ok(overwrite(&Store::open(options.clone())?, run + 1000).map(drop)?)
    })?;
    time("  open, check the revision, close", 100, |_| {
        Ok(Store::open(options.clone())?.view(&scope).map(drop)?)
    })
}

/// Changes that touch every clause of a large cell.
fn bulk(options: &Options) -> Outcome {
    let (store, scope, source) =
        (Store::open(options.clone())?, Scope::new("bench", "local", "bulk"), Source::new("file", "bench"));
    let mut facts: Vec<Term> = (0..1_000_000).map(|n| Term::build(|builder| fact(builder, n, n))).collect();
    let assert_all = |_| {
        Ok(store.write(&scope, |it| {
            facts.iter().try_for_each(|fact| it.assert(fact.as_ref(), &source).map(drop))
        })?)
    };
    time("1000000 facts: assert them", 1, assert_all)?;
    time("  assert them again", 1, assert_all)?;
    facts[500_000] = Term::build(|builder| fact(builder, 0, 1));
    time("  reload them, one changed", 1, |_| {
        Ok(store.write(&scope, |it| it.replace(&source, facts.iter().map(Term::as_ref)))?)
    })?;
    time("  withdraw them", 1, |_| Ok(store.write(&scope, |it| it.withdraw("file"))?))
}

fn rules(options: &Options) -> Outcome {
    let (store, scope) = (Store::open(options.clone())?, Scope::new("bench", "local", "rules"));
    let source = Source::new("file", "bench");
    let rule = |n| cells_syntax::parse(&format!("rule{n}(X) :- rule{}(X), X > 0", n + 1));
    let rules = (0..5000).map(rule).collect::<Result<Vec<_>, _>>()?;
    time("5000 predicates of one rule: load them", 1, |_| {
        Ok(store.write(&scope, |it| it.replace(&source, rules.iter().map(Term::as_ref)))?)
    })?;
    time("  open, and check the revision", 5, |_| Ok(Store::open(options.clone())?.view(&scope)?))?;
    time("  read them all", 5, |_| Ok(store.view(&scope)?.rules()?))
}

/// What a server writes for each query: a certificate, an audit entry and a count.
fn requests(options: &Options, callers: usize) -> Outcome {
    let (store, shelf, start) = (Store::open(options.clone())?, Shelf::home("bench"), Instant::now());
    let call = || {
        let calls = (0..).take_while(|_| start.elapsed() < Duration::from_secs(2)).map(|_| {
            let mut batch = Batch::default();
            batch.log(&shelf, EntryId::new(), [0; 500]);
            batch.audit(&shelf, [0; 120]);
            batch.add(&shelf, "credits", 1, None);
            store.apply(batch).map(|()| 1)
        });
        calls.sum::<Result<u32, Error>>()
    };
    let total = std::thread::scope(|threads| {
        let callers: Vec<_> = (0..callers).map(|_| threads.spawn(call)).collect();
        callers.into_iter().map(|caller| caller.join().expect("no caller panics")).sum::<Result<u32, _>>()
    })?;
    println!(
        "durable requests a second, {callers} callers: {:.0}",
        f64::from(total) / start.elapsed().as_secs_f64()
    );
    Ok(())
}

fn main() -> Outcome {
    let home = tempfile::tempdir()?;
    let (options, mut file) = (Options::from_env(home.path()), tempfile::tempfile_in(home.path())?);
    time("the disk: append and sync", 200, |_| {
        Ok(file.write_all(&[0; 4096]).and_then(|()| file.sync_all())?)
    })?;
    rules(&options)?;
    [1_000, 1_000_000].into_iter().try_for_each(|size| cell(&options, size))?;
    [1, 32].into_iter().try_for_each(|callers| requests(&options, callers))?;
    bulk(&options)
}
