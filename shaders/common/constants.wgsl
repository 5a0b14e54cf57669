// Valid as both WGSL and Rust: the crate root includes this file, so each constant is defined once.

const WORKGROUP: u32 = 64;
const SCAN_BLOCK: u32 = 2048;
const MAX_PAGES: u32 = 64;
const LEVELS: u32 = 32;
const HUGE: f32 = 1e30;

// Body::flags. A body with neither of the first two is static.
const DYNAMIC: u32 = 1;
const KINEMATIC: u32 = 2;
const ASLEEP: u32 = 4;
const REMOVED: u32 = 8;

// Body::shape
const SPHERE: u32 = 0;
const BOX: u32 = 1;
const PLANE: u32 = 2;

// Edit::kind
const IMPULSE: u32 = 0;
const SET_VELOCITY: u32 = 1;
const REMOVE: u32 = 2;
// Edit::body, past the last edit.
const NO_BODY: u32 = 0xffffffff;

// A position counts 2^-40 m in 64 bits, so its upper word counts 1/256 m.
const COARSE_PER_METRE: f32 = 256.0;
// Positions stop here, about 4,194 km out, so that no difference of two overflows.
const COARSE_LIMIT: i32 = 1073741000;

// Bounds::flags
const BOUNDS_MOVED: u32 = 1;

// Head::state: a colour, a point count and flags.
const COLOUR_BITS: u32 = 15;
const COUNT_SHIFT: u32 = 4;
const COUNT_BITS: u32 = 7;
const IN_USE: u32 = 128;
// The swept bounds overlapped when the pair was last looked at.
const NEAR: u32 = 256;
// Near, and neither body is a sphere, so the footprint is in use.
const FLAT: u32 = 512;
// Near, and both bodies are spheres, so the normal passes through both centres.
const CENTRAL: u32 = 1024;

const COLOURS: u32 = 12;
const COLOUR_ROUNDS: u32 = 4;
// Between two dynamic bodies, with no colour: solved by Jacobi.
const UNCOLOURED: u32 = 12;
// Against a static or kinematic body: solved by the dynamic body itself, last.
const ANCHORED: u32 = 13;
// In Task::item.
const ALL_COLOURS: u32 = 15;
const PRIORITY_BITS: u32 = 28;
// The solve order groups manifolds by colour, by kind (central, one point, more) and by block of body slots.
const ORDER_KINDS: u32 = 3;
const ORDER_BLOCK: u32 = 64;
// Records are stored field by field, in columns of this many 16-byte cells, and repacked a chunk of columns at a time.
const BLOCK: u32 = 256;
const CHUNK: u32 = 3;
const MANIFOLD_CHUNKS: u32 = 2;
const FOOTPRINT_CHUNKS: u32 = 3;

// Lengths, as shares of the smaller body's width.
const MARGIN: f32 = 0.02;
const RECYCLE_TRAVEL: f32 = 0.005;
const DEFAULT_SLOP: f32 = 0.001;
const TIE_TOLERANCE: f32 = 0.001;
// In metres.
const LARGEST_DEFAULT_SLOP: f32 = 0.001;
// Covers the rounding of a position to f32, as a share of its distance from the origin.
const ROUNDING_PAD: f32 = 5e-7;

// Impulses carry over to a new normal while the cosine between the two stays above this.
const SAME_NORMAL: f32 = 0.9;
// An edge-edge axis this close to a face normal is clipped as that face, which gives a steadier manifold.
const NEARLY_A_FACE: f32 = 0.998;
// The squared sine below which two edges give no axis.
const PARALLEL_EDGES: f32 = 1e-5;

const ANCHORED_SOFTNESS: f32 = 0.25;
// A gap below this share of the slop is solved softly, as a touch. A speculative row stops a point exactly at the
// surface, so a switch at zero would leave the choice to rounding.
const SOFTNESS_ONSET: f32 = 0.1;
const REBOUND_ITERATIONS: u32 = 8;
const GYROSCOPIC_ITERATIONS: u32 = 3;
// A turn is built from a small one that is doubled this many times.
const TURN_DOUBLINGS: u32 = 3;

// The kinds of sweep.
const WARM_START: u32 = 0;
const BIASED: u32 = 1;
const UNBIASED: u32 = 2;
const REBOUND: u32 = 3;

// What follows a sweep. They sit above the colour in Task::item.
const THEN_MOVE: u32 = 16;
const THEN_ACCELERATE: u32 = 32;
const ENDS_SUBSTEP: u32 = 64;

// A body rests while no point of it moves faster than this many widths a second, or than the cap in m/s.
const REST_SPEED: f32 = 0.02;
const LARGEST_REST_SPEED: f32 = 0.02;

// Marks on a body, and on the root of its island.
const RESTLESS: u32 = 2;
const SUPPORTED: u32 = 4;
const ADRIFT: u32 = 8;

// How many bodies or manifolds one thread adds to a partial statistic.
const STATISTICS_RUN: u32 = 64;
