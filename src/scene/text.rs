//! JSON as people save it, and errors that say where.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;

use crate::model::{Error, Result, suggest};

/// In bytes, of the place in an error.
const LONGEST_PLACE: usize = 200;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// UTF-8 or UTF-16, with or without a byte-order mark. Anything else is taken as Windows-1252.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String> {
    let encoding = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => {
            return Err(Error::invalid("line 1", "this is UTF-32 or not text at all; save it as UTF-8"));
        }
        [0, _, ..] => UTF_16BE,
        [_, 0, ..] => UTF_16LE,
        _ => Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding),
    };
    if encoding == UTF_8 {
        return String::from_utf8(bytes)
            .or_else(|error| Ok(encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into_owned()));
    }
    Ok(encoding.decode(&bytes).0.into_owned())
}

/// The same with no byte-order mark, and with line feeds alone, whatever the file has.
pub(super) fn decode_lines(bytes: Vec<u8>) -> Result<String> {
    let (mut bytes, mut follows_return) = (decode(bytes)?.into_bytes(), false);
    if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    bytes.retain_mut(|byte| {
        let is_kept = !(std::mem::replace(&mut follows_return, *byte == b'\r') && *byte == b'\n');
        *byte = if follows_return { b'\n' } else { *byte };
        is_kept
    });
    String::from_utf8(bytes).map_err(|error| Error::invalid("line 1", error.to_string()))
}

/// Allows comments and trailing commas.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    // A line comment ends at a line feed, which files from classic Mac OS do not have.
    let with_line_feeds = (!text.contains('\n')).then(|| text.replace('\r', "\n"));
    let mut reader = serde_json_lenient::Deserializer::from_str(with_line_feeds.as_deref().unwrap_or(text));
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| locate(error.inner(), &error.path().to_string()))?;
    reader.end().map_err(|error| locate(&error, "."))?;
    Ok(value)
}

fn locate(error: &serde_json_lenient::Error, path: &str) -> Error {
    let position = format!("line {} column {}", error.line(), error.column());
    let message = error.to_string();
    let problem = reword(message.strip_suffix(&format!(" at {position}")).unwrap_or(&message));
    let path = path.trim_end_matches(['?', '.']);
    let path = &path[..path.floor_char_boundary(LONGEST_PLACE)];
    Error::invalid(if path.is_empty() { position } else { format!("{path} ({position})") }, problem)
}

/// Turns serde's messages into the file's own terms.
pub(super) fn reword(message: &str) -> String {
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
