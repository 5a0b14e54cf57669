//! Decodes text files.

use std::collections::BTreeSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::minimal::{IS_MINIMAL, lacks};
use crate::model::{Error, Result};

/// A domain whose pages are expected in Windows-1252. That settles a guess from little evidence.
const WESTERN: Option<&[u8]> = Some(b"uk");

/// Decodes text by its byte-order mark, or else as chardetng guesses. The detector gets each distinct word once: that
/// is quick, and a table's many `µm` would otherwise add up to evidence of Chinese.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String> {
    if IS_MINIMAL {
        return String::from_utf8(bytes).map_err(|_| Error::invalid("line 1", lacks("this encoding")));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let is_letter = |byte: &u8| !byte.is_ascii() || byte.is_ascii_alphanumeric();
    let words = bytes.chunk_by(|one, next| !one.is_ascii() || (is_letter(one) && is_letter(next)));
    let words = words.filter(|word| !word.is_ascii());
    BTreeSet::from_iter(words).into_iter().for_each(|word| _ = detector.feed(&[word, b" "].concat(), false));
    let text = detector.guess(WESTERN, Utf8Detection::Allow).decode(&bytes).0.into_owned();
    if text.chars().take(4).any(|letter| letter == '\0') {
        let problem = "this is UTF-32, UTF-16 with no byte-order mark, or not text at all; save it as UTF-8";
        return Err(Error::invalid("line 1", problem));
    }
    Ok(text)
}

/// Decodes text, and converts every line ending to a line feed.
pub(crate) fn decode_lines(bytes: Vec<u8>) -> Result<String> {
    let (mut bytes, mut follows_return) = (decode(bytes)?.into_bytes(), false);
    bytes.retain_mut(|byte| {
        let is_kept = !(std::mem::replace(&mut follows_return, *byte == b'\r') && *byte == b'\n');
        *byte = if follows_return { b'\n' } else { *byte };
        is_kept
    });
    String::from_utf8(bytes).map_err(|error| Error::invalid("line 1", error.to_string()))
}
