//! The tree of bodies.

use super::defaults::MAIN;
use super::{Reader, section};
use crate::model::{Result, check_within};
use crate::robot::description::{Link, MAX_LINKS, Mount, WORLD};
use crate::robot::mass::Mass;
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

/// An element in a body, with the pose of the `<frame>`s around it and the class that it inherits.
#[derive(Clone, Copy)]
struct Member<'a> {
    element: &'a Element,
    frame: Pose,
    class: &'a str,
}

impl Reader {
    /// Reads the bodies depth first, which is the order in which MuJoCo numbers them and their joints.
    pub(super) fn read_bodies(&mut self, root: &Element) -> Result<()> {
        self.links.named.insert("world".into(), WORLD);
        let members = self.members(section(root, "worldbody"), MAIN)?;
        let mut stack = Vec::new();
        self.add_link(Link::new("world", WORLD, Pose::default(), Mount::Welded), &members, &mut stack)?;
        while let Some((Member { element, frame, class }, parent)) = stack.pop() {
            let index = self.description.links.len();
            check_within("the number of bodies", index, 0..=MAX_LINKS)?;
            self.links.add(element, index)?;
            let name = element.get("name").map_or_else(|| format!("body{index}"), String::from);
            let mut link = Link::new(&name, parent, frame * self.compiler.pose(element)?, Mount::Welded);
            link.gravity_scale = 1.0 - element.number_or("gravcomp", 0.0)?;
            let members = self.members(element.children.iter(), element.get("childclass").unwrap_or(class))?;
            self.add_link(link, &members, &mut stack)?;
        }
        self.compiler.correct_masses(&mut self.description.links[WORLD + 1..]);
        Ok(())
    }

    /// A body's elements, with each `<frame>` replaced by what is in it.
    fn members<'a>(&self, children: impl Iterator<Item = &'a Element>, class: &'a str) -> Result<Vec<Member<'a>>> {
        let mut pending = Vec::from_iter(children.map(|element| Member { element, frame: Pose::default(), class }));
        pending.reverse();
        let mut members = Vec::new();
        while let Some(member @ Member { element, frame, class }) = pending.pop() {
            if element.tag == "frame" {
                let (frame, class) = (frame * self.compiler.pose(element)?, element.get("childclass").unwrap_or(class));
                pending.extend(element.children.iter().rev().map(|element| Member { element, frame, class }));
            } else {
                members.push(member);
            }
        }
        Ok(members)
    }

    /// Fills a link and adds it. Its child bodies go on the `stack`, each with its parent.
    fn add_link<'a>(
        &mut self,
        mut link: Link,
        members: &[Member<'a>],
        stack: &mut Vec<(Member<'a>, usize)>,
    ) -> Result<()> {
        let index = self.description.links.len();
        let (mut geoms, mut inertial) = (Vec::new(), None);
        for &Member { element, frame, class } in members {
            match element.tag.as_str() {
                "joint" | "freejoint" if index == WORLD => return Err(element.error("the world cannot have a joint")),
                "joint" | "freejoint" => self.read_joint(&self.defaults.apply(element, class)?, frame, &mut link)?,
                "geom" => geoms.push((self.defaults.apply(element, class)?, frame)),
                "inertial" => inertial = Some(self.compiler.inertial(element)?.placed(frame)),
                "site" => {
                    let pose = frame * self.compiler.pose(&self.defaults.apply(element, class)?)?;
                    self.sites.add(element, (index, pose))?;
                }
                _ => {}
            }
        }
        let from_geoms = self.compiler.inertia_from_geom;
        let weighs_geoms = index != WORLD && (from_geoms == "true" || (from_geoms == "auto" && inertial.is_none()));
        let of_geoms = self.read_geoms(&geoms, weighs_geoms, &mut link)?;
        link.mass = if of_geoms.mass > 0.0 { of_geoms } else { inertial.unwrap_or(Mass::NONE) };
        self.description.links.push(link);
        stack.extend(members.iter().rev().filter(|member| member.element.tag == "body").map(|&body| (body, index)));
        Ok(())
    }

    /// Returns the sum of the geoms' masses, if they count. A geom that is only drawn is not read if the link has one
    /// that collides, since it would not be drawn, and a fault in it is only a warning.
    fn read_geoms(&mut self, geoms: &[(Element, Pose)], weighs_geoms: bool, link: &mut Link) -> Result<Mass> {
        let collide = geoms.iter().map(|(element, _)| self.collides(element)).collect::<Result<Vec<_>>>()?;
        let draws_all = self.description.links.is_empty() || !collide.contains(&true);
        let mut masses = Vec::new();
        for ((element, frame), collides) in geoms.iter().zip(collide) {
            let has_mass = weighs_geoms && self.has_mass(element)?;
            if !(collides || has_mass || draws_all) {
                continue;
            }
            match self.read_geom(element, *frame) {
                Ok((geom, mass)) => {
                    masses.extend(has_mass.then_some(mass));
                    link.geoms.extend((collides || draws_all).then_some(geom));
                }
                Err(error) if collides || has_mass => return Err(error),
                Err(error) => self.description.warnings.push(format!("{error}; this geom is not drawn")),
            }
        }
        Ok(masses.into_iter().sum())
    }
}
