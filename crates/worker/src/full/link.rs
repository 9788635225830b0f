//! The SWI-Prolog process, as its overseer holds it: orders go as text, and each line back is a term.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::time::Duration;

use cells_syntax::{AsTerm, Syntax, Term, TermRef, WriteOptions, dicts};

use super::facts::{self, Block};
use crate::protocol::BLOCK;
use crate::swipl::Swipl;
use crate::system::{self, Signal};

/// How often a running goal is looked in on.
pub const GLANCE: Duration = Duration::from_millis(10);

const PROLOG: [&str; 5] = [
    include_str!("prolog/serve.pl"),
    include_str!("prolog/goals.pl"),
    include_str!("prolog/builtins.pl"),
    include_str!("prolog/database.pl"),
    include_str!("prolog/tables.pl"),
];

pub struct Link {
    pub process: Child,
    channel: BufReader<UnixStream>,
    /// What the program writes, apart from the channel.
    output: UnixStream,
    /// Where the system tells how much memory it holds.
    memory: Option<File>,
    unsent: Vec<u8>,
    /// Facts that come after `unsent`. None where SWI-Prolog would not read them.
    block: Option<Block>,
    line: Vec<u8>,
    /// Whether it has been told to look for dicts in what it sends, and for dots in goals.
    dicts: bool,
    dots: bool,
    pub sent: usize,
}

impl Link {
    pub fn start(swipl: &Swipl) -> io::Result<Self> {
        let ((ours, theirs), (output, written)) = (UnixStream::pair()?, UnixStream::pair()?);
        let mut command = swipl.confined()?;
        command.args([
            "-g",
            "prompt(_,''),load_files(cells,[stream(user_input)]),writeln(loaded),flush_output,main",
            "-t",
            "halt",
        ]);
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
        let process = command.stderr(OwnedFd::from(written)).spawn()?;
        drop(command);
        ours.set_read_timeout(Some(GLANCE))?;
        output.set_nonblocking(true)?;
        let memory = File::open(format!("/proc/{}/statm", process.id())).ok();
        let unsent = [&PROLOG.concat(), "end_of_file.\n"].concat().into();
        let (channel, line) = (BufReader::with_capacity(BLOCK, ours), Vec::new());
        let mut link = Self {
            process,
            channel,
            output,
            memory,
            unsent,
            block: None,
            line,
            dicts: false,
            dots: false,
            sent: 0,
        };
        link.wait()?;
        let (sample, bytes) = facts::sample();
        link.order("probe", [sample])?;
        let ready =
            Term::compound("ready", [Term::list(bytes.into_iter().map(|byte| Term::int(byte.into())))]);
        link.block = (link.wait()? == ready).then(Block::default);
        Ok(link)
    }

    pub fn order<T: AsTerm>(&mut self, name: &str, arguments: impl IntoIterator<Item = T>) -> io::Result<()> {
        let arguments: Vec<T> = arguments.into_iter().collect();
        let order = if arguments.is_empty() { Term::atom(name) } else { Term::compound(name, arguments) };
        self.end_block();
        if !self.dots && dicts::occur_in(order.as_ref()) {
            if !std::mem::replace(&mut self.dicts, true) {
                self.unsent.extend(b"dicts.\n");
            }
            if order.as_ref().subterms().any(is_dot) {
                self.dots = true;
                self.unsent.extend(b"dots.\n");
            }
        }
        let options = WriteOptions { ignore_ops: true, numbervars: false, ..WriteOptions::QUOTED };
        self.unsent.extend(Syntax::default().write(order.as_ref(), &options).as_bytes());
        self.unsent.extend(b".\n");
        if self.unsent.len() >= BLOCK { self.flush() } else { Ok(()) }
    }

    pub fn say(&mut self, word: &str) -> io::Result<()> {
        self.order::<Term>(word, [])
    }

    pub fn add_fact(&mut self, fact: TermRef<'_>) -> io::Result<()> {
        let Some(size) = self.block.as_mut().and_then(|block| block.push(fact).then(|| block.size())) else {
            return self.order("add", [Term::atom("none").as_ref(), fact]);
        };
        if size >= BLOCK / 2 { self.flush() } else { Ok(()) }
    }

    fn end_block(&mut self) {
        if let Some(block) = self.block.as_mut().filter(|block| block.size() > 0) {
            self.unsent.extend(b"block.\n");
            block.take(&mut self.unsent);
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end_block();
        self.sent += self.unsent.len();
        let sent = self.channel.get_mut().write_all(&self.unsent);
        self.unsent.clear();
        sent.map_err(|_| self.last_words())
    }

    /// The next notice, unless none comes for a glance. One of more than `most` bytes is an error.
    pub fn notice(&mut self, most: usize) -> io::Result<Option<Term>> {
        self.flush()?;
        let room = most.saturating_sub(self.line.len()) as u64;
        match (&mut self.channel).take(room).read_until(b'\n', &mut self.line) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                return Ok(None);
            }
            Ok(_) if self.line.ends_with(b"\n") => (),
            Ok(_) if self.line.len() >= most => return Err(ErrorKind::OutOfMemory.into()),
            _ => return Err(self.last_words()),
        }
        let line = std::mem::take(&mut self.line);
        let notice = cells_syntax::parse(&String::from_utf8_lossy(&line)).map_err(io::Error::other)?;
        match notice.as_ref().matches("failed") {
            Some([cause]) => {
                Err(io::Error::other(format!("SWI-Prolog failed: {}", cause.as_atom().unwrap_or(""))))
            }
            None if dicts::occur_in(notice.as_ref()) => Ok(Some(dicts::sorted(notice.as_ref()))),
            None => Ok(Some(notice)),
        }
    }

    pub fn wait(&mut self) -> io::Result<Term> {
        loop {
            if let Some(notice) = self.notice(usize::MAX)? {
                return Ok(notice);
            }
        }
    }

    fn last_words(&mut self) -> io::Error {
        let mut said = Vec::new();
        self.read_output(&mut said, 2000);
        io::Error::other(format!("SWI-Prolog ended: {}", String::from_utf8_lossy(&said).trim()))
    }

    /// Takes what has been written so far, and keeps it while `kept` is within `most`.
    pub fn read_output(&mut self, kept: &mut Vec<u8>, most: usize) {
        let mut buffer = [0; 1 << 14];
        while let Ok(count @ 1..) = self.output.read(&mut buffer) {
            if kept.len() > most {
                return;
            }
            kept.extend(&buffer[..count]);
        }
    }

    /// The bytes of memory that it holds, or 0 where the system does not say.
    pub fn resident(&self) -> usize {
        let mut text = [0; 64];
        let length = self.memory.as_ref().and_then(|file| file.read_at(&mut text, 0).ok()).unwrap_or(0);
        let pages =
            str::from_utf8(&text[..length]).ok().and_then(|text| text.split(' ').nth(1)?.parse().ok());
        pages.unwrap_or(0usize) * system::page_size()
    }

    pub fn signal(&self, signal: Signal) {
        system::signal(&self.process, signal);
    }
}

fn is_dot(term: TermRef<'_>) -> bool {
    term.functor() == Some((dicts::DOT, 2))
}
