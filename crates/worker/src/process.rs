//! A worker as its host holds it. Dropping it ends the process.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::process::Child;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::protocol::{BLOCK, Notice, Order, put_frame, read_frame};
use crate::share::Share;
use crate::swipl::Swipl;
use crate::system::{self, Channel};

/// How often a waiting host looks up.
const GLANCE: Duration = Duration::from_millis(20);

/// How long a worker may leave its orders unread.
const STALL: Duration = Duration::from_secs(30);

/// Why a worker can no longer be used.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the worker could not be started: {0}")]
    Start(io::Error),
    #[error("the worker ended: {0}")]
    Ended(String),
    #[error("the worker broke the protocol")]
    Protocol,
    #[error("the worker sent more than the limit")]
    Oversized,
    #[error("the worker did not answer in time")]
    Overdue,
    #[error("the request was cancelled")]
    Cancelled,
}

/// How long, and for how many bytes, the host waits.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    pub time: Duration,
    pub bytes: usize,
    pub cancelled: &'a dyn Fn() -> bool,
}

pub struct Worker {
    process: Child,
    channel: BufReader<Channel>,
    unsent: Vec<u8>,
    /// Whose jobs it runs, as a number that differs between tenants. It is 0 until that is known.
    pub tenant: u64,
    /// That of the job under way.
    share: Option<Share>,
}

/// Starts the running program as a worker before a cell asks for one. Dropping this ends it, if none has.
pub struct EarlyWorker(());

static EARLY: Mutex<Option<Worker>> = Mutex::new(None);

impl EarlyWorker {
    pub fn start() -> Self {
        // What fails here fails again, and is reported, when the worker is needed.
        Self::replace(Worker::start(None, None).ok());
        Self(())
    }

    fn replace(worker: Option<Worker>) -> Option<Worker> {
        std::mem::replace(&mut *EARLY.lock().ok()?, worker)
    }
}

impl Drop for EarlyWorker {
    fn drop(&mut self) {
        Self::replace(None);
    }
}

impl Worker {
    /// Starts `program`, or by default the running one, as a worker: of the full tier if given SWI-Prolog.
    pub fn start(program: Option<&Path>, swipl: Option<&Swipl>) -> Result<Self, Fault> {
        if let (None, None) = (program, swipl)
            && let Some(early) = EarlyWorker::replace(None)
        {
            return Ok(early);
        }
        let arguments = Vec::from_iter(swipl.into_iter().flat_map(Swipl::arguments));
        let (process, channel) = system::start(program, &arguments).map_err(Fault::Start)?;
        let worker =
            Self { process, channel: BufReader::new(channel), unsent: Vec::new(), tenant: 0, share: None };
        let channel = worker.channel.get_ref();
        channel.set_read_timeout(Some(GLANCE)).map_err(Fault::Start)?;
        channel.set_write_timeout(Some(STALL)).map_err(Fault::Start)?;
        Ok(worker)
    }

    /// Queues an order. It is sent when a block is full, or by the next [`Self::receive`].
    pub fn send(&mut self, order: &Order) -> Result<(), Fault> {
        put_frame(&mut self.unsent, order).map_err(|_| Fault::Oversized)?;
        if self.unsent.len() >= BLOCK { self.flush() } else { Ok(()) }
    }

    pub fn receive(&mut self, patience: Patience<'_>) -> Result<Notice, Fault> {
        self.flush()?;
        let mut wait =
            Wait { channel: &mut self.channel, share: &mut self.share, patience, since: Instant::now() };
        let notice = read_frame(&mut wait, patience.bytes);
        if matches!(notice, Ok(Notice::Done(_) | Notice::Tried(_) | Notice::Verified(_))) {
            self.share = None;
        }
        self.share.iter_mut().for_each(Share::step_aside);
        match notice {
            Ok(Notice::Failed(cause)) => Err(Fault::Ended(cause)),
            Ok(notice) => Ok(notice),
            Err(error) => Err(self.fault(error)),
        }
    }

    fn flush(&mut self) -> Result<(), Fault> {
        self.share.get_or_insert_with(|| Share::new(self.tenant, self.process.id()));
        let sent = self.channel.get_mut().write_all(&self.unsent);
        self.unsent.clear();
        self.unsent.shrink_to(2 * BLOCK);
        sent.map_err(|error| self.fault(error))
    }

    fn fault(&mut self, error: io::Error) -> Fault {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            ErrorKind::InvalidData => Fault::Protocol,
            ErrorKind::FileTooLarge => Fault::Oversized,
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Fault::Overdue,
            _ => Fault::Ended(self.end()),
        })
    }

    /// Ends the process if it still runs, and says how it ended.
    fn end(&mut self) -> String {
        self.share = None;
        if matches!(self.process.try_wait(), Ok(None)) {
            system::end_group(&mut self.process);
        }
        let status = self.process.wait();
        status.map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}

/// Reads from a worker for as long as the host's patience lasts.
struct Wait<'a> {
    channel: &'a mut BufReader<Channel>,
    share: &'a mut Option<Share>,
    patience: Patience<'a>,
    since: Instant,
}

impl Read for Wait<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if (self.patience.cancelled)() {
                return Err(io::Error::other(Fault::Cancelled));
            }
            if self.since.elapsed() > self.patience.time {
                return Err(io::Error::other(Fault::Overdue));
            }
            self.share.iter_mut().for_each(Share::review);
            match self.channel.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => (),
                read => return read,
            }
        }
    }
}
