//! Compiles `src/builtins/*.txt` into the static table of builtins.
//!
//! `# library: Title` starts a section. A row is `name(Arguments) flags | What it does.`, and one without the
//! last part shares that of the row before. Flags after a section's library apply to all its rows.
//!
//! An argument is a mode (`+ - ? @ :`) and a name, or `Kind:Name` where it is called. Kind is a number of added
//! arguments, `^`, `//`, or `n` for a number that varies; before it, `~` means under negation, `*` under
//! aggregation, and `!` committed to.
//!
//! The flags are `protected`, `endless`, `full` (the tier) and one effect: `tests` (instantiation), `output`,
//! `state`, `reads`, `writes` or `tools`.

use std::{env, error::Error, fs, path::Path};

const EFFECTS: [(&str, &str); 6] = [
    ("tests", "TestsInstantiation"),
    ("output", "Output"),
    ("state", "RequestState"),
    ("reads", "ReadsDatabase"),
    ("writes", "WritesDatabase"),
    ("tools", "CallsTools"),
];

struct Row<'a> {
    name: &'a str,
    arity: usize,
    source: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/builtins");
    let mut paths =
        fs::read_dir("src/builtins")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort();
    let text = paths.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?.join("\n");

    let (mut rows, mut sections) = (Vec::new(), Vec::new());
    for section in format!("\n{text}").leak().split("\n# ").skip(1) {
        let mut lines = section.lines().filter(|line| !line.is_empty());
        let (heading, title) =
            lines.next().and_then(|line| line.split_once(": ")).ok_or("a heading has no title")?;
        let (start, mut doc) = (rows.len(), "");
        for line in lines {
            let declaration;
            (declaration, doc) = line.split_once(" | ").unwrap_or((line, doc));
            rows.push(row(declaration, heading, doc).ok_or(format!("cannot read the row {line}"))?);
        }
        sections.push((title, start, rows.len()));
    }

    let key = |&index: &usize| (rows[index].name, rows[index].arity);
    let mut by_name: Vec<usize> = (0..rows.len()).collect();
    // Lengths come first, since they are quicker to compare.
    by_name.sort_by_key(|index| (rows[*index].name.len(), key(index)));
    if let Some(pair) = by_name.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])) {
        return Err(format!("{:?} has two rows", key(&pair[0])).into());
    }
    let (count, sources) = (rows.len(), rows.iter().map(|row| row.source.as_str()).collect::<String>());
    let table = format!(
        "static ROWS: [Builtin; {count}] = [{sources}];\nstatic BY_NAME: [u16; {count}] = {by_name:?};\n\
         static SECTIONS: &[(&str, usize, usize)] = &{sections:?};"
    );
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("builtins.rs"), table)?)
}

fn row<'a>(declaration: &'a str, heading: &str, doc: &str) -> Option<Row<'a>> {
    let (name, arguments, flags) = match declaration.split_once('(') {
        Some((name, rest)) => {
            let (arguments, flags) = rest.rsplit_once(')')?;
            (name, arguments.split(", ").collect(), flags)
        }
        None => {
            let (name, flags) = declaration.split_once(' ').unwrap_or((declaration, ""));
            (name, Vec::new(), flags)
        }
    };
    let (library, shared) = heading.split_once(' ').unwrap_or((heading, ""));
    let mut flags: Vec<&str> = shared.split_whitespace().chain(flags.split_whitespace()).collect();
    let mut take = |wanted: &str| flags.extract_if(.., |flag| *flag == wanted).count() > 0;
    let (protected, endless, tier) =
        (take("protected"), take("endless"), if take("full") { "Full" } else { "Iso" });
    let effect = EFFECTS.iter().filter(|(flag, _)| take(flag)).fold("Pure", |_, (_, effect)| effect);
    flags.is_empty().then_some(())?;

    let (mut modes, mut meta) = (Vec::new(), String::new());
    for (index, argument) in arguments.iter().enumerate() {
        match argument.split_once(':').filter(|(kind, _)| !kind.is_empty()) {
            Some((kind, name)) => {
                modes.push(format!(":{name}"));
                meta += &callee(index, kind)?;
            }
            None => modes.push(argument.to_string()),
        }
    }
    let (arity, modes) = (arguments.len(), modes.join(", "));
    let source = format!(
        "Builtin {{ name: {name:?}, arity: {arity}, modes: {modes:?}, meta: &[{meta}], effect: Effect::{effect}, \
         endless: {endless}, tier: Tier::{tier}, library: {library:?}, protected: {protected}, doc: {doc:?} }},\n"
    );
    Some(Row { name, arity, source })
}

fn callee(index: usize, written: &str) -> Option<String> {
    let (under, kind) = match written.split_at_checked(1)? {
        ("~", kind) => ("Negation", kind),
        ("*", kind) => ("Aggregation", kind),
        ("!", kind) => ("Commitment", kind),
        _ => ("Plain", written),
    };
    let kind = match kind {
        "^" => "Existential".into(),
        "//" => "Grammar".into(),
        "n" => "Variadic".into(),
        added => format!("Goal({})", added.parse::<u8>().ok()?),
    };
    Some(format!("Meta {{ index: {index}, kind: Callee::{kind}, under: Under::{under} }},"))
}
