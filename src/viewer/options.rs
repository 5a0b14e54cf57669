//! Display options and colour tables.

/// The colour ramp, from low to high. Its lightness only rises, so it reads in grey and with any colour vision.
pub(super) const RAMP: [[u8; 3]; 5] = [[40, 52, 110], [104, 66, 160], [204, 78, 120], [246, 144, 66], [252, 232, 124]];
pub(super) const CONTACT_RED: [u8; 3] = [228, 24, 32];
pub(super) const NO_GRAPH_COLOUR: [u8; 3] = [36, 36, 40];
pub(super) const GRAPH_COLOURS: [[u8; 3]; 12] = [
    [226, 32, 44],
    [250, 130, 20],
    [244, 208, 10],
    [140, 204, 20],
    [16, 140, 56],
    [20, 204, 184],
    [30, 150, 250],
    [24, 50, 206],
    [132, 50, 214],
    [236, 60, 206],
    [252, 150, 176],
    [132, 78, 30],
];

/// What the colours of dynamic bodies show.
// The order is that of the constants in `shaders/render/bodies.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colouring {
    /// Each body's own colour, or one from a palette.
    Body,
    /// Its speed.
    Speed,
    /// The largest force on it from one other body.
    Force,
    /// Whether it is asleep.
    Sleep,
    /// The substeps of its island.
    Substeps,
}

impl Colouring {
    pub(super) const ALL: [(Self, &str); 5] = [
        (Self::Body, "body"),
        (Self::Speed, "speed"),
        (Self::Force, "force"),
        (Self::Sleep, "sleep"),
        (Self::Substeps, "substeps"),
    ];
}

/// How contacts are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactOverlay {
    /// Not at all.
    Off,
    /// Points in red, normals in blue, and friction in yellow.
    Forces,
    /// Points tinted by graph colour.
    Graph,
    /// Lines from centre to centre, thicker and hotter with the normal force.
    Chains,
}

impl ContactOverlay {
    pub(super) const ALL: [(Self, &str); 4] =
        [(Self::Off, "off"), (Self::Forces, "forces"), (Self::Graph, "graph"), (Self::Chains, "chains")];
}

/// The choice after `current`, wrapping round at the end.
pub(super) fn next<T: Copy + PartialEq>(choices: &[(T, &str)], current: T) -> T {
    let place = choices.iter().position(|(choice, _)| *choice == current).unwrap_or(0);
    choices[(place + 1) % choices.len()].0
}

/// What the picture shows. Start from the default and change fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What the bodies' colours show.
    pub colouring: Colouring,
    /// How contacts are drawn.
    pub contacts: ContactOverlay,
    /// Whether each body's swept AABB is drawn.
    pub bounds: bool,
    /// Whether joints are drawn.
    pub joints: bool,
    /// Whether walls that are in the way show only their edges.
    pub see_through: bool,
    /// Whether the bodies that have names are labelled.
    pub names: bool,
    /// The one numbered world that is shown. With `None`, all lie side by side.
    pub world: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            colouring: Colouring::Body,
            contacts: ContactOverlay::Off,
            bounds: false,
            joints: true,
            see_through: true,
            names: false,
            world: None,
        }
    }
}
