//! The everyday commands: each runs a tool, and prints its reply for a person or as JSON.

use std::io::Write as _;

use cells_platform::tools::logic::{self, ExpectedRevision, Imported, Namespace, Page, Reflected, Ttl};
use cells_platform::{
    Added, Answers, Caller, Committed, Input, Platform, Result, Services, Settings, TextFile, Tool, home,
};
use cells_syntax::{Term, WriteOptions};

use crate::args::{self, Format, LimitOptions};
use crate::output::{self, count};
use crate::progress::Bar;
use crate::table::Table;
use crate::{diagnostic, memory};

/// The local user's store.
pub struct Session {
    pub platform: Platform,
    pub caller: Caller,
}

impl Session {
    pub fn open(limits: LimitOptions) -> Result<Self> {
        let home = home()?;
        let mut settings = Settings::read(&home)?;
        limits.apply_to(&mut settings.limits);
        Ok(Self { platform: Platform::open(&home, &settings)?, caller: Caller::default() })
    }

    pub fn run<T: Tool<Services>>(&self, input: T) -> Result<T::Output> {
        self.platform.run(&self.caller, input)
    }

    pub fn query(&self, query: args::Query) -> Result<Answers> {
        if !query.load.is_empty() {
            let load =
                args::Load { namespace: query.namespace.clone(), files: query.load, ..Default::default() };
            diagnostic::warnings(&self.load_files(&load)?.outcome.added.warnings);
        }
        let page = self.run(logic::Query {
            namespace: Namespace(query.namespace),
            prolog: Some(query.goal),
            bindings: query.bind.into_iter().collect(),
            limit: query.limit,
            cursor: query.cursor,
            given: query.given.into_iter().map(Into::into).collect(),
            without: query.without.into_iter().map(Into::into).collect(),
            diff: query.diff,
            as_of: query.as_of.map(Into::into),
            read_only: query.read_only,
            credits: query.credits,
            ..Default::default()
        })?;
        if query.format.json {
            output::json(&page)?;
        } else {
            print_answers(&page, |cursor| format!("go on with --cursor {cursor}"))?;
        }
        Ok(page.answers)
    }

    pub fn assert(&self, assert: args::Assert) -> Result<()> {
        let added = self.run(logic::Assert {
            namespace: Namespace(assert.namespace),
            facts: assert.clauses.into_iter().map(Into::into).collect(),
            source: assert.source,
            ttl: Ttl(assert.ttl),
            replace: assert.replace,
            key: assert.key,
            expected_revision: ExpectedRevision(assert.write.expected_revision),
        })?;
        print_added(&added, assert.write.format)
    }

    pub fn load(&self, load: args::Load) -> Result<()> {
        let loaded = self.load_files(&load)?;
        if load.write.format.json {
            return output::json(&loaded);
        }
        crate::load::print_previews(&loaded.outcome.tables)?;
        print_added(
            &Committed { outcome: loaded.outcome.added, revision: loaded.revision },
            load.write.format,
        )
    }

    fn load_files(&self, load: &args::Load) -> Result<Committed<Imported>> {
        let (bar, options) = (Bar::start(), load.shape.options());
        self.run(logic::Load {
            namespace: Namespace(load.namespace.clone()),
            files: load
                .files
                .iter()
                .map(|path| Input::read(path, load.shape.file_format, &options))
                .collect::<Result<_>>()?,
            ttl: Ttl(load.ttl),
            expected_revision: ExpectedRevision(load.write.expected_revision),
            progress: &|progress| bar.show(progress),
        })
    }

    pub fn forget(&self, forget: args::Forget) -> Result<()> {
        let forgotten = self.run(logic::Forget {
            namespace: Namespace(forget.namespace),
            pattern: forget.pattern,
            handles: Some(forget.handle).filter(|handles| !handles.is_empty()),
            source: forget.source.or(forget.file.as_deref().map(TextFile::source)),
            sources: forget.sources,
            entity: forget.entity.as_deref().map(memory::entity),
            goal: forget.goal,
            erase: forget.erase,
            dry_run: forget.dry_run,
            expected_revision: ExpectedRevision(forget.write.expected_revision),
        })?;
        if forget.write.format.json {
            return output::json(&forgotten);
        }
        output::print(|out| memory::write_removed(out, &forgotten, forget.dry_run))
    }

    pub fn reflect(&self, reflect: args::Reflect) -> Result<()> {
        let (namespace, entity) =
            (Namespace(reflect.namespace), reflect.entity.as_deref().map(memory::entity));
        let reflected = self.run(logic::Reflect { namespace, entity, full: true, ..Default::default() })?;
        if reflect.format.json {
            return output::json(&reflected);
        }
        let Reflected::Cell(cell) = reflected else {
            return output::print(|out| memory::write_entity(out, &reflected));
        };
        let mut table = Table::new(&["predicate", "facts", "rules", "termination", "first clause"]);
        for held in &cell.predicates {
            let sample = held.samples.first().map(|clause| abridged(&one_line(clause))).unwrap_or_default();
            let termination = held.termination.clone().unwrap_or_default();
            table.extend(&[
                &held.predicate,
                &held.facts.to_string(),
                &held.rules.to_string(),
                &termination,
                &sample,
            ]);
        }
        output::print(|out| {
            let (facts, rules) = (count(cell.facts, "fact"), count(cell.rules, "rule"));
            writeln!(out, "{}: {facts} and {rules} (revision {})", cell.namespace, cell.revision)?;
            cell.batteries.iter().try_for_each(|it| writeln!(out, "battery {} {}", it.id, it.version))?;
            if cell.predicates.is_empty() { Ok(()) } else { writeln!(out).and_then(|()| table.write(out)) }
        })
    }

