//! All that depends on the operating system: how a worker is started, confined and tied to its host.
#![expect(unsafe_code, reason = "confinement is done by system calls")]

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Once;

/// The only argument of a worker process.
pub const ARGUMENT: &str = "--internal-worker";

/// The layers of confinement that every worker runs under, as certificates name them.
pub const CONFINEMENT: &[&str] = &["process", "empty_environment", "closed_descriptors", "resource_limits"];

pub type Channel = UnixStream;

/// Starts a worker whose standard input is one end of a socket pair, and gives the other end.
pub fn start(program: Option<&Path>) -> io::Result<(Child, Channel)> {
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
    command.arg0("cells").arg(ARGUMENT).env_clear().current_dir("/").process_group(0);
    let child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok((child, ours))
}

/// Each awake worker costs the host a descriptor, and the usual soft limit is as low as 256.
fn allow_many_descriptors() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to a live `rlimit`. If they fail, the old limit stands.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(10_240));
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

/// Confines this process, ends it when its host is gone, and gives its channel. Call it once.
pub fn confine() -> io::Result<Channel> {
    close_inherited_descriptors();
    // Descriptors 0 to 2 are taken, so that nothing more can be opened.
    for (resource, most) in [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_FSIZE, 0), (libc::RLIMIT_NOFILE, 3)] {
        let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
        // SAFETY: the pointer is to a live `rlimit`.
        if unsafe { libc::setrlimit(resource, &raw const limit) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    #[cfg(target_os = "linux")]
    // SAFETY: the name is a C string of under 16 bytes.
    unsafe {
        libc::prctl(libc::PR_SET_NAME, c"cells-worker".as_ptr());
    }
    std::thread::Builder::new().stack_size(64 << 10).spawn(exit_on_hangup)?;
    // SAFETY: the host made standard input a socket, and nothing else in a worker reads or closes it.
    Ok(unsafe { UnixStream::from_raw_fd(0) })
}

fn close_inherited_descriptors() {
    let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process, which has only just started, owns a descriptor above 2.
        unsafe { libc::close(descriptor) };
    }
}

/// A thread, since the engine may be deep in one long step when the host dies. Linux's parent-death signal
/// would not do: it comes when the host's spawning thread ends.
fn exit_on_hangup() {
    let mut watched = libc::pollfd { fd: 0, events: libc::POLLHUP, revents: 0 };
    // SAFETY: the pointer is to one live `pollfd`, and `_exit` may be called at any moment.
    unsafe {
        while libc::poll(&raw mut watched, 1, -1) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        libc::_exit(0);
    }
}
