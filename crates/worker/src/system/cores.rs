//! Which cores a worker may run on. Only Linux lets a process choose, and elsewhere this has no effect.

use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Cores {
    All,
    /// All but a quarter.
    Most,
}

/// How many cores [`Cores::Most`] is.
pub fn most() -> usize {
    static ALL: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    (*ALL - ALL.div_ceil(4)).max(1)
}

#[cfg(not(target_os = "linux"))]
pub fn allow(_: u32, _: Cores) {}

/// Moves a child that has not been waited for, with its threads and its own children. It is no fault if that fails.
#[cfg(target_os = "linux")]
pub fn allow(process: u32, cores: Cores) {
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: all zeros is an empty set, the size is the set's own, and every index is below its number of bits.
    let set = unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size, &raw mut set);
        if cores == Cores::Most {
            let own: Vec<_> = (0..8 * size).rev().filter(|&core| libc::CPU_ISSET(core, &set)).collect();
            own.into_iter().skip(most()).for_each(|core| libc::CPU_CLR(core, &mut set));
        }
        set
    };
    let mut processes = vec![process];
    while let Some(process) = processes.pop() {
        for thread in std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let children = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            processes.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
            if let Ok(thread) = thread.file_name().to_string_lossy().parse() {
                // SAFETY: the pointer is to a live set of that size.
                unsafe { libc::sched_setaffinity(thread, size, &raw const set) };
            }
        }
    }
}
