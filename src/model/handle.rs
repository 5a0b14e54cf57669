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
}

/// So that one handle can stand wherever a list can.
impl AsRef<[BodyHandle]> for BodyHandle {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}
