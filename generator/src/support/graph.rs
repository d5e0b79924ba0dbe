//! Computes reachability in a directed graph, such as all the target features that one feature
//! implies.

use std::collections::BTreeSet;

/// Returns every node that can be reached from the nodes in `start`, including those nodes. `next`
/// returns the direct successors of a node. The graph may have cycles.
pub fn reachable<T: Ord, Next: IntoIterator<Item = T>>(
    start: impl IntoIterator<Item = T>,
    next: impl Fn(&T) -> Next,
) -> BTreeSet<T> {
    let mut found = BTreeSet::new();
    let mut waiting: Vec<T> = start.into_iter().collect();
    while let Some(node) = waiting.pop() {
        if !found.contains(&node) {
            waiting.extend(next(&node));
            found.insert(node);
        }
    }
    found
}
