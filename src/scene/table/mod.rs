//! Reads tables of bodies: CSV files from spreadsheets and other programs, and LAMMPS dumps.

mod column;
mod dump;
mod field;
mod heading;
mod number;
mod records;
mod row;
mod units;

use std::path::Path;

pub(super) use field::Field;
pub(super) use number::DecimalSeparator;
pub(super) use row::Row;
pub(super) use units::LENGTHS;

use crate::minimal::{IS_MINIMAL, lacks};
use crate::model::{Error, Result};
use column::Column;
use number::NumberFormat;
use records::{Record, Records};

/// How far down the headings are looked for, in rows that are not blank.
const MAX_TITLE_ROWS: usize = 50;
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// What a scene file says about its table.
#[derive(Clone, Default)]
pub(super) struct Dialect {
    /// The unit of length, in metres, for the lengths and speeds whose headings have none.
    pub length: Option<f64>,
    pub decimal: Option<DecimalSeparator>,
    /// Headings, each with what to read it as, or `None` to leave it out.
    pub aliases: Vec<(String, Option<String>)>,
    /// The timestep of the frame to take from a dump.
    pub timestep: Option<u64>,
    /// A style of LAMMPS's `units` command, for a dump.
    pub unit_style: Option<String>,
}

pub(super) struct Table {
    text: String,
    delimiter: u8,
    /// The line of the headings.
    line: usize,
    columns: Vec<Column>,
    number_format: NumberFormat,
}

impl Table {
    pub fn read(path: &Path, dialect: &Dialect) -> Result<Self> {
        if IS_MINIMAL {
            return Err(Error::invalid("cannot be read", lacks("a table")));
        }
        let bytes = crate::files::read(path).map_err(|error| Error::invalid("cannot be read", error.to_string()))?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(Error::invalid("line 1", "this is a workbook; save its sheet as CSV"));
        }
        if bytes.starts_with(b"\x1f\x8b") {
            return Err(Error::invalid("line 1", "this is compressed with gzip; unpack it first"));
        }
        let mut text = crate::import::text::decode_lines(bytes)?;
        // Old programs end a file with Ctrl-Z.
        text.truncate(text.trim_end_matches('\x1a').len());
        if dump::is_dump(&text) {
            let in_si_units = Dialect { length: None, decimal: Some(DecimalSeparator::Point), ..dialect.clone() };
            return Self::parse(dump::to_table(&text, dialect)?, &in_si_units);
        }
        if dialect.timestep.is_some() || dialect.unit_style.is_some() {
            return Err(Error::invalid("timestep or unit_style", "is only for a dump of LAMMPS or LIGGGHTS"));
        }
        Self::parse(text, dialect)
    }

    fn parse(text: String, dialect: &Dialect) -> Result<Self> {
        let (delimiter, headings) = find_headings(&text, dialect)?;
        let columns = column::read_all(&headings, dialect)?;
        let mut table = Self { text, delimiter, line: headings.line, columns, number_format: NumberFormat::Unknown };
        table.number_format = dialect.decimal.map_or_else(|| table.infer_number_format(), NumberFormat::Stated);
        Ok(table)
    }

    /// Infers the decimal separator from the first number that can be read only one way.
    fn infer_number_format(&self) -> NumberFormat {
        let shown = self.records().flatten().find_map(|record| {
            let mut numbers = self.columns.iter().enumerate().filter(|(_, column)| column.is_numeric());
            numbers.find_map(|(index, _)| number::separator_shown_by(record.cell(index)?))
        });
        shown
            .or((self.delimiter == b',').then_some(DecimalSeparator::Point))
            .map_or(NumberFormat::Unknown, NumberFormat::Inferred)
    }

    fn records(&self) -> impl Iterator<Item = Result<Record>> {
        let is_above = |record: &Result<Record>| record.as_ref().is_ok_and(|record| record.line <= self.line);
        Records::new(&self.text, self.delimiter).skip_while(is_above)
    }

    /// The line of the first row that is past this many, if there is one.
    pub fn line_past(&self, rows: usize) -> Option<usize> {
        self.text.split('\n').nth(rows)?;
        self.records().flatten().nth(rows).map(|record| record.line)
    }

    pub fn has(&self, field: Field) -> bool {
        self.columns.iter().any(|column| column.field == Some(field))
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        self.records().map(|record| Row::new(record?, &self.columns, self.number_format))
    }
}

/// Finds the delimiter and the row that give the most known headings. Titles, and Excel's `sep=;`, are above that row.
fn find_headings(text: &str, dialect: &Dialect) -> Result<(u8, Record)> {
    let mut best: Option<(usize, u8, Record)> = None;
    for delimiter in DELIMITERS {
        let rows = Records::new(text, delimiter).take(MAX_TITLE_ROWS).map_while(Result::ok);
        for record in rows.take_while(|record| !holds_data(record)) {
            let known = record.cells().filter(|cell| column::is_known(cell, dialect)).count();
            if known > best.as_ref().map_or(0, |best| best.0) {
                best = Some((known, delimiter, record));
            }
        }
    }
    let problem = "there is no row of headings such as `x,y,z,radius` above the numbers, \
                   with commas, semicolons or tabs between them";
    best.map(|(_, delimiter, record)| (delimiter, record)).ok_or_else(|| Error::invalid("line 1", problem))
}

/// Whether a row is mostly numbers, and so must not be skipped as a title.
fn holds_data(record: &Record) -> bool {
    let is_number = |cell: &&str| cell.replace(',', ".").parse::<f64>().is_ok();
    let numbers = record.cells().filter(is_number).count();
    numbers >= 3 && 2 * numbers > record.cells().filter(|cell| !cell.is_empty()).count()
}
