//! A battery, read from its files. The header and the manifest are its documentation, and the rest its rules.

use std::collections::BTreeSet;

use cells_syntax::{
    Indicator, Item, Program, Syntax, SyntaxError, Term, TermRef, View, WriteOptions, clause_parts,
};
use serde::{Deserialize, Serialize};

use super::weights;
use crate::{Code, Error, Place, Result, stored};

const LONGEST_ID: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// What a registry says of a battery. A header fills what it leaves out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub id: String,
    pub version: String,
    pub title: String,
    pub description: String,
    pub category: String,
    pub tags: Vec<String>,
    pub requires: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Battery {
    pub listing: Listing,
    pub exports: Vec<Export>,
    pub inputs: Vec<Input>,
    /// Facts that it reads, with meaningful names for their variables, and a note on each.
    pub shapes: Vec<(String, String)>,
    pub files: Vec<SourceFile>,
    pub example: Option<String>,
    pub clauses: Vec<Sentence>,
    /// The predicates that others may add to: those declared dynamic, or with a clause that only fails.
    pub hooks: BTreeSet<Indicator>,
    /// The directives that would change its meaning, and that an install drops.
    pub dropped: Vec<Option<Place>>,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub predicate: Indicator,
    pub signature: String,
    pub doc: String,
}

/// A kind of typed fact that a battery reads.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub role: String,
    pub kind: String,
    pub name: String,
    pub r#type: String,
    pub presence: String,
    pub note: String,
}

#[derive(Clone, Debug)]
pub struct Sentence {
    pub predicate: Indicator,
    pub term: Term,
    pub names: Vec<Box<str>>,
    pub singletons: Vec<String>,
    pub place: Option<Place>,
}

/// Ids that differ only in `_` for `-` name one battery.
pub fn is_same_id(a: &str, b: &str) -> bool {
    let plain = |byte| if byte == b'_' { b'-' } else { byte };
    a.bytes().map(plain).eq(b.bytes().map(plain))
}

impl std::ops::Deref for Battery {
    type Target = Listing;

    fn deref(&self) -> &Listing {
        &self.listing
    }
}

impl Battery {
    pub fn read(listing: Listing, files: Vec<SourceFile>, example: Option<String>) -> Result<Self> {
        let (mut battery, mut errors) = (Self { listing, example, ..Self::default() }, Vec::new());
        for file in &files {
            battery.read_header(&file.text);
            battery.read_rules(file, &mut errors);
        }
        let first = files.first().map_or("the folder", |file| &file.name);
        if errors.is_empty() && (battery.id.is_empty() || battery.version.is_empty()) {
            let error = Error::new(Code::InvalidFile, format!("{first} has no manifest"));
            errors.push(error.hint("a battery states battery_module(Id, Version, auto)"));
        } else if errors.is_empty() {
            errors.extend(Self::check_id(&battery.id).err());
        }
        Error::all(errors).map_or(Ok(Self { files, ..battery }), Err)
    }

    /// An id names files and sources, so it keeps to plain characters.
    pub fn check_id(id: &str) -> Result<()> {
        let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "-_".contains(it);
        if id.starts_with(|it: char| it.is_ascii_lowercase())
            && id.len() <= LONGEST_ID
            && id.chars().all(is_plain)
        {
            return Ok(());
        }
        Err(Error::new(Code::InvalidArgument, format!("`{id}` is not the id of a battery"))
            .hint(format!("an id is a small letter, then up to {} more, digits, - and _", LONGEST_ID - 1)))
    }

    /// Whether it has clauses for a predicate.
    pub fn defines(&self, predicate: &Indicator) -> bool {
        self.clauses.iter().any(|clause| clause.predicate == *predicate)
    }

    /// Whether a call of this predicate is a call of the battery.
    pub fn provides(&self, predicate: &Indicator) -> bool {
        self.exports.iter().any(|export| export.predicate == *predicate)
            && !self.hooks.contains(predicate)
            && !stored::is_typed_fact(predicate)
    }

    /// Lines of `%% Name: value` at the top. An indented one goes on with the line before.
    fn read_header(&mut self, text: &str) {
        let mut fields: Vec<(&str, String)> = Vec::new();
        let comments =
            text.split(['\n', '\r']).take_while(|line| line.starts_with('%') || line.trim().is_empty());
        for line in comments.filter_map(|line| line.strip_prefix("%%")) {
            match (line.starts_with("  "), fields.last_mut(), line.split_once(':')) {
                (true, Some((_, value)), _) => *value = format!("{value} {}", line.trim()),
                (false, _, Some((name, value))) => fields.push((name.trim(), value.trim().into())),
                _ => fields.push(("", String::new())),
            }
        }
        let Listing { title, description, tags, requires, .. } = &mut self.listing;
        for (name, value) in fields {
            let items = value.split(',').map(|item| item.trim().to_owned());
            match name {
                "Title" if title.is_empty() => *title = value,
                "Description" if description.is_empty() => *description = value,
                "Tags" if tags.is_empty() => tags.extend(items),
                // Some headers hold prose here.
                "Requires" if requires.is_empty() => {
                    requires.extend(
                        items.filter(|id| Self::check_id(id).is_ok() && !matches!(&**id, "none" | "nothing")),
                    );
                }
                _ => {}
            }
        }
    }

