//! Tensors from a safetensors file: a length, a JSON header, and then the numbers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array1, Array2};
use serde_json::{Value, json};

use super::ModelError;

pub struct Weights {
    file: Mutex<File>,
    header: Value,
    /// Where the numbers start and end.
    span: (u64, u64),
}

/// A matrix whose rows stay in the file until they are wanted.
pub struct Table {
    start: u64,
    rows: usize,
    width: usize,
}

fn damaged(cause: impl std::fmt::Display) -> ModelError {
    ModelError(format!("model.safetensors cannot be read: {cause}"))
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let open = || {
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            let header = serde_json::from_reader(io::BufReader::new((&file).take(length)))?;
            let span = (length.saturating_add(8), file.metadata()?.len());
            io::Result::Ok(Self { file: Mutex::new(file), header, span })
        };
        open().map_err(damaged)
    }

    /// Where a tensor starts, if it has this shape and lies within the file.
    fn find(&self, name: &str, shape: &[usize]) -> Result<u64, ModelError> {
        let tensor = self.header.get(name).unwrap_or(&self.header[format!("bert.{name}")]);
        if tensor["dtype"] != "F32" || tensor["shape"] != json!(shape) {
            return Err(damaged(format_args!("it has no {name} of 32-bit floats in the shape {shape:?}")));
        }
        let bytes = shape.iter().fold(4, |bytes: u64, &side| bytes.saturating_mul(side as u64));
        let start = tensor["data_offsets"][0].as_u64().map(|offset| offset.saturating_add(self.span.0));
        start
            .filter(|start| start.saturating_add(bytes) <= self.span.1)
            .ok_or_else(|| damaged("it is cut short"))
    }

    fn floats(&self, start: u64, count: usize) -> Result<Array1<f32>, ModelError> {
        let (mut file, mut bytes) =
            (self.file.lock().unwrap_or_else(PoisonError::into_inner), vec![0; count * 4]);
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).map_err(damaged)?;
        Ok(bytes.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float)).collect())
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>, ModelError> {
        self.floats(self.find(name, &[length])?, length)
    }

    pub fn matrix(&self, name: &str, rows: usize, width: usize) -> Result<Array2<f32>, ModelError> {
        let floats = self.floats(self.find(name, &[rows, width])?, rows * width)?;
        floats.into_shape_with_order((rows, width)).map_err(damaged)
    }

    pub fn table(&self, name: &str, rows: usize, width: usize) -> Result<Table, ModelError> {
        Ok(Table { start: self.find(name, &[rows, width])?, rows, width })
    }

    pub fn row(&self, table: &Table, row: usize) -> Result<Array1<f32>, ModelError> {
        if row >= table.rows {
            return Err(damaged("it has fewer words than vocab.txt"));
        }
        self.floats(table.start + (row * table.width * 4) as u64, table.width)
    }
}
