use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::model::{Error, Result};

pub(crate) type Writer = BufWriter<Box<dyn Write>>;

/// A file or standard output, whose errors name it.
pub(crate) struct Output {
    path: PathBuf,
    writer: Writer,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::create(path).map_err(Error::writing(path))?;
        Ok(Self { path: path.into(), writer: BufWriter::new(Box::new(file)) })
    }

    pub fn standard() -> Self {
        Self { path: "standard output".into(), writer: BufWriter::new(Box::new(io::stdout())) }
    }

    /// Flushes afterwards, so that a run that is stopped leaves whole records.
    pub fn write(&mut self, record: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        record(&mut self.writer).and_then(|()| self.writer.flush()).map_err(Error::writing(&self.path))
    }

    pub fn line(&mut self, text: impl std::fmt::Display) -> Result<()> {
        self.write(|writer| writeln!(writer, "{text}"))
    }

    pub fn json_line(&mut self, value: &impl serde::Serialize) -> Result<()> {
        self.write(|writer| {
            serde_json::to_writer(&mut *writer, value).map_err(io::Error::from).and_then(|()| writeln!(writer))
        })
    }
}
