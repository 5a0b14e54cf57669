//! XML elements, and their attributes as numbers, with errors that give the line.

mod parse;
mod unsupported;

use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use glam::DVec3;

use crate::model::{Error, Result, suggest};
pub(super) use parse::{MAX_DEPTH, parse};
pub(super) use unsupported::{Vocabulary, unsupported};

#[derive(Clone, Debug, Default)]
pub(super) struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    line: usize,
    /// The included file that the element is in. It is empty for the model's own.
    file: Rc<str>,
}

impl Element {
    pub fn place(&self) -> String {
        format!("{}{}line {}", self.file, if self.file.is_empty() { "" } else { ", " }, self.line)
    }

    /// The folder of the element's file, from that of the model.
    pub fn folder(&self) -> &Path {
        Path::new(&*self.file).parent().unwrap_or(Path::new(""))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        let name = self.get("name").map(|name| format!(" name=\"{name}\"")).unwrap_or_default();
        Error::invalid(format!("{}: <{}{name}>", self.place(), self.tag), problem.to_string())
    }

    /// The same message as a warning.
    pub fn warning(&self, problem: impl Display) -> String {
        self.error(problem).to_string()
    }

    /// A copy with no children.
    pub fn shallow(&self) -> Self {
        let Self { tag, attributes, line, file, .. } = self;
        Self { tag: tag.clone(), attributes: attributes.clone(), children: Vec::new(), line: *line, file: file.clone() }
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag)
    }

    pub fn needed_child(&self, tag: &str) -> Result<&Self> {
        self.child(tag).ok_or_else(|| self.error(format_args!("needs a <{tag}>")))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn set(&mut self, key: &str, value: String) {
        self.attributes.retain(|(name, _)| name != key);
        self.attributes.push((key.into(), value));
    }

    pub fn needed(&self, key: &str) -> Result<&str> {
        self.get(key).ok_or_else(|| self.missing(key))
    }

    pub fn missing(&self, key: &str) -> Error {
        self.error(format_args!("needs `{key}`"))
    }

    /// One of some words. The first is the default.
    pub fn choice(&self, key: &str, words: &[&'static str]) -> Result<&'static str> {
        let given = self.get(key).map_or(words[0], str::trim);
        let unknown = || self.error(format_args!("`{key}` cannot be `{given}`; {}", suggest(given, words)));
        words.iter().copied().find(|&word| word == given).ok_or_else(unknown)
    }

    /// Any count of finite numbers. There are none if the attribute is missing.
    pub fn list(&self, key: &str) -> Result<Vec<f64>> {
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| {
                let advice = if word.contains('$') { "; expand the file with xacro first" } else { "" };
                self.error(format_args!("`{key}` has `{word:.30}`, which is not a finite number{advice}"))
            })
        };
        self.get(key).unwrap_or_default().split_whitespace().map(number).collect()
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        let wrong_count = |list: Vec<f64>| {
            let plural = if N == 1 { "" } else { "s" };
            self.error(format_args!("`{key}` must have {N} number{plural}, not {}", list.len()))
        };
        self.get(key).map(|_| self.list(key)?.try_into().map_err(wrong_count)).transpose()
    }

    /// The first numbers of a list, with `defaults` for those that it leaves out.
    pub fn padded<const N: usize>(&self, key: &str, mut defaults: [f64; N]) -> Result<[f64; N]> {
        defaults.iter_mut().zip(self.list(key)?).for_each(|(default, given)| *default = given);
        Ok(defaults)
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        Ok(self.numbers(key)?.map(|[number]| number))
    }

    pub fn number_or(&self, key: &str, default: f64) -> Result<f64> {
        Ok(self.number(key)?.unwrap_or(default))
    }

    pub fn not_negative(&self, key: &str) -> Result<Option<f64>> {
        match self.number(key)? {
            Some(number) if number < 0.0 => Err(self.error(format_args!("`{key}` cannot be negative"))),
            number => Ok(number),
        }
    }

    pub fn vector_or(&self, key: &str, default: DVec3) -> Result<DVec3> {
        Ok(self.numbers(key)?.map_or(default, DVec3::from))
    }

    /// A vector of any length, as a unit vector.
    pub fn direction_or(&self, key: &str, default: DVec3) -> Result<DVec3> {
        self.unit(key, self.vector_or(key, default)?)
    }

    pub fn unit(&self, key: &str, vector: DVec3) -> Result<DVec3> {
        vector.try_normalize().ok_or_else(|| self.error(format_args!("`{key}` gives no direction")))
    }
}
