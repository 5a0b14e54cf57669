//! Finds what a reader would pass over, so that nothing is dropped in silence.

use std::collections::BTreeMap;

use super::Element;
use crate::robot::description::listed;

/// What a reader knows of a format. Each list is parted by spaces.
pub(in crate::robot) struct Vocabulary {
    /// Some tags, their attributes, and the tags of their children. The attributes are those that are read or that do
    /// not change the physics. `key=value` is one that is known only with that value.
    pub known: &'static [(&'static str, &'static str, &'static str)],
    /// Tags that do not change the physics, whatever is in them.
    pub cosmetic: &'static str,
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn is_known(attributes: &str, key: &str, value: &str) -> bool {
    let is_zero = value.split_whitespace().all(|word| word.parse() == Ok(0.0));
    let is_namespace = key.starts_with("xmlns") || key.starts_with("xsi:");
    is_namespace || has(attributes, key) || has(attributes, &format!("{key}={}", if is_zero { "0" } else { value }))
}

/// One warning for each unknown kind of element, and one for each kind that has unknown attributes.
pub(in crate::robot) fn unsupported(root: &Element, vocabulary: &Vocabulary) -> Vec<String> {
    let mut elements = BTreeMap::<(&str, &str), (&Element, usize)>::new();
    let mut attributes = BTreeMap::<&str, (&Element, Vec<&str>)>::new();
    let mut stack = vec![root];
    while let Some(element) = stack.pop() {
        let entry = vocabulary.known.iter().find(|(tags, ..)| has(tags, &element.tag));
        let (_, known, children) = entry.copied().unwrap_or_default();
        for (key, _) in element.attributes.iter().filter(|(key, value)| !is_known(known, key, value)) {
            attributes.entry(&element.tag).or_insert((element, Vec::new())).1.push(key);
        }
        for child in element.children.iter().filter(|child| !has(vocabulary.cosmetic, &child.tag)) {
            if !has(children, &child.tag) {
                elements.entry((&element.tag, &child.tag)).or_insert((child, 0)).1 += 1;
            }
        }
        let is_read = |child: &&Element| has(children, &child.tag) && !has(vocabulary.cosmetic, &child.tag);
        stack.extend(element.children.iter().rev().filter(is_read));
    }
    let of_elements = elements.into_iter().map(|((parent, tag), (first, count))| {
        let others = if count > 1 { format!(" ({count} times)") } else { String::new() };
        format!("{}: <{tag}> in <{parent}> is not supported, and is left out{others}", first.place())
    });
    let of_attributes = attributes.into_iter().flat_map(|(tag, (first, mut keys))| {
        keys.sort_unstable();
        keys.dedup();
        let warning = |keys| format!("{}: not supported on <{tag}>, and left out: {}", first.place(), listed(keys));
        Vec::from_iter(keys.chunks(6).map(warning))
    });
    of_elements.chain(of_attributes).collect()
}
