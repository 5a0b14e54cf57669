//! Parses XML text into elements.
//!
//! Like the parsers of MuJoCo and ROS, quick-xml takes prefixes that are not declared, and `--` in comments. Many
//! published models have those.

use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Element;
use crate::model::{Error, Result};

/// Elements are dropped by recursion, which this keeps within the stack.
pub(in crate::robot) const MAX_DEPTH: usize = 500;
const MAX_ELEMENTS: usize = 1_000_000;
/// Attributes are found by a linear search.
const MAX_ATTRIBUTES: usize = 200;

/// Returns the root element. `file` is the name of an included file, for errors.
pub(in crate::robot) fn parse(text: &str, file: &str) -> Result<Element> {
    let text = text.trim_start_matches('\u{feff}');
    let (mut reader, file) = (Reader::from_str(text), Rc::<str>::from(file));
    let (mut open, mut line, mut counted) = (Vec::<Element>::new(), 1, 0);
    let mut count = 0;
    loop {
        let start = (reader.buffer_position() as usize).min(text.len());
        line += text.as_bytes()[counted..start].iter().filter(|&&byte| byte == b'\n').count();
        counted = start;
        let here = Element { line, file: file.clone(), ..Element::default() };
        let mistake = |problem: &dyn std::fmt::Display| Error::invalid(here.place(), problem.to_string());
        let event = reader.read_event().map_err(|error| mistake(&error))?;
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            count += 1;
            if open.len() == MAX_DEPTH || count > MAX_ELEMENTS {
                return Err(mistake(&format!("a file may have {MAX_ELEMENTS} elements, nested {MAX_DEPTH} deep")));
            }
            let name = String::from_utf8_lossy(tag.name().as_ref()).into();
            let attributes = attributes_of(tag).map_err(|problem| mistake(&format!("<{name}>: {problem}")))?;
            open.push(Element { tag: name, attributes, ..here.clone() });
        }
        match event {
            Event::Empty(_) | Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some(element), Some(parent)) => parent.children.push(element),
                (Some(root), None) => return Ok(root),
                (None, _) => return Err(mistake(&"this tag closes nothing")),
            },
            Event::Eof => {
                let unclosed = open.last().map(|element| element.error("the file ends before this is closed"));
                return Err(unclosed.unwrap_or_else(|| mistake(&"there is no XML in the file")));
            }
            _ => {}
        }
    }
}

fn attributes_of(tag: &BytesStart) -> Result<Vec<(String, String)>, String> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        if attributes.len() == MAX_ATTRIBUTES {
            return Err(format!("an element may have {MAX_ATTRIBUTES} attributes at most"));
        }
        let attribute = attribute.map_err(|error| error.to_string())?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| error.to_string())?;
        attributes.push((String::from_utf8_lossy(attribute.key.as_ref()).into(), value.into()));
    }
    Ok(attributes)
}
