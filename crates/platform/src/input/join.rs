//! Making one load of several inputs, which each read well and must not be misread together or beside the cell.

use std::collections::{HashMap, HashSet};

use cells_cell::{Cell, Merge, Text};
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
    if tables().any(|table| table.predicate.is_some()) {
        arrange_columns(&mut inputs, cell)?;
    }
    let tables = inputs.iter().flat_map(Input::previews).collect();
    let notes = inputs.iter().flat_map(Input::notes).collect();
    let mut shared = Vec::new();
    if shares_entities {
        check_entities(&inputs)?;
        shared = take_shared_entities(&mut inputs);
    }
    Ok(Joined { texts: inputs.into_iter().map(Input::into_text).chain(shared).collect(), tables, notes })
}

/// Rules read arguments by place, so a column goes where the cell has its name, or else the load's first table.
fn arrange_columns(inputs: &mut [Input], cell: &Cell<'_>) -> Result<()> {
    let described = cell.described()?;
    let mut firsts = HashMap::<Indicator, (Vec<String>, String)>::new();
    for input in inputs {
        for index in 0..input.data.tables.len() {
            let table = &input.data.tables[index];
            let is_named = (1..).zip(&table.columns).any(|(n, it)| it.name != format!("column_{n}"));
            let Some(predicate) = table.predicate.clone().filter(|_| is_named) else { continue };
            let first = firsts.get(&predicate);
            let known = first.map(|it| &it.0).or(described.get(&predicate).map(|it| &it.arguments));
            let known = known.map_or(&[][..], Vec::as_slice);
            if input.data.arrange(index, known) {
                let order = known.join(", ");
                input.data.notes.push(format!("the columns were put in the order of {predicate}: {order}"));
            }
            let names = input.data.tables[index].names();
            let [old, new] =
                [known, &names].map(|names| Vec::from_iter(names.iter().map(|it| plain_name(it))));
            let refusal = |other: &str, hint| {
                let (old, new, file) = (old.join(", "), new.join(", "), input.name());
                let message =
                    format!("cannot load {predicate}: its columns are {old} in {other}, but {new} in {file}");
                Err(Error::new(Code::InvalidFile, message).hint(hint))
            };
            match first {
                Some((_, file)) if old != new => {
                    return refusal(file, "give the tables the same columns, or a predicate each");
                }
                Some(_) => {}
                None if has_moved(&old, &new) => {
                    return refusal(
                        "the cell",
                        "give each column its old name or its old place, or name the new `arguments` with logic.declare",
                    );
                }
                None => drop(firsts.insert(predicate, (names, input.name().into()))),
            }
        }
    }
    Ok(())
}

/// Whether a name is in another place. A column that is only renamed has not moved.
fn has_moved(old: &[String], new: &[String]) -> bool {
    let known: HashSet<_> = old.iter().collect();
    new.iter().zip(old).any(|(name, before)| name != before && known.contains(name))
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
