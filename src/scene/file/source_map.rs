//! Which entry of the file, and which row of a table, each body came from.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use super::reference::Names;
use crate::model::Error;
use crate::scene::finalise::LimitSource;

/// Where a table's bodies came from.
pub(super) struct TableSource {
    pub path: PathBuf,
    /// The line of each body.
    pub lines: Vec<u32>,
    /// The rows' own names, each with the index of its body in the scene.
    pub names: Vec<(usize, String)>,
}

#[derive(Default)]
pub(super) struct SourceMap {
    /// The index of the first body of each entry.
    firsts: Vec<u32>,
    /// The source of each table, by the index of its entry.
    tables: HashMap<usize, TableSource>,
    /// The index of the first body of each model. Those come after all the entries' bodies.
    pub model_firsts: Vec<usize>,
    pub names: Names,
}

impl SourceMap {
    /// Records the bodies that the next entry made. A row's own name takes the place of the entry's.
    pub fn record(&mut self, bodies: Range<usize>, name: Option<String>, mut rows: Option<TableSource>) {
        let own_names = rows.as_mut().map(|rows| std::mem::take(&mut rows.names)).unwrap_or_default();
        self.tables.extend(rows.map(|rows| (self.firsts.len(), rows)));
        self.firsts.push(bodies.start as u32);
        let mut others =
            bodies.filter(|body| own_names.binary_search_by_key(body, |(body, _)| *body).is_err()).peekable();
        if let Some(name) = name.filter(|_| others.peek().is_some()) {
            self.names.entry(name).or_default().extend(others);
        }
        own_names.into_iter().for_each(|(body, name)| self.names.entry(name).or_default().push(body));
    }

    pub fn place(&self, limit_source: LimitSource, error: Error) -> Error {
        let LimitSource::Body(body) = limit_source else { return limit_source.place(error) };
        if let Some(model) = self.model_firsts.iter().rposition(|&first| first <= body) {
            return error.within(format_args!("models[{model}]"));
        }
        let entry = self.firsts.partition_point(|&first| first as usize <= body) - 1;
        let in_table = |rows: &TableSource| {
            let line = rows.lines[body - self.firsts[entry] as usize];
            Error::invalid("table", format!("{}: line {line}: {error}", rows.path.display()))
        };
        let error = self.tables.get(&entry).map(in_table).unwrap_or(error);
        let name = self.names.iter().find(|(_, bodies)| bodies.contains(&body)).map(|(name, _)| name.as_str());
        error.within(format_args!("bodies[{entry}]")).naming("body", name)
    }
}
