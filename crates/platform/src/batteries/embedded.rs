//! The built-in registry. It is part of the program, and trusted as the program is.

use std::sync::{Arc, OnceLock};

use cells_cell::batteries::system;

use super::{Battery, Listing, SourceFile, is_same_id};

struct Embedded {
    id: &'static str,
    category: &'static str,
    /// Each name, and its text.
    files: &'static [(&'static str, &'static str)],
    example: &'static str,
}

const ALL: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/batteries.rs"));

fn read(number: usize) -> Arc<Battery> {
    static READ: [OnceLock<Arc<Battery>>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
    let read = || {
        let Embedded { id, category, files, example } = ALL[number];
        let files = files.iter().map(|&(name, text)| SourceFile { name: name.into(), text: text.into() });
        let listing = Listing { id: id.into(), category: category.into(), ..Listing::default() };
        Battery::read(listing, files.collect(), Some(example.into()))
            .expect("a built-in battery reads")
            .into()
    };
    READ[number].get_or_init(read).clone()
}

pub fn all() -> impl Iterator<Item = Arc<Battery>> {
    system::modules().chain((0..ALL.len()).map(read))
}

pub fn find(id: &str) -> Option<Arc<Battery>> {
    system::module(id).or_else(|| ALL.iter().position(|it| is_same_id(it.id, id)).map(read))
}

/// Those that may export a name. Looking through their text is much quicker than reading it.
pub fn mentioning(name: &str) -> impl Iterator<Item = Arc<Battery>> + use<> {
    let export = format!("'{name}/");
    (0..ALL.len())
        .filter(move |&number| ALL[number].files.iter().any(|(_, text)| text.contains(&export)))
        .map(read)
}
