//! Reads `library/*.pl` into a static table of clauses, so that the library costs nothing at start-up.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, error::Error, fs};

use cells_syntax::{Item, Program, Syntax, clause_parts};

/// Each predicate's file, and its clauses laid end to end.
type Predicates = BTreeMap<(String, usize), (PathBuf, Vec<u8>)>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=library");
    let mut predicates = Predicates::new();
    for entry in fs::read_dir("library")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "pl") {
            read(&path, &mut predicates).map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    let (mut bytes, mut index) = (Vec::new(), Vec::new());
    for ((name, arity), (_, clauses)) in &predicates {
        index.push((name, arity, bytes.len()..bytes.len() + clauses.len()));
        bytes.extend(clauses);
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("library.bin"), bytes)?;
    Ok(fs::write(out.join("library.rs"), format!("&{index:?}"))?)
}

fn read(path: &Path, predicates: &mut Predicates) -> Result<(), Box<dyn Error>> {
    let text = fs::read_to_string(path)?;
    let (mut program, mut syntax) = (Program::new(&text), Syntax::default());
    while let Some(entry) = program.next(&mut syntax) {
        let entry = entry?;
        let line = entry.span.line;
        let clause = match entry.item {
            Item::Clause(clause) => clause,
            Item::Syntax(_) => continue,
            _ => return Err(format!("line {line}: the library has no directives").into()),
        };
        let (name, arity) = clause_parts(clause).0.functor().ok_or("a head is not callable")?;
        let (file, clauses) = predicates.entry((name.into(), arity)).or_insert((path.into(), Vec::new()));
        if file != path {
            return Err(format!("line {line}: {name}/{arity} is also defined in {}", file.display()).into());
        }
        clauses.extend(clause.bytes());
    }
    Ok(())
}
