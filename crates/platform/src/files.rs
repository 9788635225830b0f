//! Reading users' text files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use cells_cell::Place;
use cells_gateway::{Code, Error, Result};
use encoding_rs::{Encoding, UTF_8};

const LARGEST_GIB: u64 = 2;

/// A text file, decoded.
pub struct TextFile {
    /// What messages call it.
    pub name: String,
    /// Its canonical path. Standard input and pipes have none.
    pub path: Option<String>,
    pub text: String,
}

impl TextFile {
    /// Reads UTF-8, or what a byte order mark announces. `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let bytes = if is_stdin { bounded(io::stdin(), 0) } else { read_file(path) };
        let bytes = bytes.map_err(|cause| Error::new(Code::Io, format!("cannot read {name}: {cause}")))?;
        let path = (!is_stdin && path.is_file()).then(|| Self::source(path));
        Ok(Self { text: decode(bytes, &name)?, name, path })
    }

    /// The source that holds a file's clauses: its canonical path, even once the file is gone.
    pub fn source(path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let beside_its_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(beside_its_folder).unwrap_or(path).display().to_string()
    }
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    bounded(&file, file.metadata()?.len())
}

fn bounded(source: impl Read, size: u64) -> io::Result<Vec<u8>> {
    const LARGEST: u64 = LARGEST_GIB << 30;
    let too_large = || io::Error::other(format!("it is larger than {LARGEST_GIB} GiB"));
    if size > LARGEST {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let length = source.take(LARGEST + 1).read_to_end(&mut bytes)?;
    if length as u64 > LARGEST { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn decode(bytes: Vec<u8>, name: &str) -> Result<String> {
    // A large file is usually plain UTF-8, which needs no copy.
    let bytes = match Encoding::for_bom(&bytes) {
        Some(_) => bytes,
        None => match String::from_utf8(bytes) {
            Ok(text) => return Ok(text),
            Err(fault) => fault.into_bytes(),
        },
    };
    let (text, encoding, malformed) = UTF_8.decode(&bytes);
    if !malformed {
        return Ok(text.into_owned());
    }
    let place = place_in(name, &text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
    Err(Error::new(Code::Io, format!("{name} is not valid {}", encoding.name()))
        .at(place)
        .hint("save it as UTF-8"))
}

/// The place of a byte offset in a file's text.
pub(crate) fn place_in(name: &str, text: &str, offset: usize) -> Option<Place> {
    Place::at_offset(name, text, offset)
}
