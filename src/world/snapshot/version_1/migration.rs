//! From version 1 to the current contents. Most fields kept their names, and the new ones take their defaults.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::script::{Flows, Script};
use super::{Contents, Joint, JointLife};
use crate::model;
use crate::world::snapshot::format::values::convert;
use crate::world::snapshot::format::{self, joints, settings::Settings};
use crate::world::snapshot::{TRAILING_BYTES, reader};

pub(in crate::world::snapshot) fn read(bytes: &[u8]) -> Result<format::Contents, String> {
    match postcard::take_from_bytes(bytes).map_err(|error| error.to_string())? {
        (contents, []) => migrate(contents),
        _ => Err(TRAILING_BYTES.into()),
    }
}

/// Matches fields by their names. A tuple fills a struct's fields in order.
fn by_name<T: DeserializeOwned>(old: impl Serialize) -> Result<T, String> {
    let bytes = rmp_serde::to_vec_named(&old).map_err(|error| error.to_string())?;
    reader::read(&bytes)
}

fn each<T: DeserializeOwned>(old: Vec<impl Serialize>) -> Result<Vec<T>, String> {
    old.into_iter().map(by_name).collect()
}

#[derive(Deserialize)]
#[serde(transparent)]
struct StoredSettings(#[serde(with = "Settings")] model::Settings);

fn migrate(old: Contents) -> Result<format::Contents, String> {
    Ok(convert!(old => format::Contents {
        step, epoch, shape_level;
        settings: by_name::<StoredSettings>(old.settings)?.0,
        features: by_name(old.features)?,
        shapes: each(old.shapes)?,
        bodies: each(old.bodies)?,
        next_ordinals: Default::default(),
        contacts: each(old.contacts)?,
        joints: old.joints.into_iter().map(joint).collect::<Result<_, _>>()?,
        events: each(old.events)?,
        characters: Default::default(),
        dem_doublings: 0,
        gauges: each(old.gauges)?,
        script: old.script.map(script).transpose()?
    }))
}

fn joint(old: Joint) -> Result<joints::Joint, String> {
    let described = by_name(&old)?;
    Ok(match old.life {
        JointLife::Holding(state) => joints::Joint { state: Some(by_name(state)?), ..described },
        JointLife::Removed(step) => joints::Joint { removed: Some(step), ..described },
    })
}

fn script(old: Script) -> Result<format::PlaybackState, String> {
    Ok(format::PlaybackState {
        bodies: each(old.bodies)?,
        joints: each(old.joints)?,
        names: Default::default(),
        actions: each(old.actions)?,
        timed_actions: each(old.timed_actions)?,
        flows: old.flows.map(flows).transpose()?,
    })
}

fn flows(old: Flows) -> Result<format::Flows, String> {
    Ok(convert!(old => format::Flows {
        last_round, feeds, last_row, probes, walls;
        description: Default::default(),
        scene_file: Some(old.description),
        tracks: each(old.tracks)?,
        emitted: each(old.emitted)?,
        rows: Vec::new()
    }))
}
