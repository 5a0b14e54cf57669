//! Generational handles of bodies and joints.

/// Names a body in a [`World`](crate::World). Once the body is removed it names nothing, ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BodyHandle {
    pub(crate) id: u32,
    pub(crate) generation: std::num::NonZeroU64,
    pub(crate) tag: u64,
}

impl BodyHandle {
    /// The body's place in a [`PoseBuffer`](crate::interop::PoseBuffer), or in an array of your own. It never changes.
    /// Indices count up from 0, and a removed body's is given to a later one.
    pub fn index(self) -> usize {
        self.id as usize
    }

    /// The [tag](crate::Body::tag) that the body was inserted with. It can be read after the body is gone, too.
    pub fn tag(self) -> u64 {
        self.tag
    }

    /// The index, a word that is never 0, and the tag, for a program that keeps handles in an array or in a file.
    pub fn to_bits(self) -> [u64; 3] {
        [self.id.into(), self.generation.get(), self.tag]
    }

    /// Undoes [`to_bits`](Self::to_bits). Any other words give `None`, or a handle that names nothing.
    pub fn from_bits([id, generation, tag]: [u64; 3]) -> Option<Self> {
        Some(Self { id: id.try_into().ok()?, generation: generation.try_into().ok()?, tag })
    }
}

/// Lets one handle be passed wherever a list of them is taken.
impl AsRef<[BodyHandle]> for BodyHandle {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

/// Names a joint in a [`World`](crate::World). Once the joint is removed or has broken it names nothing, ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JointHandle {
    pub(crate) id: u32,
    pub(crate) generation: std::num::NonZeroU64,
    pub(crate) tag: u64,
}

impl JointHandle {
    /// The joint's place in an array of your own. Indices count up from 0, and a removed joint's is given to a later
    /// one.
    pub fn index(self) -> usize {
        self.id as usize
    }

    /// The [tag](crate::Joint::tag) that the joint was inserted with. It can be read after the joint is gone, too.
    pub fn tag(self) -> u64 {
        self.tag
    }

    /// The index, a word that is never 0, and the tag, for a program that keeps handles in an array or in a file.
    pub fn to_bits(self) -> [u64; 3] {
        [self.id.into(), self.generation.get(), self.tag]
    }

    /// Undoes [`to_bits`](Self::to_bits). Any other words give `None`, or a handle that names nothing.
    pub fn from_bits([id, generation, tag]: [u64; 3]) -> Option<Self> {
        Some(Self { id: id.try_into().ok()?, generation: generation.try_into().ok()?, tag })
    }
}

/// Lets one handle be passed wherever a list of them is taken.
impl AsRef<[JointHandle]> for JointHandle {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}
