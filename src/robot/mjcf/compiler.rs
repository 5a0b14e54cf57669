//! The `<compiler>` settings, and the poses and ranges whose meaning depends on them.

use glam::{DMat3, DQuat, DVec3, DVec4};

use crate::model::Result;
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

/// The attributes that each give an orientation.
pub(super) const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

pub(super) struct Compiler {
    /// One of the file's units of angle, in radians.
    pub angle_unit: f64,
    /// The axis of each Euler angle, and whether it turns with the frame.
    euler_axes: Vec<(DVec3, bool)>,
    pub mesh_folder: String,
    pub strips_paths: bool,
    /// `auto`, `true` or `false`.
    pub inertia_from_geom: &'static str,
    pub inertia_groups: [f64; 2],
    pub total_mass: f64,
    pub least_mass: f64,
    pub least_inertia: f64,
    pub balances_inertia: bool,
}

impl Compiler {
    pub fn read(element: &Element) -> Result<Self> {
        if element.choice("coordinate", &["local", "global"])? == "global" {
            return Err(
                element.error("global coordinates are not supported; MuJoCo 2.3.3 can save the file with local ones")
            );
        }
        let axis = |letter: char| Some((DVec3::AXES["xyz".find(letter.to_ascii_lowercase())?], letter.is_lowercase()));
        let euler_axes = element.get("eulerseq").unwrap_or("xyz").chars().map(axis).collect::<Option<Vec<_>>>();
        let euler_axes = euler_axes.filter(|axes| axes.len() == 3);
        let is_set = |key: &str| element.choice(key, &["false", "true"]).map(|word| word == "true");
        Ok(Self {
            angle_unit: if element.choice("angle", &["degree", "radian"])? == "degree" {
                1_f64.to_radians()
            } else {
                1.0
            },
            euler_axes: euler_axes.ok_or_else(|| element.error("`eulerseq` must be three letters from `xyzXYZ`"))?,
            mesh_folder: element.get("meshdir").or(element.get("assetdir")).unwrap_or_default().replace('\\', "/"),
            strips_paths: is_set("strippath")?,
            inertia_from_geom: element.choice("inertiafromgeom", &["auto", "true", "false"])?,
            inertia_groups: element.numbers("inertiagrouprange")?.unwrap_or([0.0, 5.0]),
            total_mass: element.number_or("settotalmass", -1.0)?,
            least_mass: element.number_or("boundmass", 0.0)?,
            least_inertia: element.number_or("boundinertia", 0.0)?,
            balances_inertia: is_set("balanceinertia")?,
        })
    }

    pub fn pose(&self, element: &Element) -> Result<Pose> {
        Ok(Pose { position: element.vector_or("pos", DVec3::ZERO)?, rotation: self.rotation(element)? })
    }

    fn rotation(&self, element: &Element) -> Result<DQuat> {
        if ORIENTATIONS.iter().filter(|key| element.get(key).is_some()).count() > 1 {
            return Err(element.error(format_args!("may have only one of `{}`", ORIENTATIONS.join("`, `"))));
        }
        if let Some([x, y, z, angle]) = element.numbers("axisangle")? {
            return Ok(DQuat::from_axis_angle(
                element.unit("axisangle", DVec3::new(x, y, z))?,
                angle * self.angle_unit,
            ));
        }
        if let Some(angles) = element.numbers::<3>("euler")? {
            let turns = self.euler_axes.iter().zip(angles);
            return Ok(turns.fold(DQuat::IDENTITY, |rotation, (&(axis, is_intrinsic), angle)| {
                let turn = DQuat::from_axis_angle(axis, angle * self.angle_unit);
                if is_intrinsic { rotation * turn } else { turn * rotation }
            }));
        }
        if let Some(axes) = element.numbers::<6>("xyaxes")? {
            let x = element.unit("xyaxes", DVec3::from_slice(&axes))?;
            let y = element.unit("xyaxes", DVec3::from_slice(&axes[3..]).reject_from_normalized(x))?;
            return Ok(DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize());
        }
        if element.get("zaxis").is_some() {
            return element.direction_or("zaxis", DVec3::Z).map(z_along);
        }
        quaternion(element, "quat")
    }
}

/// The least rotation that takes z to a unit vector. The half turn is about x, as MuJoCo's is.
pub(super) fn z_along(direction: DVec3) -> DQuat {
    let axis = DVec3::Z.cross(direction);
    let unit = if axis.length() < 1e-10 { DVec3::X } else { axis.normalize() };
    DQuat::from_axis_angle(unit, axis.length().atan2(direction.z))
}

/// MJCF writes a quaternion's w first.
pub(super) fn unit_quaternion([w, x, y, z]: [f64; 4]) -> Option<DQuat> {
    DVec4::new(x, y, z, w).try_normalize().map(DQuat::from_vec4)
}

pub(super) fn quaternion(element: &Element, key: &str) -> Result<DQuat> {
    let unit = element.numbers(key)?.map_or(Some(DQuat::IDENTITY), unit_quaternion);
    unit.ok_or_else(|| element.error(format_args!("`{key}` cannot be zero")))
}

/// The range under `key`, if the attribute `switch` says that it holds. By default it holds if it is given.
pub(super) fn range(element: &Element, switch: &str, key: &str) -> Result<Option<[f64; 2]>> {
    let [low, high] = element.numbers(key)?.unwrap_or_default();
    match element.choice(switch, &["auto", "true", "false"])? {
        "false" => Ok(None),
        "auto" if [low, high] == [0.0; 2] => Ok(None),
        _ if low < high => Ok(Some([low, high])),
        _ => Err(element.error(format_args!("`{key}` must be a lower limit and then a higher one"))),
    }
}
