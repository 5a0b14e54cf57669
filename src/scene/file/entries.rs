//! Reads single entries of a scene file, for programs whose users describe things by the file's keys.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Document;
use super::joint::JointEntry;
use super::shape::{ShapeCache, ShapeEntry};
use super::values::Named;
use crate::model::{Body, Error, Joint, Result, Shape};
use crate::scene::Scene;
use crate::scene::text::{from_value, parse};

impl Shape {
    /// Reads the `shape` of a body in a scene file. A path in it is relative to the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        ShapeCache::new(Path::new("")).make(&parse::<ShapeEntry>(text)?)
    }
}

impl Body {
    /// Reads the `bodies` of a scene file, with its `materials`, for a world that has settings of its own. So they are
    /// not checked against a contact model until they are inserted. Paths are relative to `folder`.
    pub fn parse_all(text: &str, folder: impl AsRef<Path>) -> Result<Vec<Self>> {
        let mut document = Document::parse(text)?;
        let mut scene = document.begin()?;
        document.describe(&mut scene, folder.as_ref()).map(|_| scene.bodies)
    }

    /// The same, with files in memory, as [`SceneSource::load_from`](crate::SceneSource::load_from) takes them.
    pub fn parse_all_from(text: &str, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Vec<Self>> {
        crate::files::in_memory(files, || Self::parse_all(text, ""))
    }
}

impl Joint {
    /// Reads one of a scene file's `joints`, without the keys that name other things: `a`, `b`, `name` and `follows`.
    pub fn parse(text: &str) -> Result<Self> {
        joint_from(Map::new(), text)
    }

    /// The joint with some of those keys replaced. A key that is `null` is removed. It is an error to change what
    /// [`World::change_joint`](crate::World::change_joint) cannot.
    pub fn changed_by(self, text: &str) -> Result<Self> {
        let scene = Scene { joints: vec![([0, 1], self)], ..Scene::default() };
        let Ok(Value::Object(keys)) = serde_json::to_value(JointEntry::new(&scene, 0)) else {
            return Err(Error::invalid("joint", "has no entry in a scene file"));
        };
        joint_from(keys, text).and_then(|changed| changed.check_update(&self).map(|()| changed))
    }
}

fn joint_from(mut keys: Map<String, Value>, text: &str) -> Result<Joint> {
    let given: Map<String, Value> = parse(text)?;
    if let Some(key) = ["a", "b", "name", "follows"].into_iter().find(|&key| given.contains_key(key)) {
        return Err(Error::invalid(key, "is only for a joint in a scene"));
    }
    keys.extend(given.into_iter().chain([("a".into(), 0.into()), ("b".into(), 1.into())]));
    keys.retain(|_, value| !value.is_null());
    let entry: JointEntry = from_value(&keys.into()).map_err(|(path, problem)| Error::invalid(path, problem))?;
    entry.described()
}

/// A scene file without its comments and trailing commas. The materials keep their order, which numbers them.
pub(in crate::scene) fn as_strict_json(text: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Ordered {
        #[serde(default)]
        materials: Named<Value>,
        #[serde(flatten)]
        others: Map<String, Value>,
    }

    Document::parse(text)?;
    let Ordered { materials, others } = parse(text)?;
    let materials = materials.0.into_iter().map(|(name, own)| format!("{}:{own}", Value::from(name)));
    let materials = format!("\"materials\":{{{}}}", Vec::from_iter(materials).join(","));
    let others = others.into_iter().map(|(key, own)| format!("{}:{own}", Value::from(key)));
    Ok(format!("{{{}}}", Vec::from_iter(others.chain([materials])).join(",")))
}
