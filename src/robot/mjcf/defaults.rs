//! Default classes, which give elements the attributes that they leave out.

use std::collections::HashMap;

use super::actuator::{ACTUATORS, Affine};
use super::compiler::ORIENTATIONS;
use crate::model::{Result, check_within};
use crate::robot::xml::Element;

pub(super) const MAIN: &str = "main";
/// Each class holds a copy of what it inherits.
const MAX_CLASSES: usize = 10_000;
/// Lists whose first numbers may be given alone, with the rest inherited.
const PARTIAL: [&str; 3] = ["size", "friction", "gear"];

#[derive(Clone, Default)]
pub(super) struct Class {
    /// By tag. All kinds of actuator share `general`.
    elements: HashMap<String, Element>,
    pub affine: Affine,
}

pub(super) struct Defaults(HashMap<String, Class>);

/// The element with its parent's attributes where it has none of its own.
pub(super) fn inherit(parent: &Element, element: &Element) -> Element {
    let mut merged = element.shallow();
    let has_orientation = ORIENTATIONS.iter().any(|key| element.get(key).is_some());
    for (key, inherited) in &parent.attributes {
        match element.get(key) {
            Some(own) if PARTIAL.contains(&key.as_str()) => {
                let rest = inherited.split_whitespace().skip(own.split_whitespace().count());
                merged.set(key, Vec::from_iter(own.split_whitespace().chain(rest)).join(" "));
            }
            None if !(has_orientation && ORIENTATIONS.contains(&key.as_str())) => merged.set(key, inherited.clone()),
            _ => {}
        }
    }
    merged
}

impl Class {
    /// The element with the defaults of this kind.
    pub fn apply(&self, kind: &str, element: &Element) -> Element {
        self.elements.get(kind).map_or_else(|| element.shallow(), |default| inherit(default, element))
    }
}

impl Defaults {
    pub fn read(root: &Element) -> Result<Self> {
        let mut classes = HashMap::from([(MAIN.to_owned(), Class::default())]);
        let mut stack = Vec::from_iter(root.all("default").map(|element| (element, None)));
        stack.reverse();
        while let Some((element, parent)) = stack.pop() {
            let name = if parent.is_some() { element.needed("class")? } else { element.get("class").unwrap_or(MAIN) };
            if classes.contains_key(name) && (name != MAIN || parent.is_some()) {
                return Err(element.error(format_args!("another class is named `{name}`")));
            }
            let mut class = classes[parent.unwrap_or(MAIN)].clone();
            for child in element.children.iter().filter(|child| child.tag != "default") {
                let is_actuator = ACTUATORS.contains(&child.tag.as_str());
                if is_actuator {
                    class.affine = class.affine.changed_by(child)?;
                }
                let kind = if is_actuator { "general" } else { &child.tag };
                class.elements.insert(kind.into(), class.apply(kind, child));
            }
            classes.insert(name.into(), class);
            check_within("the number of default classes", classes.len(), 0..=MAX_CLASSES)?;
            let nested = element.children.iter().rev().filter(|child| child.tag == "default");
            stack.extend(nested.map(|child| (child, Some(name))));
        }
        Ok(Self(classes))
    }

    /// The element's own class, or else `inherited`.
    pub fn class_of(&self, element: &Element, inherited: &str) -> Result<&Class> {
        let name = element.get("class").unwrap_or(inherited);
        self.0.get(name).ok_or_else(|| element.error(format_args!("no default class is named `{name}`")))
    }

    pub fn apply(&self, element: &Element, inherited: &str) -> Result<Element> {
        Ok(self.class_of(element, inherited)?.apply(&element.tag, element))
    }
}
