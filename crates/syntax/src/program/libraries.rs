//! The SWI-Prolog libraries that are always loaded.

use crate::Specifier::{self, Fy, Xfx, Xfy, Yfx};
use crate::{Operator, Syntax, TermRef};

/// Whether `use_module(library(Name))` has nothing to do and `Name:Goal` is `Goal`.
///
/// A library in a folder goes by its path and by its module: `dcg/basics` and `dcg_basics`.
pub fn is_known_library(name: &str) -> bool {
    const KNOWN: &str = "aggregate apply apply_macros assoc backcomp charsio clpb clpfd clpq codesio date \
        dcg/basics dicts wfs \
        dcg/high_order dcg_basics dcg_high_order debug dif error format gensym heaps listing lists nb_set \
        occurs option ordsets pairs prolog_code random rbtrees solution_sequences sort strings system \
        tables tabling terms ugraphs varnumbers when yall";
    KNOWN.split(' ').any(|known| known == name)
}

/// The operators that a library gives to a program that imports it.
pub fn library_operators(library: &str) -> impl Iterator<Item = (&'static str, Operator)> {
    let groups: &[(u16, Specifier, &str)] = match library {
        "clpfd" => &[
            (760, Yfx, "#<==>"),
            (750, Xfy, "#==>"),
            (750, Yfx, "#<=="),
            (740, Yfx, "#\\/"),
            (730, Yfx, "#\\"),
            (720, Yfx, "#/\\"),
            (710, Fy, "#\\"),
            (700, Xfx, "#> #< #>= #=< #= #\\= in ins"),
            (450, Xfx, ".."),
        ],
        "clpb" => &[(300, Fy, "~"), (500, Yfx, "#")],
        _ => &[],
    };
    groups.iter().flat_map(|&(priority, specifier, names)| {
        names.split(' ').map(move |name| (name, Operator { priority, specifier }))
    })
}

impl Syntax {
    pub fn import_operators(&mut self, library: &str) {
        library_operators(library).for_each(|(name, operator)| self.define(name, operator));
    }
}

/// Whether the argument of `use_module/1`, one file or a list, names only known libraries.
pub fn names_known_libraries(files: TermRef<'_>) -> bool {
    let is_known = |path: TermRef<'_>| match path.matches("/").map(|parts| parts.map(TermRef::as_atom)) {
        Some([Some(folder), Some(file)]) => is_known_library(&format!("{folder}/{file}")),
        _ => path.as_atom().is_some_and(is_known_library),
    };
    let files = files.list_items().unwrap_or_else(|| vec![files]);
    files.iter().all(|file| file.matches("library").is_some_and(|[path]| is_known(path)))
}
