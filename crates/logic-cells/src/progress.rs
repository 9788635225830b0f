//! A progress bar for a load, shown on a terminal once the load has proved long.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use cells_platform::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(200);
const LAYOUT: &str = "{spinner} {msg} [{bar:30}] {bytes}/{total_bytes} {elapsed}";

/// Dropping it clears the bar.
pub struct Bar {
    started: Instant,
    bar: OnceCell<ProgressBar>,
}

impl Bar {
    pub fn start() -> Self {
        Self { started: Instant::now(), bar: OnceCell::new() }
    }

    pub fn show(&self, progress: Progress) {
        match (progress, self.bar.get()) {
            (Progress::Reading { done, total }, _) if self.started.elapsed() > PATIENCE => {
                self.bar.get_or_init(|| appear(total)).set_position(done);
            }
            (Progress::Storing, Some(bar)) => bar.set_message("storing"),
            _ => {}
        }
    }
}

fn appear(total: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template(LAYOUT).expect("the layout is well formed").progress_chars("=> ");
    let bar = ProgressBar::new(total)
        .with_style(style)
        .with_message("reading")
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
