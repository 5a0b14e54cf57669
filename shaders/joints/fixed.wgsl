// A weld: the bodies move as one.

fn fixed_rig(stance: Stance) -> Rig {
    var rig = pinned(stance);
    rig.held_about = ALL_AXES;
    rig.tilt = misalignment_of(stance);
    return rig;
}
