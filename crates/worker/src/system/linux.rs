//! Confinement by the Linux kernel: Landlock for files and ports, and seccomp for system calls.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use libc::{c_long, sock_filter};

use super::{Kernel, Role};

const EXECUTE: u64 = 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIRECTORY: u64 = 1 << 3;

#[repr(C)]
struct Handled {
    files: u64,
    network: u64,
    scopes: u64,
}

#[repr(C, packed)]
struct Beneath {
    allowed: u64,
    parent: i32,
}

fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The kernel's version of Landlock, or less than 1 where it has none.
fn landlock_version() -> c_long {
    // SAFETY: with this flag the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1u32) }
}

pub fn kernel() -> Kernel {
    let action = libc::SECCOMP_RET_ERRNO;
    // SAFETY: the pointer is to a live `u32`.
    let filters =
        unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) };
    Kernel { landlock: landlock_version() >= 1, seccomp: filters == 0 }
}

/// Landlock rules, made before they are put in force.
pub struct Files(OwnedFd);

impl Files {
    /// Denies all that the kernel can, but to read beneath `readable` and to run `programs`.
    pub fn new(role: Role, readable: &[PathBuf], programs: &[PathBuf]) -> io::Result<Self> {
        let version = landlock_version();
        let rights = match version {
            ..=1 => 13,
            2 => 14,
            3 | 4 => 15,
            _ => 16,
        };
        let both_from = |first| if version >= first { 0b11 } else { 0 };
        // SWI-Prolog has a domain of its own, which its overseer must still be able to signal.
        let scopes = both_from(6) & if matches!(role, Role::Overseer(_)) { 0b01 } else { 0b11 };
        let handled = Handled { files: (1 << rights) - 1, network: both_from(4), scopes };
        // SAFETY: the pointer and the size are of a live `Handled`, and the new descriptor has no other owner.
        let rules = unsafe {
            let made = libc::syscall(
                libc::SYS_landlock_create_ruleset,
                &raw const handled,
                size_of::<Handled>(),
                0u32,
            );
            OwnedFd::from_raw_fd(checked(made)? as i32)
        };
        let reads = readable.iter().map(|path| (path, if path.is_dir() { READ_DIRECTORY } else { 0 }));
        for (path, more) in reads.chain(programs.iter().map(|path| (path, EXECUTE))) {
            let Ok(file) = File::options().read(true).custom_flags(libc::O_PATH).open(path) else { continue };
            let rule = Beneath { allowed: READ_FILE | more, parent: file.as_raw_fd() };
            // SAFETY: the pointer is to a live rule of kind 1, which is for a path.
            checked(unsafe {
                libc::syscall(libc::SYS_landlock_add_rule, rules.as_raw_fd(), 1, &raw const rule, 0u32)
            })?;
        }
        Ok(Self(rules))
    }

    /// Binds this thread, and those that it starts. It allocates nothing.
    pub fn enforce(&self) -> io::Result<()> {
        renounce_privileges()?;
        // SAFETY: the call takes no pointer.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0u32) })
            .map(drop)
    }
}

fn renounce_privileges() -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    checked(unsafe {
        libc::syscall(libc::SYS_prctl, libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize)
    })
    .map(drop)
}

/// A seccomp filter under which every call that is not listed fails.
pub struct Calls(Vec<sock_filter>);

impl Calls {
    pub fn new(role: Role) -> Self {
        use libc::*;
        let architecture = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
        // The commonest come first. The second row is what a thread needs to start.
        #[rustfmt::skip]
        let mut allowed = vec![
            SYS_read, SYS_write, SYS_recvfrom, SYS_sendto, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,
            SYS_set_robust_list, SYS_rseq, SYS_sched_getaffinity, SYS_sigaltstack, SYS_gettid, SYS_rt_sigprocmask,
            SYS_brk, SYS_futex, SYS_ppoll, SYS_clock_gettime, SYS_getrandom, SYS_close, SYS_sched_yield, SYS_getpid,
            SYS_rt_sigaction, SYS_rt_sigreturn, SYS_restart_syscall, SYS_exit, SYS_exit_group,
        ];
        #[cfg(target_arch = "x86_64")]
        allowed.push(SYS_poll);
        match role {
            Role::Engine => (),
            Role::Overseer(_) => allowed.push(SYS_pread64),
            Role::Swipl => {
                #[rustfmt::skip]
                allowed.extend([
                    SYS_execve, SYS_openat, SYS_pread64, SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_getdents64,
                    SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getcwd, SYS_set_tid_address, SYS_getrusage,
                    SYS_gettimeofday, SYS_times, SYS_clock_getres, SYS_uname, SYS_sysinfo, SYS_getuid, SYS_geteuid,
                    SYS_getgid, SYS_getegid, SYS_pselect6,
                ]);
                #[cfg(target_arch = "x86_64")]
                allowed.extend([
                    SYS_arch_prctl,
                    SYS_open,
                    SYS_stat,
                    SYS_lstat,
                    SYS_access,
                    SYS_readlink,
                    SYS_time,
                ]);
            }
        }
        let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
        let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
        let unless = |value, skip| step(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skip);
        let (allow, deny) =
            (step(BPF_RET, SECCOMP_RET_ALLOW, 0, 0), step(BPF_RET, SECCOMP_RET_ERRNO | EPERM as u32, 0, 0));
        let mut filter = vec![load(4), step(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0), deny, load(0)];
        filter.extend(allowed.into_iter().flat_map(|call| [unless(call as u32, 1), allow]));
        if let Role::Overseer(child) = role {
            // It may signal its child, and its own group.
            filter.extend([
                unless(SYS_kill as u32, 5),
                load(16),
                unless(child, 1),
                allow,
                unless(0, 1),
                allow,
            ]);
        } else if matches!(role, Role::Swipl) {
            // It may read its limits: the third argument, the new limit, is null.
            filter.extend([
                unless(SYS_prlimit64 as u32, 5),
                load(32),
                unless(0, 3),
                load(36),
                unless(0, 1),
                allow,
            ]);
        }
        filter.push(deny);
        Self(filter)
    }

    /// Binds every thread of this process. It allocates nothing.
    pub fn enforce(&self) -> io::Result<()> {
        renounce_privileges()?;
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_TSYNC);
        // SAFETY: the pointer is to a live program, which the kernel only reads.
        match checked(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) })? {
            0 => Ok(()),
            _ => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }
}

pub fn name_process() {
    // SAFETY: the name is a C string of under 16 bytes.
    unsafe { libc::prctl(libc::PR_SET_NAME, c"cells-worker".as_ptr()) };
}

/// Has the kernel end this process when the thread that started it ends.
pub fn end_with_parent() -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::syscall(libc::SYS_prctl, libc::PR_SET_PDEATHSIG, libc::SIGKILL as usize) })
        .map(drop)
}