    fn read_rules(&mut self, SourceFile { name, text }: &SourceFile, errors: &mut Vec<Error>) {
        let (mut program, mut syntax) = (Program::new(text), Syntax::default());
        let notation = weights::Notation::open(&mut syntax, text);
        while let Some(entry) = program.next(&mut syntax) {
            let Ok(entry) = entry.map_err(|error| errors.push(Error::syntax(error, Some(name.clone()))))
            else {
                continue;
            };
            let place =
                Some(Place::of(SyntaxError::new(text, entry.span, "", String::new()), Some(name.clone())));
            match entry.item {
                Item::Clause(clause) => {
                    let names = entry.variables.names();
                    let singletons = entry.variables.singletons().map(String::from).collect();
                    let taken = self.take(clause, names, singletons, &place, notation);
                    errors.extend(taken.err().map(|error| error.at(place)));
                }
                Item::Declare(_, properties) if properties.table.is_some() => self.dropped.push(place),
                Item::Declare(predicate, properties) => {
                    self.hooks.extend(properties.dynamic.then_some(predicate))
                }
                Item::Syntax(goal) if goal.matches::<3>("op").is_some() => {}
                Item::Syntax(_) | Item::Initialization(_) | Item::Goal(_) => self.dropped.push(place),
            }
        }
    }

    fn take(
        &mut self,
        clause: TermRef<'_>,
        names: Vec<Box<str>>,
        singletons: Vec<String>,
        place: &Option<Place>,
        notation: weights::Notation,
    ) -> Result<()> {
        if self.read_manifest(clause)? {
            return Ok(());
        }
        let weighted = notation.rewrite(clause, &mut BTreeSet::new())?;
        if weighted.is_some() && !self.requires.iter().any(|id| id == weights::BATTERY) {
            self.listing.requires.push(weights::BATTERY.into());
        }
        let is_weighted = weighted.is_some();
        for term in weighted.unwrap_or_else(|| vec![clause.to_term()]) {
            let (head, body) = clause_parts(term.as_ref());
            let Some(predicate) = head.indicator() else { continue };
            let only_fails = matches!(body.and_then(TermRef::as_atom), Some("fail" | "false"));
            if is_weighted || only_fails {
                self.hooks.insert(predicate.clone());
            }
            let is_repeated_guard =
                weights::is_guard(term.as_ref()) && self.clauses.iter().any(|it| it.term == term);
            if !is_repeated_guard {
                let (names, singletons, place) = (names.clone(), singletons.clone(), place.clone());
                self.clauses.push(Sentence { predicate, term, names, singletons, place });
            }
        }
        Ok(())
    }

    /// Says whether the clause belongs to the manifest.
    fn read_manifest(&mut self, clause: TermRef<'_>) -> Result<bool> {
        let invalid = |message: String| Error::new(Code::InvalidFile, message);
        let arguments: Vec<TermRef<'_>> = clause.args().collect();
        match (clause.functor().map_or("", |(name, _)| name), arguments.as_slice()) {
            ("battery_module" | "tether_module", &[id, version, _]) => {
                let Listing { id: own, version: listed, .. } = &mut self.listing;
                let (id, version) = (text(id), text(version));
                if own.is_empty() {
                    *own = id.replace('_', "-");
                } else if !is_same_id(own, &id) {
                    return Err(invalid(format!("the manifest is of `{id}`, and not of `{own}`")));
                }
                *listed = version;
            }
            ("battery_export" | "tether_export", &[_, predicate, doc]) => {
                let (written, doc) = (text(predicate), text(doc));
                let parts = written.rsplit_once('/');
                let predicate = parts
                    .and_then(|(name, arity)| Some(Indicator::new(name, arity.parse::<u8>().ok()?.into())));
                let predicate = predicate.ok_or_else(|| invalid(format!("`{written}` is not name/arity")))?;
                let (signature, doc) = doc.split_once('—').unwrap_or((&written, &doc));
                self.exports.push(Export {
                    predicate,
                    signature: signature.trim().into(),
                    doc: doc.trim().into(),
                });
            }
            ("battery_input", &[_, role, fact, r#type, presence, note]) => self.inputs.push(Input {
                role: text(role),
                kind: fact.functor().map_or("", |(kind, _)| kind).into(),
                name: fact.args().next().map(text).unwrap_or_default(),
                r#type: text(r#type),
                presence: text(presence),
                note: text(note),
            }),
            ("battery_fact_shape", &[_, _, shape, note]) => self.shapes.push((text(shape), text(note))),
            ("battery_needs", &[_, _, _, _]) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn text(term: TermRef<'_>) -> String {
    match term.view() {
        View::Atom(text) | View::String(text) => text.into(),
        _ => Syntax::default().write(term, &WriteOptions { spacing: true, ..WriteOptions::QUOTED }),
    }
}
