//! All that depends on the operating system: how a worker is started, confined and tied to its host.
#![expect(unsafe_code, reason = "confinement is done by system calls")]

#[cfg_attr(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")), path = "linux.rs")]
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "other.rs"
)]
mod native;

use std::ffi::OsString;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Once};

use cells_syntax::builtins::Tier;
use native::{Calls, Files};

/// The first argument of a worker process.
pub const ARGUMENT: &str = "--internal-worker";

pub type Channel = UnixStream;

/// What the kernel offers. A worker that cannot put an offered layer in force does not start.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub landlock: bool,
    pub seccomp: bool,
}

pub static KERNEL: LazyLock<Kernel> = LazyLock::new(native::kernel);

/// What a confined process is for.
#[derive(Clone, Copy)]
pub enum Role {
    Engine,
    /// A worker that has started SWI-Prolog, as this process, and watches and signals it.
    Overseer(u32),
    Swipl,
}

/// The layers of confinement that a worker runs under, as certificates name them.
pub fn confinement(tier: Tier) -> Vec<&'static str> {
    let further =
        [("landlock", KERNEL.landlock), ("seccomp", KERNEL.seccomp), ("allow_list", tier == Tier::Full)];
    let further = further.into_iter().filter_map(|(layer, in_force)| in_force.then_some(layer));
    ["process", "empty_environment", "closed_descriptors", "resource_limits"]
        .into_iter()
        .chain(further)
        .collect()
}

/// Starts a worker whose standard input is one end of a socket pair, and gives the other end.
pub fn start(program: Option<&Path>, arguments: &[OsString]) -> io::Result<(Child, Channel)> {
    static DESCRIPTORS: Once = Once::new();
    DESCRIPTORS.call_once(allow_many_descriptors);

    let (ours, theirs) = UnixStream::pair()?;
    let mut command = match program {
        Some(program) => Command::new(std::path::absolute(program)?),
        // Still this very program after an upgrade has replaced its file.
        None if cfg!(target_os = "linux") => Command::new("/proc/self/exe"),
        None => Command::new(std::env::current_exe()?),
    };
    // Its own process group keeps a terminal's Ctrl-C for the host.
    command.arg0("cells").arg(ARGUMENT).args(arguments).env_clear().current_dir("/").process_group(0);
    let child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok((child, ours))
}

/// Ends a worker, which has not yet been waited for, and whatever it has started.
pub fn end_group(worker: &mut Child) {
    let group = worker.id() as i32;
    // SAFETY: the call takes no pointer. Until the worker is waited for, no other group can have its number.
    unsafe { libc::killpg(group, libc::SIGKILL) };
    worker.wait().ok();
    // A host that is a container's first process inherits SWI-Prolog, which nothing else would wait for.
    // SAFETY: a null pointer asks for no status. Elsewhere the host has no such child, and the call fails at once.
    unsafe { libc::waitpid(-group, std::ptr::null_mut(), 0) };
}

/// Stops or continues the same processes. If the host dies meanwhile, the system wakes them with a hang-up.
pub fn pause_group(worker: u32, paused: bool) {
    // SAFETY: as for `end_group`.
    unsafe { libc::killpg(worker as i32, if paused { libc::SIGSTOP } else { libc::SIGCONT }) };
}

/// What an overseer says to SWI-Prolog while a goal runs.
#[derive(Clone, Copy)]
pub enum Signal {
    Stop = libc::SIGINT as isize,
    Kill = libc::SIGKILL as isize,
    CountSteps = libc::SIGUSR1 as isize,
}

pub fn signal(child: &Child, signal: Signal) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::kill(child.id() as i32, signal as i32) };
}

/// Returns freed memory to the system. glibc keeps it for each thread, so a server would grow by what each once used.
pub fn give_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only blocks that are free.
    unsafe {
        libc::malloc_trim(0)
    };
}

pub fn page_size() -> usize {
    // SAFETY: the call takes no pointer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Each awake worker costs the host a descriptor, and the usual soft limit is as low as 256.
fn allow_many_descriptors() {
    raise_limit(libc::RLIMIT_NOFILE as _, 10_240);
}

fn raise_limit(resource: i32, wanted: libc::rlim_t) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to a live `rlimit`. If they fail, the old limit stands.
    unsafe {
        if libc::getrlimit(resource as _, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(wanted));
            libc::setrlimit(resource as _, &raw const limit);
        }
    }
}

fn lower_limits(descriptors: libc::rlim_t) -> io::Result<()> {
    for (resource, most) in
        [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_FSIZE, 0), (libc::RLIMIT_NOFILE, descriptors)]
    {
        let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
        // SAFETY: the pointer is to a live `rlimit`.
        if unsafe { libc::setrlimit(resource, &raw const limit) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// The channel to the host, with every other inherited descriptor closed. Call it once, first of all.
pub fn take_channel() -> Channel {
    let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process, which has only just started, owns a descriptor above 2.
        unsafe { libc::close(descriptor) };
    }
    // SAFETY: the host made standard input a socket, and nothing else in a worker reads or closes it.
    unsafe { UnixStream::from_raw_fd(0) }
}

/// Confines this process, and ends it when its host is gone.
pub fn confine(role: Role) -> io::Result<()> {
    native::name_process();
    if KERNEL.landlock {
        Files::new(role, &[], &[])?.enforce()?;
    }
    // Descriptors 0 to 2 are taken, so that nothing more can be opened.
    lower_limits(3)?;
    std::thread::Builder::new().stack_size(64 << 10).spawn(move || exit_on_hangup(role))?;
    if KERNEL.seccomp { Calls::new(role).enforce() } else { Ok(()) }
}

/// A command whose process reads only beneath `readable`, starts no other, and ends with this thread.
pub fn confined_command(program: &Path, readable: &[PathBuf]) -> io::Result<Command> {
    let loaders = ["/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"].map(PathBuf::from);
    let programs = [&loaders[..], &[program.into()]].concat();
    let files = KERNEL.landlock.then(|| Files::new(Role::Swipl, readable, &programs)).transpose()?;
    let calls = KERNEL.seccomp.then(|| Calls::new(Role::Swipl));
    let mut command = Command::new(program);
    command.env_clear().current_dir("/");
    // SAFETY: between fork and exec the closure only makes system calls.
    unsafe {
        command.pre_exec(move || {
            native::end_with_parent()?;
            // SWI-Prolog reads and writes a nested term on the native stack.
            raise_limit(libc::RLIMIT_STACK as _, 256 << 20);
            lower_limits(64)?;
            files.iter().try_for_each(Files::enforce)?;
            calls.iter().try_for_each(Calls::enforce)
        });
    }
    Ok(command)
}

/// A thread, since the engine may be deep in one long step when the host dies. Linux's parent-death signal
/// would not do: it comes when the host's spawning thread ends.
fn exit_on_hangup(role: Role) {
    let mut watched = libc::pollfd { fd: 0, events: libc::POLLHUP, revents: 0 };
    // SAFETY: the pointer is to one live `pollfd`, and `kill` and `_exit` may be called at any moment.
    unsafe {
        while libc::poll(&raw mut watched, 1, -1) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        if matches!(role, Role::Overseer(_)) {
            libc::kill(0, libc::SIGKILL);
        }
        libc::_exit(0);
    }
}
