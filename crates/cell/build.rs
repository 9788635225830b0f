//! Lists the predicates of `system/`, so that a process knows them without reading any Prolog.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, error::Error, fs};

use cells_syntax::{Item, Program, Syntax, clause_parts};

const MODULES: [&str; 4] = ["core", "fsm", "plans", "measurement"];

fn main() -> Result<(), Box<dyn Error>> {
    let (mut index, mut modules) = (BTreeSet::new(), String::new());
    for (number, id) in MODULES.into_iter().enumerate() {
        let folder = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("system").join(id);
        let (rules, example) = (folder.join(format!("{id}.pl")), folder.join("checks/example.pl"));
        println!("cargo::rerun-if-changed={}", rules.display());
        modules += &format!("({id:?}, include_str!({rules:?}), include_str!({example:?})),");
        let text = fs::read_to_string(&rules)?;
        let (mut program, mut syntax) = (Program::new(&text), Syntax::default());
        while let Some(entry) = program.next(&mut syntax) {
            if let Item::Clause(clause) = entry.map_err(|error| format!("{id}.pl: {error}"))?.item
                && let Some((name, arity)) = clause_parts(clause).0.functor()
                && !name.starts_with("battery_")
            {
                index.insert((name.to_owned(), arity, number));
            }
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("modules.rs"), format!("[{modules}]"))?;
    Ok(fs::write(out.join("system.rs"), format!("&{:?}", Vec::from_iter(index)))?)
}