    pub fn export(&self, export: args::Export) -> Result<()> {
        let namespace = Namespace(export.namespace);
        if let Some(predicate) = export.csv {
            return memory::export_csv(self, namespace, predicate);
        }
        let mut out = output::stdout();
        if self.run(logic::ExportTo { namespace: namespace.clone(), plain: export.plain, out: &mut out })?
            == 0
        {
            note_unwritten(&namespace);
        }
        out.flush().map_err(output::unwritable)
    }

    pub fn worlds(&self, format: Format) -> Result<()> {
        let list = self.run(logic::Worlds::default())?;
        if format.json {
            return output::json(&list);
        }
        let mut table = Table::new(&["cell", "facts", "rules", "revision"]);
        for world in list.namespaces {
            table.extend(&[world.namespace]);
            table.extend(&[world.facts, world.rules, world.revision].map(|number| number.to_string()));
        }
        output::print(|out| table.write(out))
    }
}

/// A cell that was never written reads as empty, so a mistyped name would pass in silence.
pub fn note_unwritten(Namespace(name): &Namespace) {
    diagnostic::note(format_args!(
        "note: nothing was ever stored in `{name}`. `cells worlds` lists the cells"
    ));
}

/// `go_on` says how to get the next page, given its cursor.
pub fn print_answers(page: &Page, go_on: impl FnOnce(&str) -> String) -> Result<()> {
    let answers = &page.answers;
    output::print(|out| {
        out.write_all(answers.output.as_bytes())?;
        if !answers.output.is_empty() && !answers.output.ends_with('\n') {
            writeln!(out)?;
        }
        let Some(diff) = &answers.diff else { return write_rows(out, answers, &answers.rows) };
        for (heading, rows) in [("gained", &diff.gained), ("lost", &diff.lost)] {
            writeln!(out, "{heading} {}", count(rows.len() as u64, "answer"))?;
            if !rows.is_empty() && !answers.variables.is_empty() {
                write_rows(out, answers, rows)?;
            }
        }
        Ok(())
    })?;
    if answers.asserted + answers.retracted > 0 {
        let (added, removed) = (count(answers.asserted, "clause"), answers.retracted);
        diagnostic::note(format_args!(
            "note: stored {added} and removed {removed} (revision {})",
            answers.revision
        ));
    }
    for id in &answers.installed {
        diagnostic::note(format_args!("note: installed the battery {id} (revision {})", answers.revision));
    }
    for id in &answers.borrowed {
        diagnostic::note(format_args!("note: used the battery {id}, without installing it"));
    }
    for predicate in &answers.tabled {
        diagnostic::note(format_args!(
            "note: {predicate} was tabled, since its recursion would not have ended"
        ));
    }
    for call in &answers.calls.failed {
        diagnostic::note(format_args!(
            "warning[{}]: a call of {} failed: {}",
            call.code, call.tool, call.message
        ));
    }
    if !page.is_complete() {
        let advice = page.cursor().map(|cursor| format!(": {}", go_on(&cursor))).unwrap_or_default();
        diagnostic::note(format_args!("note: there may be more answers{advice}"));
    }
    Ok(())
}

fn write_rows(out: &mut dyn std::io::Write, answers: &Answers, rows: &[Term]) -> std::io::Result<()> {
    if rows.is_empty() || answers.variables.is_empty() {
        return writeln!(out, "{}", !rows.is_empty());
    }
    let options = WriteOptions { spacing: true, ..WriteOptions::QUOTED };
    let mut table = Table::new(&answers.variables);
    for value in rows.iter().flat_map(|row| row.as_ref().args()) {
        table.push(|text| text.push_str(&answers.syntax.write(value, &options)));
    }
    table.write(out)
}

pub fn print_added(added: &Committed<Added>, format: Format) -> Result<()> {
    if format.json {
        return output::json(added);
    }
    let Added { asserted_count, already_known, retracted, warnings, superseded, .. } = &added.outcome;
    diagnostic::warnings(warnings);
    let mut summary = format!("stored {}", count(*asserted_count, "clause"));
    for (number, fate) in
        [(already_known, "already known"), (retracted, "removed"), (&superseded.count, "superseded")]
    {
        if *number > 0 {
            summary += &format!(", {number} {fate}");
        }
    }
    if !added.outcome.installed.is_empty() {
        summary += &format!(", and installed {}", added.outcome.installed.join(", "));
    }
    output::line(format_args!("{summary} (revision {})", added.revision))?;
    superseded.facts.iter().try_for_each(|fact| output::line(format_args!("  superseded {fact}")))
}

fn one_line(clause: &str) -> String {
    clause.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

fn abridged(text: &str) -> String {
    const LONGEST: usize = 57;
    text.char_indices().nth(LONGEST).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}
