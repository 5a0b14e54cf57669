//! The elements and attributes of MJCF that are read, or that do not change the physics. Any other gets a warning.

use crate::robot::xml::Vocabulary;

pub(super) const VOCABULARY: Vocabulary = Vocabulary {
    known: &[
        ("mujoco", "model", "compiler option default asset worldbody contact equality tendon actuator"),
        (
            "compiler",
            "angle eulerseq meshdir assetdir texturedir strippath autolimits inertiafromgeom inertiagrouprange \
             settotalmass boundmass boundinertia balanceinertia coordinate discardvisual fusestatic usethread \
             saveinertial",
            "",
        ),
        // How MuJoCo solves its equations is no part of the model.
        (
            "option",
            "timestep gravity density viscosity wind magnetic integrator solver iterations tolerance ls_iterations \
             ls_tolerance noslip_iterations noslip_tolerance ccd_iterations ccd_tolerance jacobian cone impratio",
            "flag",
        ),
        (
            "flag",
            "gravity contact limit equality filterparent warmstart energy fwdinv sensor midphase eulerdamp refsafe \
             nativeccd multiccd island autoreset",
            "",
        ),
        ("default", "class", "default joint geom mesh motor position velocity general equality pair tendon"),
        ("asset", "", "mesh hfield"),
        (
            "mesh",
            "name class file content_type scale refpos refquat vertex face normal texcoord smoothnormal inertia material",
            "",
        ),
        ("hfield", "name file content_type nrow ncol size elevation", ""),
        (
            "worldbody body frame",
            "name childclass pos quat axisangle euler xyaxes zaxis gravcomp user mocap=false",
            "body frame inertial joint freejoint geom",
        ),
        ("inertial", "pos quat axisangle euler xyaxes zaxis mass diaginertia fullinertia", ""),
        ("freejoint", "name group align", ""),
        (
            "joint",
            "name class type group pos axis limited range ref springref stiffness damping armature frictionloss \
             actuatorfrclimited actuatorfrcrange user margin=0 joint1 joint2 polycoef active",
            "",
        ),
        (
            "geom",
            "name class type size pos quat axisangle euler xyaxes zaxis fromto mesh hfield mass density contype \
             conaffinity condim=1 condim=3 friction group material rgba user margin=0 gap=0 priority=0",
            "",
        ),
        ("contact", "", "exclude pair"),
        ("exclude", "name body1 body2", ""),
        ("pair", "name class geom1 geom2 condim=3", ""),
        ("equality", "active", "connect weld joint"),
        ("connect weld", "name class active body1 body2 site1 site2 anchor relpose", ""),
        ("tendon", "width rgba material group", ""),
        ("actuator", "", "motor position velocity general"),
        (
            "motor position velocity general",
            "name class group user joint jointinparent gear ctrllimited ctrlrange forcelimited forcerange kp kv \
             inheritrange gainprm biasprm gaintype biastype dyntype dynprm dampratio timeconst=0",
            "",
        ),
    ],
    cosmetic: "size statistic visual custom sensor keyframe texture material skin light camera site",
};
