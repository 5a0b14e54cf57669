//! Parses lenient JSON, with errors that give the location.

use serde::de::DeserializeOwned;

use crate::model::{Error, Result, suggest};

/// The limit on the length of the JSON path in an error.
const MAX_PLACE_BYTES: usize = 200;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Parses JSON that may have comments and trailing commas.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    // A line comment ends at a line feed, which files from classic Mac OS do not have.
    let with_line_feeds = (!text.contains('\n')).then(|| text.replace('\r', "\n"));
    read(with_line_feeds.as_deref().unwrap_or(text)).map_err(|(path, error)| locate(&error, &path))
}

/// Returns the path and the problem of a mistake. It goes by way of text, so that each type has one reader compiled.
pub(super) fn from_value<T: DeserializeOwned>(value: &serde_json::Value) -> Result<T, (String, String)> {
    read(&value.to_string()).map_err(|(path, error)| (path, problem_of(&error)))
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, (String, serde_json_lenient::Error)> {
    let mut reader = serde_json_lenient::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| (error.path().to_string(), error.into_inner()))?;
    reader.end().map(|()| value).map_err(|error| (".".into(), error))
}

fn position_of(error: &serde_json_lenient::Error) -> String {
    format!("line {} column {}", error.line(), error.column())
}

fn problem_of(error: &serde_json_lenient::Error) -> String {
    let message = error.to_string();
    reword(message.strip_suffix(&format!(" at {}", position_of(error))).unwrap_or(&message))
}

fn locate(error: &serde_json_lenient::Error, path: &str) -> Error {
    let (position, problem) = (position_of(error), problem_of(error));
    let path = path.trim_end_matches(['?', '.']);
    let path = &path[..path.floor_char_boundary(MAX_PLACE_BYTES)];
    Error::invalid(if path.is_empty() { position } else { format!("{path} ({position})") }, problem)
}

/// Turns serde's messages into the file's own terms.
fn reword(message: &str) -> String {
    if let Some((key, known)) =
        message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected "))
    {
        let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
        return format!("unknown key `{key}`; {}", suggest(key, &known));
    }
    let terms = [
        ("EOF while parsing", "the file ends in the middle of"),
        ("expected value", "expected a JSON value: a word needs quotes, and a number must be finite"),
        ("recursion limit exceeded", "lists and objects may be nested 128 deep at most"),
        ("missing field", "missing key"),
        ("duplicate field", "duplicate key"),
        ("invalid type: map", "invalid type: an object"),
        ("invalid type: sequence", "invalid type: a list"),
        ("expected a sequence", "expected a list"),
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
    ];
    terms.into_iter().fold(message.into(), |message: String, (theirs, ours)| message.replace(theirs, ours))
}
