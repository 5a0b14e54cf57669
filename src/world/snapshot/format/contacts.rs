//! Contacts: what a snapshot stores of them, and how they are saved and loaded. Only what a later step can read is
//! kept, so equal worlds give equal files.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::table::{nested, table};
use super::values::convert;
use crate::constants::{
    BodyFlags, COLOURS, COMPOSITE, IN_CONTACT, PLANE, SENSED_BY_A, SENSED_BY_B, STATIC_CONTACT, UNCOLOURED,
};
use crate::layout::{self, Body, State, has_closed_form};
use crate::model::geometry::Geometry;
use crate::model::{Error, Result, Settings, Solver, check_within};

table! {
    pub(crate) struct Contact {
        a: u32,
        b: u32,
        /// Counted from 1 in a composite; 0 is the whole body.
        parts: [u32; 2],
        colour: Colour,
        report: Report,
        friction: f32,
        slop: f32,
        manifold: Option<Manifold> => "nested",
        /// `None` if the contact has a closed form.
        recycling: Option<Recycling> => "nested",
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Report {
    None,
    InContact,
    SensedByA,
    SensedByB,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Colour {
    Graph(u32),
    Uncoloured,
    /// A static contact.
    Anchored,
}

table! {
    pub(crate) struct Manifold {
        normal: Vec3,
        offset: Vec3,
        points: Vec<Point> => "nested",
        centre: Vec3,
        friction_impulse: Vec3,
        twist_impulse: f32,
        total_impulse: f32,
        rolling_load: Vec3,
        is_sliding: bool,
        /// These three are a force model's. Its contacts make no use of their `slop`.
        rest_overlap: f32 = 0.0,
        stiffening_onset: f32 = 0.0,
        is_bonded: bool = false,
    }
}

table! {
    pub(crate) struct Point {
        anchor: Vec3,
        separation: f32,
        impulse: f32,
        /// Unused: it never carried anything from one step to the next.
        rebound: f32,
        built_separation: f32,
    }
}

table! {
    /// The pose in which a manifold was built, and its clearance if it has no points.
    pub(crate) struct Recycling {
        offset: Vec3,
        rotations: [Quat; 2],
        clearance: f32,
    }
}

const REPORTS: [(Report, u32); 4] = [
    (Report::None, 0),
    (Report::InContact, IN_CONTACT),
    (Report::SensedByA, SENSED_BY_A),
    (Report::SensedByB, SENSED_BY_B),
];

/// Whether the next step drops the pair, whatever its bodies have become.
fn will_be_dropped(a: &Body, b: &Body) -> bool {
    a.is(BodyFlags::REMOVED | BodyFlags::CONTACTS_DIRTY) || b.is(BodyFlags::REMOVED | BodyFlags::CONTACTS_DIRTY)
}

fn is_whole_composite(contact: &layout::Contact, a: &Body, b: &Body) -> bool {
    !contact.is_of_parts() && (a.kind() == COMPOSITE || b.kind() == COMPOSITE)
}

/// Whether the parts exist, and come after the contact of their whole bodies.
fn has_its_parts(contact: &layout::Contact, a: &Body, b: &Body, state: &State) -> bool {
    if !contact.is_of_parts() {
        return contact.count == 0 || !is_whole_composite(contact, a, b);
    }
    let numbers = [a, b].map(|body| Geometry::part_numbers(state.shapes.get(body.shape).map(AsRef::as_ref)));
    let follows = state.contacts.last().is_some_and(|last| last.bodies() == contact.bodies());
    follows && contact.report == 0 && numbers.iter().zip(contact.parts).all(|(numbers, part)| numbers.contains(&part))
}

fn is_finite(contact: &layout::Contact) -> bool {
    let points = contact
        .points
        .iter()
        .flat_map(|point| [point.anchor, Vec3::new(point.separation, point.impulse, point.built_separation)]);
    let layout::Contact {
        normal, offset, centre, friction_impulse, rolling_load, twist_impulse, total_impulse, ..
    } = *contact;
    let others = [normal, offset, centre, friction_impulse, rolling_load, Vec3::new(twist_impulse, total_impulse, 0.0)];
    points.chain(others).all(Vec3::is_finite) && contact.rotation_a.is_finite() && contact.rotation_b.is_finite()
}

pub(crate) fn save(contact: &layout::Contact, state: &State, is_force_model: bool) -> Contact {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let point = |&layout::Point { anchor, separation, impulse, built_separation }: &layout::Point| Point {
        anchor,
        separation,
        impulse,
        rebound: 0.0,
        built_separation,
    };
    let is_recycled = !(has_closed_form([a.shape, b.shape])
        || a.is(BodyFlags::SENSOR)
        || b.is(BodyFlags::SENSOR)
        || will_be_dropped(a, b)
        || is_whole_composite(contact, a, b));
    let report = REPORTS.into_iter().find(|(_, bits)| *bits == contact.report);
    convert!(contact => Contact {
        a, b, parts, friction;
        slop: if is_force_model { 0.0 } else { contact.slop },
        colour: match contact.colour {
            UNCOLOURED => Colour::Uncoloured,
            STATIC_CONTACT => Colour::Anchored,
            colour => Colour::Graph(colour),
        },
        report: report.map_or(Report::None, |(report, _)| report),
        // A manifold that is not finite is about to go, with the body that diverged.
        manifold: (contact.count > 0 && is_finite(contact)).then(|| convert!(contact => Manifold {
            normal, offset, centre, friction_impulse, twist_impulse, total_impulse, rolling_load, is_sliding,
            stiffening_onset, is_bonded;
            rest_overlap: if is_force_model { contact.slop } else { 0.0 },
            points: contact.points().iter().map(point).collect()
        })),
        recycling: is_recycled.then(|| Recycling {
            offset: contact.offset,
            rotations: [contact.rotation_a, contact.rotation_b],
            clearance: if contact.count == 0 { contact.points[0].built_separation } else { 0.0 },
        })
    })
}

pub(crate) fn load(contacts: Vec<Contact>, settings: &Settings, state: &mut State) -> Result<()> {
    let mut colours = vec![0; state.bodies.len()];
    for (index, saved) in contacts.into_iter().enumerate() {
        let checked = restore(saved, settings.is_force_model())
            .and_then(|contact| validate(contact, settings, state, &mut colours));
        state.contacts.push(checked.map_err(|error| error.within(format_args!("contacts[{index}]")))?);
    }
    Ok(())
}

fn restore(saved: Contact, is_force_model: bool) -> Result<layout::Contact> {
    let colour = match saved.colour {
        Colour::Graph(colour) => check_within("colour", colour, 0..=COLOURS - 1).map(|()| colour)?,
        Colour::Uncoloured => UNCOLOURED,
        Colour::Anchored => STATIC_CONTACT,
    };
    let Contact { a, b, parts, friction, slop, .. } = saved;
    check_within("slop", slop, 0.0..=1e3)?;
    let slop = if is_force_model { 0.0 } else { slop };
    let report = REPORTS[saved.report as usize].1;
    let mut contact = layout::Contact { a, b, parts, colour, report, friction, slop, ..layout::Contact::default() };
    if let Some(Recycling { offset, rotations: [rotation_a, rotation_b], clearance }) = saved.recycling {
        contact = layout::Contact { offset, rotation_a, rotation_b, ..contact };
        contact.points[0].built_separation = clearance;
    }
    if let Some(manifold) = saved.manifold {
        let Manifold { normal, offset, centre, friction_impulse, twist_impulse, total_impulse, points, .. } = manifold;
        (contact.rolling_load, contact.is_sliding) = (manifold.rolling_load, manifold.is_sliding);
        if is_force_model {
            check_within("rest_overlap", manifold.rest_overlap, -1e7..=1e7)?;
            check_within("stiffening_onset", manifold.stiffening_onset, 0.0..=1e7)?;
            (contact.slop, contact.stiffening_onset, contact.is_bonded) =
                (manifold.rest_overlap, manifold.stiffening_onset, manifold.is_bonded);
        }
        check_within("points", points.len(), 1..=contact.points.len())?;
        check_within("normal (its length)", normal.length(), 0.99..=1.01)?;
        let count = points.len();
        contact = layout::Contact {
            count,
            normal,
            offset,
            centre,
            friction_impulse,
            twist_impulse,
            total_impulse,
            ..contact
        };
        for (place, point) in contact.points.iter_mut().zip(points) {
            let Point { anchor, separation, impulse, built_separation, .. } = point;
            *place = layout::Point { anchor, separation, impulse, built_separation };
        }
    }
    Ok(contact)
}

/// `colours` has a bit for each colour that each body has so far.
fn validate(
    contact: layout::Contact,
    settings: &Settings,
    state: &State,
    colours: &mut [u32],
) -> Result<layout::Contact> {
    let refuse = |place: &str, problem: &str| Err(Error::invalid(place, problem));
    let [Some(a), Some(b)] = contact.bodies().map(|id| state.bodies.get(id)) else {
        return refuse("bodies", "one of them does not exist");
    };
    if contact.a == contact.b || state.contacts.last().is_some_and(|last| last.key() >= contact.key()) {
        return refuse("bodies", "the pair is out of order, or repeated");
    }
    let is_solid = !a.is(BodyFlags::SENSOR) && !b.is(BodyFlags::SENSOR);
    let is_possible = a.shape != PLANE && if is_solid { a.is(BodyFlags::DYNAMIC) } else { contact.count == 0 };
    let fits = (contact.colour == STATIC_CONTACT) != b.is(BodyFlags::DYNAMIC)
        && (contact.count < 2 || state.features.shapes.is_multi_point());
    if !(will_be_dropped(a, b) || (is_possible && fits && has_its_parts(&contact, a, b, state))) {
        return refuse("bodies", "they cannot make such a contact");
    }
    if contact.colour < COLOURS {
        let bit = 1 << contact.colour;
        if settings.solver == Solver::Jacobi || contact.bodies().iter().any(|&id| colours[id] & bit != 0) {
            return refuse("colour", "is not free");
        }
        contact.bodies().into_iter().for_each(|id| colours[id] |= bit);
    }
    if !is_finite(&contact) {
        return refuse("manifold", "has a number that is not finite");
    }
    let can_bond = contact.bodies().iter().all(|&id| state.material(id).bond_modulus > 0.0);
    if contact.is_bonded && !(can_bond || will_be_dropped(a, b)) {
        return refuse("is_bonded", "the bodies have no `bond`");
    }
    check_within("friction", contact.friction, 0.0..=2e3).map(|()| contact)
}
