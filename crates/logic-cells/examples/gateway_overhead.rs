//! Times one point query through the gateway and around it, by turns, for `python3 -m bench gateway`.
//!
//! It takes a home whose cell `default` holds `price/2`, and prints the two medians in microseconds.

use std::path::PathBuf;
use std::time::Instant;

use cells_cell::{Cells, Query};
use cells_platform::tools::logic;
use cells_platform::{Caller, Platform, Result, Settings};
use cells_store::{Options, Store};

const GOAL: &str = "price(7, P)";
const ROUNDS: usize = 20;
const QUERIES: usize = 100;

fn main() -> Result<()> {
    cells_platform::serve_if_worker();
    let home = PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let (platform, caller) = (Platform::open(&home, &Settings::read(&home)?)?, Caller::default());
    let cells = Cells::new(Store::open(Options::from_env(&home))?, cells_cell::Settings::default());
    let query = logic::Query { prolog: Some(GOAL.into()), ..Default::default() };
    let governed = || Ok(platform.run(&caller, query.clone())?.answers.rows.len());
    let bare = || Ok(cells.cell(&caller, "default")?.query(&Query::new(GOAL))?.rows.len());
    let ways: [&dyn Fn() -> Result<usize>; 2] = [&governed, &bare];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (way, times) in ways.iter().zip(&mut times) {
            for _ in 0..QUERIES {
                let start = Instant::now();
                assert_eq!(way()?, 1);
                times.push(start.elapsed());
            }
        }
    }
    for mut times in times {
        times.sort();
        println!("{}", times[times.len() / 2].as_secs_f64() * 1e6);
    }
    Ok(())
}
