//! `cells run`: plain Prolog in this process, with no store.

mod consult;
mod prover;

use std::process::ExitCode;

use cells_platform::{Error, Result};
use cells_syntax::Dialect;
use consult::Consulter;
use prover::{Prover, Stop};

use crate::{NO_ANSWER, args, diagnostic};

pub fn run(options: &args::Run) -> Result<ExitCode> {
    let mut prover = Prover::new(if options.iso { Dialect::Iso } else { Dialect::Swi }, options.limits);
    let outcome = consult_and_prove(&mut prover, options);
    prover.finish()?;
    match outcome {
        Ok(status) => Ok(status.into()),
        Err(Stop::Halt(status)) => Ok((status as u8).into()),
        Err(Stop::Error(error)) => Err(error),
    }
}

fn consult_and_prove(prover: &mut Prover, options: &args::Run) -> Result<u8, Stop> {
    let mut consulter = Consulter::new(prover);
    options.files.iter().try_for_each(|file| consulter.consult(file))?;
    let status_of_directives = consulter.finish()?;
    for text in &options.goal {
        let goal =
            prover.engine.syntax().read(text).map_err(|fault| Error::syntax(fault, Some("-g".into())))?;
        if !prover.prove(goal.term.as_ref())?? {
            diagnostic::note(format_args!("the goal failed: {}", text.trim()));
            return Ok(NO_ANSWER);
        }
    }
    // With no goal, the directives are the program.
    Ok(if options.goal.is_empty() { status_of_directives } else { 0 })
}
