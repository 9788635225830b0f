//! Making one load of several inputs, which each read well and must not be misread together or beside the cell.

use std::collections::{HashMap, HashSet};

use cells_cell::{Cell, Merge, Naming, Text};
use cells_formats::{Data, plain_name};
use cells_gateway::{Code, Error, Result};
use cells_syntax::{Indicator, View};

use super::{Input, Preview};

pub(crate) struct Joined {
    pub texts: Vec<Text>,
    pub tables: Vec<Preview>,
    pub notes: Vec<String>,
}

pub(crate) fn join(mut inputs: Vec<Input>, cell: &Cell<'_>) -> Result<Joined> {
    let tables = || inputs.iter().flat_map(|input| &input.data.tables);
    let shares_entities = tables().filter(|table| table.predicate.is_none()).count() > 1;
    let has_data = inputs.iter().any(|input| input.prolog.is_none());
    let namings = if has_data { cell.namings()? } else { Vec::new() };
    arrange_columns(&mut inputs, &namings)?;
    let tables = inputs.iter().flat_map(Input::previews).collect();
    let notes = inputs.iter().flat_map(Input::notes).collect();
    let mut shared = Vec::new();
    if shares_entities {
        check_entities(&inputs)?;
        shared = take_shared_entities(&mut inputs);
    }
    Ok(Joined {
        texts: inputs.into_iter().map(|input| input.into_text(&namings)).chain(shared).collect(),
        tables,
        notes,
    })
}

/// Rules read arguments by place, so a column goes where the cell has its name, or else the load's first table.
/// The cell refuses the columns that then still disagree with it.
fn arrange_columns(inputs: &mut [Input], namings: &[Naming]) -> Result<()> {
    let mut firsts = HashMap::<Indicator, (Vec<String>, String)>::new();
    for input in inputs {
        for index in 0..input.data.tables.len() {
            let table = &input.data.tables[index];
            let Some(predicate) = table.predicate.clone().filter(|_| table.is_named()) else { continue };
            let mut known = Vec::from_iter(namings.iter().filter(|it| it.predicate == predicate));
            known.sort_by_key(|it| it.rank(input.source.as_deref()));
            let first = firsts.get(&predicate).map(|it| &it.0);
            let mut orders = first.into_iter().chain(known.iter().map(|it| &it.arguments));
            if let Some(order) = orders.find_map(|names| table.places_of(names)).filter(|it| !it.is_sorted())
            {
                input.data.arrange(index, &order);
                let names = input.data.tables[index].names().join(", ");
                input.data.notes.push(format!("the columns were put in the order of {predicate}: {names}"));
            }
            let (names, file) = (input.data.tables[index].names(), input.name());
            let (first, other) =
                firsts.entry(predicate.clone()).or_insert_with(|| (names.clone(), file.into()));
            let [old, new] =
                [first, &names].map(|names| Vec::from_iter(names.iter().map(|it| plain_name(it))));
            if old != new {
                let (old, new) = (old.join(", "), new.join(", "));
                let message =
                    format!("cannot load {predicate}: its columns are {old} in {other}, but {new} in {file}");
                return Err(Error::new(Code::InvalidFile, message)
                    .hint("give the tables the same columns, or a predicate each"));
            }
        }
    }
    Ok(())
}

/// An entity that an earlier file names is asserted after the files, so that it is one fact which both hold.
fn take_shared_entities(inputs: &mut [Input]) -> Vec<Text> {
    let (mut seen, mut shared) = (HashSet::new(), Vec::new());
    for Input { data, file, source, .. } in inputs {
        let (all, mut facts) =
            (Data { facts: std::mem::take(&mut data.facts), ..Data::default() }, Vec::new());
        for fact in all.facts_from(0) {
            let is_repeated =
                matches!(fact.view(), View::Compound("entity", _)) && !seen.insert(fact.to_term());
            if is_repeated { &mut facts } else { &mut data.facts }.extend_from_slice(fact.bytes());
        }
        if !facts.is_empty() {
            let (file, source) = (file.clone(), source.clone());
            shared.push(Text { file, source, facts, merge: Merge::Distinct, ..Text::default() });
        }
    }
    shared
}

/// Each table infers its own types, so one id may be a number in one and text in another.
fn check_entities(inputs: &[Input]) -> Result<()> {
    let mut firsts = HashMap::new();
    for input in inputs {
        let file = input.name();
        for fact in input.data.facts_from(0) {
            let View::Compound("entity", mut arguments) = fact.view() else { continue };
            let (id, kind) = match arguments.next().map(|it| it.view()) {
                Some(View::Atom(text)) => (text.to_string(), "text"),
                Some(View::Int(number)) => (number.to_string(), "an integer"),
                Some(View::Float(number)) => (number.to_string(), "a float"),
                _ => continue,
            };
            let (first_kind, first_file) = *firsts.entry(id.clone()).or_insert((kind, file));
            if first_kind != kind {
                let message = format!(
                    "cannot load {file}: the id `{id}` is {kind} there and {first_kind} in {first_file}, which would be two entities"
                );
                return Err(Error::new(Code::InvalidFile, message)
                    .hint("give the column one type with the option `types`, as in id=text"));
            }
        }
    }
    Ok(())
}
