/// The member that names a set, in a forest in which each has a parent and a root is its own.
pub(crate) fn find_root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}
